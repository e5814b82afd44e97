package tarn.kit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.List;
import org.junit.jupiter.api.Test;
import tarn.api.error.TarnException;

class NamesTest {
    @Test
    void keepsLettersOfAnyScript() {
        assertEquals("oil_temp__", Names.column(" Oil Temp %"));
        assertEquals("温度_तापमान", Names.column("温度-तापमान"));
        assertEquals("caf\u00e9", Names.column("CAFE\u0301"));
    }

    @Test
    void setsKeysNamedLikeSystemColumnsApart() {
        assertEquals("source_row_id", Names.column("Row ID"));
    }

    @Test
    void refusesNamesThatCouldBePaths() {
        for (String name : List.of("a/b", "a\\b", "..", " ", "x".repeat(81))) {
            assertThrows(TarnException.class, () -> Names.table(name));
        }
        assertEquals("a_b", Names.table("A.b"));
    }
}
