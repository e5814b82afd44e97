package tarn.columns.time;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

class TimeOptionParserTest {
    @ParameterizedTest
    @CsvSource({"now(), 0", "-12h, 12", "-3d, 72", "- 2 days, 48", "-1 hour, 1"})
    void aRelativeTimeCountsBackFromNow(String text, long hoursAgo) {
        long before = Timestamps.now();
        long now = TimeOptionParser.parse(text) + hoursAgo * Timestamps.HOUR;

        assertTrue(before <= now && now <= Timestamps.now());
    }

    @Test
    void anAbsoluteTimeKeepsItsOffset() {
        assertEquals(Timestamps.HOUR, TimeOptionParser.parse("1970-01-01T03:00:00+02:00"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "3d", "-3", "-5 minutes", "-100000d", "yesterday"})
    void anythingElseIsABadOption(String text) {
        assertEquals(
                ErrorCode.BAD_OPTION,
                assertThrows(TarnException.class, () -> TimeOptionParser.parse(text))
                        .code());
    }
}
