package tarn.columns.time;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;
import tarn.api.error.TarnException;

class TimeZoneNamesTest {
    @Test
    void anUnknownZoneIsNamedInTheError() {
        assertTrue(assertThrows(TarnException.class, () -> TimeZoneNames.resolve("Mars/Base"))
                .getMessage()
                .contains("Mars/Base"));
    }
}
