package tarn.query.engine.series;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tarn.query.engine.testing.InMemoryQueryNetwork.EngineNode;
import tarn.query.engine.testing.TwoSitePlant;

/** The values of {@code generate_series}. */
class GenerateSeriesTest {
    private final EngineNode node;

    GenerateSeriesTest(@TempDir Path home) {
        node = TwoSitePlant.in(home).queryNode();
    }

    private String series(String arguments) {
        return node.rows("select * from generate_series(" + arguments + ")")
                .replace(":00.000000Z", "")
                .replace('T', ' ');
    }

    @Test
    void numbersRunToTheStopInEitherDirection() {
        assertEquals("1;2;3", series("1, 3"));
        assertEquals("5;3;1", series("5, 0, -2"));
        assertEquals("0.0;0.1;0.2;0.3", series("0, 0.3, 0.1"));
        assertEquals("", series("3, 1"));
        assertEquals("", series("1, null"));
    }

    @Test
    void theEndsOfTheIntegersDoNotOverflow() {
        assertEquals("9223372036854775806;9223372036854775807", series("9223372036854775806, 9223372036854775807"));
        assertEquals("-2", series("-2, -9223372036854775807, -9223372036854775807"));
    }

    @Test
    void timesStepByIntervalsAndByTheCalendar() {
        assertEquals(
                "2026-03-01 02:00;2026-03-01 00:30",
                series("timestamp '2026-03-01 02:00', timestamp '2026-03-01', interval '-90 minutes'"));
        assertEquals(
                "2026-01-31 00:00;2026-02-28 00:00;2026-03-28 00:00",
                series("timestamp '2026-01-31', timestamp '2026-04-01', interval '1 month'"));
    }

    @Test
    void daysKeepTheirTimeWhenTheClockChanges() {
        assertEquals(
                "4,4",
                node.rows(
                        "timezone=Europe/Berlin",
                        "select count(*), count(*) filter (where d = date_trunc('day', d)) as midnights"
                                + " from generate_series(timestamp '2026-03-28', timestamp '2026-03-31', interval '1 day') as days(d)"));
    }

    @Test
    void aLongSeriesStreams() {
        assertEquals("1;2", node.rows("select * from generate_series(1, 9223372036854775807) limit 2"));
    }

    @Test
    void aStepOfZeroIsAnError() {
        node.assertRefused("", "select * from generate_series(1, 2, 0)", "step", "zero");
    }
}
