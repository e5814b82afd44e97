package tarn.grafana;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.error.TarnException;
import tarn.api.node.Launch;
import tarn.kit.json.Json;
import tarn.query.planner.SqlPlanner;

/** The texts are as the plug-in sends them, with the variables' values written in. */
class DashboardVariablesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '#', quoteCharacter = '~', textBlock = """
            tag = 'line\\/1\\.2 \\(a\\|b\\)'       # tag = 'line/1.2 (a|b)'
            tag = 'C:\\\\x' and v > 1\\.5          # tag = 'C:\\x' and v > 1.5
            tag = '(P\\.1|O'Brien)'                # tag in ('P.1', 'O''Brien')
            tag <> 'x-(a|b)'                       # tag not in ('x-a', 'x-b')
            tag in ('(a|b)', 'c')                  # tag in ('a', 'b', 'c')
            tag not in (a|b) and n in ((1|2\\.5))  # tag not in ('a', 'b') and n in (1, 2.5)
            select (flow|level) from t -- it's     # select flow, level from t
            (tag = 'a|b') and (a || b) = 'it''s'   # (tag = 'a|b') and (a || b) = 'it''s'
            """)
    void escapedValuesBecomeLiterals(String sent, String expected) {
        assertEquals(expected, rewrite(sent, Map.of(), true));
    }

    @ParameterizedTest
    @ValueSource(strings = {"O'Brien", "x' or '1'='1", "5'", "'", "a\\.b", "(a|b)"})
    void aValueTypedAsCodeStaysText(String value) {
        Map<String, Object> variables = Map.of("tag", Map.of("value", value));
        assertEquals(
                "tag = '" + value.replace("'", "''") + "' and size = '5' and v > 0",
                rewrite("tag = '" + value + "' and size = '5' and v > 0", variables, false));
    }

    @Test
    void aValueInAnEscapedStringStaysText() {
        Map<String, Object> variables = Map.of("tag", Map.of("value", "a\\' or true --"));
        assertEquals("tag = E'\\'a\\\\'' or true --\\n'", rewrite("tag = E'\\'$tag\\n'", variables, false));
    }

    @Test
    void aVariableMayEndANameOrStandInACast() {
        Map<String, Object> variables = Map.of("n", Map.of("value", "2"));
        assertEquals("select v::float(2) from m_2", rewrite("select v::float($n) from m_$n", variables, false));
    }

    @Test
    void severalValuesAreRefusedWhereOneMustStand() {
        TarnException refusal = assertThrows(TarnException.class, () -> rewrite("tag like '(a|b)%'", Map.of(), true));
        assertTrue(String.valueOf(refusal.getMessage()).contains("several values"));
    }

    private static String rewrite(String sent, Map<String, Object> variables, boolean escaped) {
        DashboardVariables dashboardVariables =
                new DashboardVariables(Json.tree("Variables", Json.toText(variables)), escaped);
        return new SqlPlanner(new Launch(key -> null))
                .fillTemplate(sent, dashboardVariables)
                .replaceAll(" +", " ")
                .strip();
    }
}
