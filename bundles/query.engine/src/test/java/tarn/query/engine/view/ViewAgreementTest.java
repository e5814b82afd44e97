package tarn.query.engine.view;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.query.engine.view.ViewPlant.expire;
import static tarn.query.engine.view.ViewPlant.loadAs;
import static tarn.query.engine.view.ViewPlant.micros;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tarn.api.store.DropRecord;
import tarn.columns.time.Timestamps;
import tarn.query.engine.testing.InMemoryQueryNetwork.EngineNode;

/** As its rows are removed, a view must go on giving what its query gives on a table that keeps them all. */
class ViewAgreementTest {
    private static final String COLUMNS = "timestamp:TIMESTAMP dev:TEXT v:FLOAT n:INT";

    /** The five days from here hold the night in which Berlin's clocks go back. */
    private static final long START = micros("2025-10-24 00:00:00");

    private static final long SPAN = 5 * Timestamps.DAY;

    private final Random random = new Random(17);

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            utc           | time_bucket('1 hour', timestamp)                          | avg(v) as a, count(*) as c, count(v) as k, sum(n) as s |
            utc           | time_bucket('1 day', timestamp)                           | min(v) as a, max(dev) as m, first(v) as f, last(n) as l, range(v) as r |
            Europe/Berlin | date_trunc('day', timestamp)                              | stddev(v) as a, var_pop(n) as p, corr(v, n) as c |
            Europe/Berlin | time_bucket('1 hour', timestamp)                          | sum(v * n) / sum(n) as a, count(*) filter (where v > 50) as c | having count(*) > 1
            utc           | time_bucket('8 hours', timestamp, 'Europe/Berlin', '2025-01-01 06:00') | median(v) as a, count(distinct n) as d |
            Asia/Kolkata  | date_bin('90 minutes', timestamp, '2025-01-01 00:10')     | percentile_disc(0.9) within group (order by v) as a |
            Asia/Kolkata  | date(timestamp)                                           | approx_percentile(v, 0.5) as a, bool_or(n > 7) as o |
            utc           | timestamp::date                                           | sum(distinct n) as a |
            utc           | date_trunc('month', timestamp)                            | max(v) as a, string_agg(dev, '' order by timestamp) as s |
            utc           | to_timestamp(floor(extract(epoch from timestamp) / 7200) * 7200) | sum(v) as a |
            Europe/Berlin | strftime('%Y-%m-%d %H', timestamp)                        | avg(n) as a |
            Europe/Berlin | extract(hour from timestamp)                              | avg(v) as a |
            utc           | date_trunc('day', timestamp at time zone 'Asia/Tokyo')    | sum(n) as a |
            utc           | time_bucket('1 day', timestamp)                           | sum(v) - lag(sum(v)) over (partition by dev order by min(timestamp)) as a |
            """)
    void aViewOutlivesItsRowsExactly(
            String zone, String bucket, String values, @Nullable String having, @TempDir Path home) {
        ViewPlant plant = new ViewPlant(home);
        List<EngineNode> sites = List.of(plant.north, plant.south);
        sites.forEach(site -> loadRandom(site, START));
        String select = "select " + bucket + " as b, dev, " + values + " from %s where n <> 3 group by 1, 2 "
                + Objects.requireNonNullElse(having, "");
        String options = "timezone=" + zone;
        plant.query.rows(options, "create materialized view kept as " + select.replace("from %s", "from raw"));
        String model = "(" + select.replace("from %s", "from whole") + ") kept";
        String middle = plant.query.rows(options, "select b from " + model + " order by b limit 1 offset 2");

        long[] cutoffs = {START, START};
        for (int round = 0; round < 6; round++) {
            int site = round % 2;
            cutoffs[site] += random.nextLong(SPAN / 3);
            // A partition in the middle goes first, and later the cut-off passes over it.
            long from = round == 0 ? START + SPAN / 8 : Long.MIN_VALUE;
            expire(
                    sites.get(site),
                    new DropRecord.PartitionRange("timestamp", from, round == 0 ? START + SPAN / 4 : cutoffs[site]));
            loadRandom(sites.get(site), Math.max(cutoffs[site], START + SPAN / 4));
            for (String reading : List.of(
                    "select * from %s order by b, dev",
                    "select b, a from %s where b >= '" + middle + "' and dev <> 'p1' order by b, dev",
                    "select dev, max(a), count(*) from %s where b <> '" + middle
                            + "' or dev = 'p2' group by dev order by dev",
                    "select name, count(a) from %s join (values ('p0', 'feed'), ('p2', 'drain')) p(dev, name) using (dev) group by 1 order by 1")) {
                assertClose(
                        plant.query.records(options, reading.replace("%s", model)),
                        plant.query.records(options, reading.replace("%s", "kept")));
            }
        }
        assertTrue(Long.parseLong(plant.query.rows("select count(*) from raw"))
                < Long.parseLong(plant.query.rows("select count(*) from whole")) - 50);
    }

    private void loadRandom(EngineNode site, long from) {
        String[] rows = new String[60];
        Arrays.setAll(
                rows,
                row -> String.join(
                        ",",
                        Timestamps.formatUtc(random.nextLong(from, START + SPAN)),
                        random.nextInt(12) == 0 ? "" : "p" + random.nextInt(3),
                        random.nextInt(10) == 0 ? "" : Double.toString(random.nextInt(1_000) / 10.0),
                        Integer.toString(1 + random.nextInt(9))));
        loadAs(site, "raw", COLUMNS, rows);
        loadAs(site, "whole", COLUMNS, rows);
    }

    /** Moments are merged in another order, which changes their last digits. */
    private static void assertClose(JsonNode expected, JsonNode actual) {
        assertFalse(expected.isEmpty());
        assertTrue(
                expected.equals(
                        (one, other) -> one.equals(other)
                                        || (one.isDouble()
                                                && other.isDouble()
                                                && Math.abs(one.asDouble() - other.asDouble()) < 1e-9)
                                ? 0
                                : 1,
                        actual),
                () -> expected + "\n" + actual);
    }
}
