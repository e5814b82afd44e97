package tarn.intake.rows;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.TableProperties;
import tarn.api.load.LoadResult;
import tarn.intake.IntakeFixture;

class OddValuesTest {
    private final IntakeFixture fixture;

    OddValuesTest(@TempDir Path root) {
        fixture = new IntakeFixture(root);
    }

    @AfterEach
    void stop() {
        fixture.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1.5                | `N/A`                | N/A
            1.5                | nan                  | nan
            1.5                | 1e999                | 1e+999
            1.5                | [23, 67.0]           | [23,67.0]
            1.5                | true                 | true
            1.5                | 9007199254740993     | 9007199254740993
            1.5                | `9007199254740993`   | 9007199254740993
            1                  | `0db71c`             | 0db71c
            1                  | `03E2`               | 03E2
            1                  | 18446744073709551616 | 18446744073709551616
            9007199254740993   | 1.50                 | 1.50
            true               | 1                    | 1
            true               | `unavailable`        | unavailable
            `2026-03-01 10:00` | `never`              | never
            `2026-03-01 10:00` | 0                    | 0
            `2026-03-01 10:00` | `03/04/2026 10:00`   | 03/04/2026 10:00
            `a`                | `b\\ud83d`           | b\\ud83d
            """)
    void anOddValueIsKeptBesideItsColumnAndItsRowLoads(String usual, String odd, String kept) {
        fixture.put("{`v`:" + usual + "}");
        ColumnType type = fixture.columnType("v");
        LoadResult result = fixture.put("{`a`:7,`v`:" + odd + "}");
        assertEquals(Map.of("a", 7L, "v_text", kept), fixture.loader.rows("t").get(1));
        assertEquals(Map.of("v_text", 1L), result.keptAsText());
        assertEquals(Map.of("v", "v_text"), properties().companions());
        assertEquals(type, fixture.columnType("v"));
    }

    @Test
    void aVeryLongTextIsOddLikeAShortOne() {
        String text = "x".repeat(100_000);
        fixture.put("{`v`:1}{`v`:2}{`v`:`" + text + "`}");
        assertEquals(Map.of("v_text", text), fixture.loader.rows("t").get(2));
    }

    @Test
    void aColumnWithLargeIntegersStillTakesWholeNumbers() {
        fixture.put("{`v`:1}");
        assertFalse(properties().hasLargeIntegers("v"));
        fixture.put("{`v`:9007199254740993}");
        fixture.put("{`v`:2.0}{`v`:` 3e+2`}{`v`:`  `}");
        assertEquals("[{v=1}, {v=9007199254740993}, {v=2}, {v=300}, {}]", fixture.rows("t"));
        assertTrue(properties().hasLargeIntegers("v"));
    }

    @Test
    void aKeyThatWouldLandInACompanionIsSetApart() {
        fixture.put("{`v`:1}{`v`:`x`}");
        fixture.put("{`V text`:5,`v`:`y`}");
        assertEquals("[{v=1}, {v_text=x}, {source_v_text=5, v_text=y}]", fixture.rows("t"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {`v`:1,`v_text`:5} | {`v`:`x`}
            {`v`:1}            | {`v_text`:5}{`v`:`x`}
            {`v`:1}            | {`v`:`x`}{`v_text`:5}
            {`v`:1}            | {`v`:`x`}{`v_text`:null}
            """)
    void aSentColumnKeepsItsName(String first, String second) {
        fixture.put(first);
        assertEquals(Map.of("v_text_", 1L), fixture.put(second).keptAsText());
        assertEquals(Map.of("v", "v_text_"), properties().companions());
        assertFalse(fixture.rows("t").contains("source_"), fixture.rows("t"));
    }

    @Test
    void aBadRowLeavesNoCompanionAndNoMark() {
        fixture.put("{`timestamp`:1772359200,`v`:1,`n`:1}");
        LoadResult result = fixture.put("{`v`:`x`,`n`:9007199254740993,`timestamp`:`soon`}{`v`:2}");
        assertEquals(Map.of(), result.keptAsText());
        assertEquals(TableProperties.NONE.withTimeColumn("timestamp"), properties());
    }

    @Test
    void signsTellKeysApartAtEveryLevel() {
        fixture.loader.addColumn("t", new Column("q_", ColumnType.INT));
        fixture.put("{`Q+`:1,`Q-`:2,`A+`:{`sum`:3},`A-`:{`sum`:4},`e`:{`+R`:5,`-R`:6},`PM₁₀`:7,`PM₂₅`:8}");
        assertEquals(
                "[{q_plus=1, q_minus=2, a_plus_sum=3, a_minus_sum=4, e_plus_r=5, e_minus_r=6, pm10=7, pm25=8}]",
                fixture.rows("t"));
    }

    private TableProperties properties() {
        return fixture.loader.schema("plant", "t").properties();
    }
}
