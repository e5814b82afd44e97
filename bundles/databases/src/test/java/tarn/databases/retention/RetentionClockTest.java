package tarn.databases.retention;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import tarn.kit.testing.FakeSettings;

class RetentionClockTest {
    private static final long SECOND = 1_000_000;
    private static final long YEAR = 365 * 86_400 * SECOND;
    private static final long START = 56 * YEAR;

    private final FakeSettings settings = new FakeSettings();
    private long wall = START;
    private long nanos = -5;
    private RetentionClock clock = started();

    private RetentionClock started() {
        return new RetentionClock(settings, () -> wall, () -> nanos);
    }

    private long afterSeconds(long seconds) {
        wall += seconds * SECOND;
        nanos += seconds * 1_000_000_000;
        clock.tick();
        return clock.now("plant.t");
    }

    @Test
    void aClockThatJumpsIsFollowedAtTwiceTheSpeedHoweverLongItWasRight() {
        clock.start("plant.t", "1.7", Long.MAX_VALUE);
        assertEquals(START + 1_000 * SECOND, afterSeconds(1_000));
        wall += YEAR;
        assertEquals(START + 1_020 * SECOND, afterSeconds(10));
        wall -= YEAR;
        assertEquals(START + 1_011 * SECOND, afterSeconds(1));
    }

    @Test
    void aRestartUnderAWrongClockGainsNothing() {
        clock.start("plant.t", "1.7", Long.MAX_VALUE);
        clock.saveIfOlder(Duration.ofHours(1));
        wall += YEAR;
        nanos = 77;
        clock = started();
        assertTrue(clock.knows("plant.t", "1.7"));
        assertFalse(clock.knows("plant.t", "2.7"));
        assertEquals(START + 6 * SECOND, afterSeconds(3));
        assertEquals(Duration.ofDays(365).minusSeconds(3), clock.lag("plant.t"));
    }

    @Test
    void aBootIn1970CostsNoProgress() {
        clock.start("plant.t", "1.7", Long.MAX_VALUE);
        wall = 0;
        assertEquals(60 * SECOND, afterSeconds(60));
        wall = START;
        assertEquals(START + SECOND, afterSeconds(1));
    }

    @Test
    void aRuleLearntFromAReplicaStartsNoLaterThanItsTime() {
        wall += YEAR;
        clock.start("plant.t", "1.7", START);
        assertEquals(START + 2 * SECOND, afterSeconds(1));
    }
}
