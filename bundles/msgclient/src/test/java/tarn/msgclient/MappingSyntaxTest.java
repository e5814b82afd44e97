package tarn.msgclient;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.data.ColumnType;
import tarn.api.load.RowMapping;
import tarn.kit.json.BringExpression;

class MappingSyntaxTest {
    @Test
    void nowNeedsNoParenthesesWhereItCanOnlyBeTheClock() {
        assertEquals(new RowMapping.Now(), MappingSyntax.parseFallback("t", ColumnType.TIMESTAMP, "now"));
        assertEquals(new RowMapping.Constant("now"), MappingSyntax.parseFallback("t", ColumnType.TEXT, "now"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"Oil Temp", "flow [m3/h]", "O'Brien", "a\"b", "50%)"})
    void thePathToAKeyWorksWhateverCharactersItHolds(String key) {
        assertEquals(
                List.of(new BringExpression.KeyPath(List.of(key))),
                BringExpression.parse(MappingSyntax.pathTo(key)).terms());
    }
}
