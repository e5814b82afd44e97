package tarn.kit.json;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import org.junit.jupiter.api.Test;

class BringExpressionTest {
    private static final JsonNode MESSAGE =
            Json.tree("The message", "{\"site\":{\"area\":\"north\",\"Oil Temp\":7},\"list\":[{\"name\":\"p\"}]}");

    private static JsonNode bring(String expression) {
        return BringExpression.parse(expression).evaluate(MESSAGE);
    }

    @Test
    void aLonePathKeepsItsType() {
        assertEquals(7, bring("[site][Oil Temp]").intValue());
        assertEquals("north", bring("['*'][\"area\"]").textValue());
    }

    @Test
    void termsAreJoinedWithoutSpaces() {
        assertEquals(
                "north_p: 7",
                bring("[site][area] _ [list][0][name] \": \" [site][Oil Temp]").textValue());
    }

    @Test
    void oneMissingPathMakesTheWholeMissing() {
        assertTrue(bring("[site][area] _ [list][1]").isMissingNode());
    }
}
