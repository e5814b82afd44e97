package tarn.query.engine.series;

import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tarn.query.engine.series.RandomReadings.Grid;
import tarn.query.engine.series.RandomReadings.Reading;

/** Held values equal those of a reference that looks, minute by minute, at which reading holds. */
class HeldValuesModelTest {
    private static final int UNLIMITED = Integer.MAX_VALUE;

    /** Each has the same rows. The last join looks at the time, so that the sites cannot sum them up. */
    private static final List<String> INPUTS = List.of(
            " from r",
            " from r",
            " from r left join (values ('a', 1), ('c', 2)) k(name, line) on name = dev",
            " from r join (values (1), (0)) k(odd) on odd = row_id % 2",
            " from r join (values (1), (0)) k(odd) on odd = extract(minute from timestamp) % 2");

    private final Random random = new Random(Long.getLong("seed", 16));

    /** One group's sums, over whole minutes. */
    private static final class GroupSums {
        private long rows;
        private int minutesHeld;
        private @Nullable BigDecimal valueMinutes;
        private int minutesAbove;
        private @Nullable BigDecimal floatRise;
        private @Nullable BigDecimal integerRise;

        void hold(BigDecimal value, int minutes) {
            minutesHeld += minutes;
            minutesAbove += value.doubleValue() > 2 ? minutes : 0;
            valueMinutes = plus(valueMinutes, value.multiply(BigDecimal.valueOf(minutes)));
        }

        List<@Nullable Number> results() {
            Double integral = valueMinutes == null ? null : valueMinutes.doubleValue() * 60;
            return Arrays.asList(
                    rows,
                    integral == null || minutesHeld == 0 ? null : integral / 60 / minutesHeld,
                    integral,
                    integral == null ? null : minutesAbove * 60,
                    floatRise,
                    integerRise);
        }
    }

    /** A query. Its bounds are minutes; rows count from the first to the last, and stretches until {@code until}. */
    private record HeldQuery(boolean byDevice, int[] buckets, int from, int until, int first, int last, int maxHold) {}

    @Test
    void heldValuesMatchTheReference(@TempDir Path home) {
        for (int table = 0; table < Integer.getInteger("tables", 16); table++) {
            RandomReadings data = RandomReadings.create(random, home);
            for (int query = 0; query < 4; query++) {
                checkRandomQuery(data, query == 3);
            }
        }
    }

    private void checkRandomQuery(RandomReadings data, boolean spilling) {
        Grid grid = random.nextInt(5) == 0 ? null : RandomReadings.grid(random);
        boolean byDevice = grid == null || random.nextInt(4) > 0;
        int from = random.nextBoolean() ? -1 : nearAReading(data);
        int until = random.nextBoolean() ? RandomReadings.MINUTES : Math.max(from + 1, nearAReading(data));
        boolean open = random.nextBoolean();
        boolean closed = random.nextBoolean();
        int maxHold = random.nextBoolean() ? UNLIMITED : random.nextInt(1, 200);
        String limit = maxHold == UNLIMITED ? "" : ", interval '" + maxHold + " minutes'";
        String select = "select " + (byDevice ? "dev" : "''") + " as d, "
                + (grid == null ? "''" : grid.call("time_bucket"))
                + " as t, count(*), time_avg(v%1$s), integral(v%1$s), duration(v > 2%1$s), increase(v%1$s), increase(n%1$s)"
                        .formatted(limit)
                + INPUTS.get(random.nextInt(INPUTS.size()))
                + " where true"
                + (from < 0 ? "" : " and timestamp " + (open ? ">" : ">=") + " '" + RandomReadings.time(from) + "'")
                + (until == RandomReadings.MINUTES
                        ? ""
                        : " and '" + RandomReadings.time(until) + "' " + (closed ? ">=" : ">") + " timestamp")
                + " group by " + (grid == null ? "d" : byDevice ? "d, t" : "t");
        HeldQuery query = new HeldQuery(
                byDevice,
                grid == null ? new int[0] : grid.starts(),
                from,
                until,
                open ? from + 1 : from,
                closed ? until : until - 1,
                maxHold);
        data.assertRows(reference(data.readings(), query), select, spilling);
    }

    private int nearAReading(RandomReadings data) {
        return data.readings().get(random.nextInt(data.readings().size())).minute()
                + random.nextInt(3) * random.nextInt(30);
    }

    private static Map<List<String>, List<@Nullable Number>> reference(List<Reading> readings, HeldQuery query) {
        Map<List<String>, GroupSums> groups = new HashMap<>();
        readings.stream()
                .sorted(Comparator.comparingInt(Reading::minute))
                .collect(Collectors.groupingBy(row -> query.byDevice ? row.dev() : ""))
                .forEach((dev, series) -> {
                    IntFunction<GroupSums> groupAt = minute -> groups.computeIfAbsent(
                            List.of(dev, query.buckets.length == 0 ? "" : RandomReadings.time(query.buckets[minute])),
                            key -> new GroupSums());
                    series.stream()
                            .filter(row -> isInside(row, query))
                            .forEach(row -> groupAt.apply(row.minute()).rows++);
                    addStretches(series, query, groupAt);
                    addRises(
                            series,
                            Reading::v,
                            query,
                            (minute, rise) ->
                                    groupAt.apply(minute).floatRise = plus(groupAt.apply(minute).floatRise, rise));
                    addRises(
                            series,
                            Reading::n,
                            query,
                            (minute, rise) ->
                                    groupAt.apply(minute).integerRise = plus(groupAt.apply(minute).integerRise, rise));
                });
        return groups.entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, group -> group.getValue().results()));
    }

    private static void addStretches(List<Reading> series, HeldQuery query, IntFunction<GroupSums> groupAt) {
        List<Reading> used = series.stream()
                .filter(row -> row.v() != null || row.quality().equals("timeout"))
                .toList();
        for (int i = 0; i < used.size(); i++) {
            BigDecimal value = used.get(i).v();
            if (value != null) {
                if (isInside(used.get(i), query)) {
                    groupAt.apply(used.get(i).minute()).hold(value, 0);
                }
                minutesHeld(used, i, query)
                        .forEach(minute -> groupAt.apply(minute).hold(value, 1));
            }
        }
    }

    private static void addRises(
            List<Reading> series,
            Function<Reading, @Nullable BigDecimal> column,
            HeldQuery query,
            BiConsumer<Integer, BigDecimal> credit) {
        List<Reading> used =
                series.stream().filter(row -> column.apply(row) != null).toList();
        for (int i = 0; i < used.size(); i++) {
            Reading row = used.get(i);
            BigDecimal value = Objects.requireNonNull(column.apply(row));
            boolean follows = i > 0 && row.minute() - used.get(i - 1).minute() <= query.maxHold;
            BigDecimal previous = follows ? Objects.requireNonNull(column.apply(used.get(i - 1))) : value;
            if (isInside(row, query)) {
                credit.accept(row.minute(), value.compareTo(previous) < 0 ? value : value.subtract(previous));
            }
            minutesHeld(used, i, query).forEach(minute -> credit.accept(minute, BigDecimal.ZERO));
        }
    }

    private static IntStream minutesHeld(List<Reading> used, int i, HeldQuery query) {
        int start = used.get(i).minute();
        return IntStream.range(start, i + 1 < used.size() ? used.get(i + 1).minute() : start)
                .filter(minute -> minute - start < query.maxHold && minute >= query.from && minute < query.until);
    }

    private static boolean isInside(Reading row, HeldQuery query) {
        return row.minute() >= query.first && row.minute() <= query.last;
    }

    private static BigDecimal plus(@Nullable BigDecimal sum, BigDecimal more) {
        return sum == null ? more : sum.add(more);
    }
}
