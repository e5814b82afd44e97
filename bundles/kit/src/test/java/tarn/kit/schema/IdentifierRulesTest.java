package tarn.kit.schema;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tarn.api.error.TarnException;

class IdentifierRulesTest {
    @Test
    void keepsLettersOfAnyScript() {
        assertEquals("oil_temp__", IdentifierRules.column(" Oil Temp %"));
        assertEquals("温度_तापमान", IdentifierRules.column("温度-तापमान"));
        assertEquals("caf\u00e9", IdentifierRules.column("CAFE\u0301"));
    }

    @Test
    void spellsOutSignsAtTheEndsAndRaisedOrLoweredDigits() {
        assertEquals(
                List.of(
                        "q_plus",
                        "q_minus",
                        "minus_12v",
                        "cl_minus",
                        "c_plus_plus",
                        "plus",
                        "pm10",
                        "pm2_5",
                        "m3_h",
                        "a_b_c"),
                Stream.of("Q+", " Q - ", "−12V", "Cl⁻", "C++", "+", "PM₁₀", "PM₂.₅", "m³/h", "a+b-c")
                        .map(IdentifierRules::column)
                        .toList());
    }

    @Test
    void namesOfTablesAndOfExistingColumnsStillResolve() {
        assertEquals("q_", IdentifierRules.table("Q+"));
        assertEquals(List.of("q_plus", "q_"), IdentifierRules.columnsNamedBy("Q+"));
    }

    @Test
    void setsKeysNamedLikeSystemColumnsApart() {
        assertEquals("source_row_id", IdentifierRules.column("Row ID"));
    }

    @Test
    void refusesNamesThatCouldBePaths() {
        for (String name : List.of("a/b", "a\\b", "..", " ", "x".repeat(81))) {
            assertThrows(TarnException.class, () -> IdentifierRules.table(name));
        }
        assertEquals("a_b", IdentifierRules.table("A.b"));
    }
}
