package tarn.columns.vector;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.code_intelligence.jazzer.junit.FuzzTest;
import java.math.BigDecimal;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.columns.testing.NaiveExpressions;

class NumberSpellingTest {
    @ParameterizedTest
    @CsvSource({
        ".097, 0.097",
        "9.5e+00, 9.5",
        "007, 7",
        "'  21.5 ', 21.5",
        "5., 5",
        "1e-3, 0.001",
        "-1e3, -1000",
        "1.e2, 100"
    })
    void theseSpellNumbers(String text, double number) {
        assertEquals(number, ScalarValues.parseDouble(text));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"03E2", "", " ", ".", "-", "1e+", "nan", "Infinity", "0x1F", "1d", "1,5", "1 2", "1e+999", "٣"})
    void theseAreWords(String text) {
        assertEquals(Optional.empty(), ScalarValues.parseNumber(text));
    }

    @ParameterizedTest
    @CsvSource({"1e3, 1e+3", "12E05, 12E+05", "1.5e3, 1.5e3", "-1e3, -1e3", "1e, 1e", "1e3f, 1e3f", "12, 12"})
    void aBareExponentGetsASign(String bare, String signed) {
        assertEquals(signed, NumberSpelling.withSignedExponent(bare));
    }

    @ValueSource(
            strings = {
                "-9223372036854775808",
                "9223372036854775808",
                "+0000000000000000000012",
                "\t123456789.012345\r",
                "4.9e-324",
                "1.0E-400",
                "1.7976931348623159e308",
                "0e+99999",
                "2026-03-01",
                "12:30",
                "1e+",
                "0db71c",
                "-.5"
            })
    @FuzzTest(maxDuration = "60s")
    void agreesWithAPatternAndBigDecimal(@Nullable String input) {
        String text = Objects.requireNonNullElse(input, "");
        BigDecimal expected = NaiveExpressions.spelled(text);
        Number actual = ScalarValues.parseNumber(text).orElse(null);
        if (expected == null || actual == null) {
            assertEquals(expected, actual);
            return;
        }
        boolean isLong =
                text.strip().matches("[-+]?\\d+") && expected.toBigInteger().bitLength() < Long.SIZE;
        assertEquals(isLong ? (Object) expected.longValue() : (Object) Double.parseDouble(text), actual);
        assertFalse(TextOrder.followsAllNumbers(text));
        for (int end = 0; end <= text.length(); end++) {
            String prefix = text.substring(0, end);
            assertFalse(TextOrder.hasOnlyWordsBetween(prefix, prefix + "~"), prefix);
        }
        assertTrue(TextOrder.compare(text, "") < 0);
    }
}
