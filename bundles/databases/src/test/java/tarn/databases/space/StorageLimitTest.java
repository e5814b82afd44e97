package tarn.databases.space;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.List;
import org.junit.jupiter.api.Test;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.kit.Options;
import tarn.kit.testing.FakeSettings;
import tarn.kit.testing.FakeVariables;

class StorageLimitTest {
    private static StorageLimit parse(String options) {
        return StorageLimit.parse(Options.parse(options, new FakeVariables()));
    }

    private static StorageUsage withFree(long free, long shortfall) {
        return new StorageUsage(0, 0, 0, free, 100_000, shortfall);
    }

    @Test
    void isSavedAndSaysHowMuchMustGo() {
        FakeSettings settings = new FakeSettings();
        parse("where size = 1.5KB and free = 2.5%").save(settings);
        StorageLimit limit = StorageLimit.saved(settings);
        assertEquals(List.of(0L, 464L), List.of(limit.overSize(1_536), limit.overSize(2_000)));
        assertEquals(
                List.of(0L, 500L), List.of(limit.underFree(withFree(9_000, 0)), limit.underFree(withFree(2_000, 0))));
        assertEquals(70, limit.underFree(withFree(9_000, 70)), "a disk that takes no rows has too little free");
        assertEquals(24, parse("free = 1KB").underFree(withFree(1_000, 0)));
        assertEquals(0, parse("size = 1GB").underFree(withFree(0, 70)), "only 'free' drops rows for a full disk");

        parse("size = none").save(settings);
        assertFalse(StorageLimit.saved(settings).isSet());
    }

    @Test
    void refusesWhatWouldDropEverythingOrNothing() {
        for (String bad : List.of(
                "", "size = 20", "size = 0GB", "size = -1GB", "size = 10%", "free = 10", "free = 0%", "free = 100%")) {
            assertEquals(
                    ErrorCode.BAD_OPTION,
                    assertThrows(TarnException.class, () -> parse(bad), bad).code());
        }
    }
}
