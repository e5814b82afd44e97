package tarn.kit.units;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.math.BigDecimal;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimeSpanTest {
    private static TimeSpan span(String text) {
        return TimeSpan.parse(text).orElseThrow();
    }

    @ParameterizedTest
    @CsvSource({
        "250ms, 250, MILLIS",
        "2 sec, 2, SECONDS",
        "' 90  Minutes ', 90, MINUTES",
        "1.5h, 1.5, HOURS",
        "-3d, -3, DAYS",
        "+1 week, 1, WEEKS",
        "6 months, 6, MONTHS",
        "1YEAR, 1, YEARS"
    })
    void readsAnAmountAndAUnit(String text, BigDecimal amount, ChronoUnit unit) {
        assertEquals(new TimeSpan(amount, unit), span(text));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "5", "day", "5m", "2 fortnights", "1 day 2 hours", "1e3 s", ".5 s", "12345678901 s"})
    void refusesAnythingElse(String text) {
        assertEquals(Optional.empty(), TimeSpan.parse(text));
    }

    @Test
    void aCallerMayNameMoreUnitsAndTheUnitOfABareNumber() {
        Map<String, ChronoUnit> extra = Map.of("m", ChronoUnit.MONTHS, "", ChronoUnit.SECONDS);
        assertEquals(Optional.of(span("5 months")), TimeSpan.parse("5m", extra));
        assertEquals(Optional.of(span("5 seconds")), TimeSpan.parse("5", extra));
    }

    @Test
    void boundsAreInclusiveAndACountHasNoFraction() {
        assertTrue(span("9 days").hasCountBetween(9, 9));
        assertFalse(span("9 days").hasCountBetween(1, 8));
        assertFalse(span("-9 days").hasCountBetween(0, 9));
        assertFalse(span("9.0 days").hasCountBetween(1, 9));
        assertTrue(span("9 days").hasUnitBetween(ChronoUnit.DAYS, ChronoUnit.DAYS));
        assertFalse(span("9 days").hasUnitBetween(ChronoUnit.MILLIS, ChronoUnit.HOURS));
        assertFalse(span("9 days").hasUnitBetween(ChronoUnit.WEEKS, ChronoUnit.YEARS));
    }

    @Test
    void fractionsRoundToTheNearestMillisecond() {
        assertEquals(5_400_000, span("1.5 hours").toMillis());
        assertEquals(2, span("0.0016 s").toMillis());
    }
}
