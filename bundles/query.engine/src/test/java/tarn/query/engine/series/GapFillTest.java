package tarn.query.engine.series;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tarn.query.engine.series.RandomReadings.Grid;
import tarn.query.engine.series.RandomReadings.Reading;
import tarn.query.engine.testing.TwoSitePlant;

/** Gap fill equals a reference that searches each bucket's neighbours. */
class GapFillTest {
    private final Random random = new Random(Long.getLong("seed", 16));
    private final Path home;

    GapFillTest(@TempDir Path home) {
        this.home = home;
    }

    @Test
    void filledBucketsMatchTheReference() {
        for (int table = 0; table < Integer.getInteger("tables", 20); table++) {
            RandomReadings data = RandomReadings.create(random, home);
            Grid grid = RandomReadings.grid(random);
            boolean byDevice = random.nextBoolean();
            int from = random.nextInt(RandomReadings.MINUTES / 2);
            int until = random.nextInt(from + 1, RandomReadings.MINUTES);
            String select = "select " + (byDevice ? "dev" : "''") + " as d, " + grid.call("time_bucket_gapfill")
                    + " as t, count(*), max(v), locf(max(v)), interpolate(max(v)) from r where timestamp >= '"
                    + RandomReadings.time(from) + "' and timestamp < '" + RandomReadings.time(until) + "' group by "
                    + (byDevice ? "d, t" : "t");
            Map<String, List<Reading>> series = new HashMap<>(byDevice ? Map.of() : Map.of("", List.of()));
            series.putAll(data.readings().stream()
                    .filter(row -> row.minute() >= from && row.minute() < until)
                    .collect(Collectors.groupingBy(row -> byDevice ? row.dev() : "")));
            int[] buckets = grid.starts();
            Map<List<String>, List<@Nullable Number>> expected = new HashMap<>();
            series.forEach((dev, rows) -> IntStream.range(from, until)
                    .map(minute -> buckets[minute])
                    .distinct()
                    .forEach(bucket ->
                            expected.put(List.of(dev, RandomReadings.time(bucket)), reference(rows, buckets, bucket))));
            data.assertRows(expected, select, table % 3 == 0);
        }
    }

    private static List<@Nullable Number> reference(List<Reading> rows, int[] buckets, int bucket) {
        TreeMap<Integer, Double> greatest = new TreeMap<>();
        for (Reading row : rows) {
            if (row.v() != null) {
                greatest.merge(buckets[row.minute()], row.v().doubleValue(), Math::max);
            }
        }
        long count =
                rows.stream().filter(row -> buckets[row.minute()] == bucket).count();
        Map.Entry<Integer, Double> before = greatest.floorEntry(bucket);
        Map.Entry<Integer, Double> after = greatest.ceilingEntry(bucket);
        Double line = greatest.get(bucket);
        if (line == null && before != null && after != null) {
            line = before.getValue()
                    + (after.getValue() - before.getValue())
                            * (bucket - before.getKey())
                            / (after.getKey() - before.getKey());
        }
        return Arrays.asList(
                count == 0 ? null : count, greatest.get(bucket), before == null ? null : before.getValue(), line);
    }

    @Test
    void valuesAreCarriedAcrossManyBlocks() {
        String filled =
                "select time_bucket_gapfill('1 second', t) as b, k, locf(max(x)) as held, interpolate(max(x)) as line"
                        + " from (select to_timestamp(s) as t, k, case when s in (0, 20000) then s + k end as x"
                        + " from generate_series(0, 20000, 2) s(s), generate_series(1, 2) k(k)) r"
                        + " where t >= '1970-01-01 00:00' and t < '1970-01-01 06:00' group by b, k";
        assertEquals(
                "1,21600,32021600,200030001;2,21600,32043200,200050002",
                TwoSitePlant.in(home)
                        .queryNode()
                        .rows("select k, count(*), sum(held), cast(round(sum(line)) as bigint) from (" + filled
                                + ") f group by k order by k"));
    }

    @Test
    void absurdlyManyBucketsAreRefused() {
        TwoSitePlant.in(home)
                .queryNode()
                .assertRefused(
                        "",
                        "select time_bucket_gapfill('1 second', timestamp) as t, count(*) from m"
                                + " where timestamp >= '1026-01-01' and timestamp < '2027-01-01' group by t",
                        "10,000,000",
                        "wider buckets");
    }
}
