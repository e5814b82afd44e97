package tarn.query.engine.series;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.query.Expr;
import tarn.api.query.Interval;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.time.TimeBuckets;
import tarn.columns.time.Timestamps;
import tarn.query.engine.testing.InMemoryDatabases;
import tarn.query.engine.testing.InMemoryQueryNetwork;
import tarn.query.engine.testing.InMemoryQueryNetwork.EngineNode;

/**
 * A table {@code r} with nulls, failed polls, equal times and late rows, dealt over one to three sites. Times are whole
 * minutes of two days in which Berlin's clock is set back.
 */
record RandomReadings(List<Reading> readings, EngineNode node) {
    static final int MINUTES = 2 * 24 * 60;

    private static final Instant START = Instant.parse("2026-10-24T00:00:00Z");
    private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");
    private static final String COLUMNS =
            "insert_timestamp:TIMESTAMP row_id:INT timestamp:TIMESTAMP dev:TEXT v:FLOAT n:INT quality:TEXT";

    /** The list of readings is in order of arrival. */
    record Reading(
            int minute,
            String dev,
            @Nullable BigDecimal v,
            @Nullable BigDecimal n,
            String quality) {}

    /** A bucket's arguments after its time, and the same bucket for a reference. */
    record Grid(String width, String rest, Expr.Bucket bucket) {
        String call(String function) {
            return function + "('" + width + "', timestamp" + rest + ")";
        }

        /** For each minute, the one at which its bucket starts. */
        int[] starts() {
            TimeBuckets buckets = TimeBuckets.of(bucket);
            long origin = START.toEpochMilli() * 1_000;
            return IntStream.range(0, MINUTES)
                    .map(minute ->
                            (int) ((buckets.start(origin + minute * Timestamps.MINUTE) - origin) / Timestamps.MINUTE))
                    .toArray();
        }
    }

    static Grid grid(Random random) {
        Expr time = new Expr.Ref("timestamp", ColumnType.TIMESTAMP);
        Interval shift = new Interval(0, 150 * Timestamps.MINUTE);
        List<Grid> grids = List.of(
                new Grid("1 hour", "", new Expr.Bucket(time, ChronoUnit.HOURS, 1, ZoneOffset.UTC)),
                new Grid("20 minutes", ", 'Europe/Berlin'", new Expr.Bucket(time, ChronoUnit.MINUTES, 20, BERLIN)),
                new Grid("1 month", ", 'Europe/Berlin'", new Expr.Bucket(time, ChronoUnit.MONTHS, 1, BERLIN)),
                // These edges lie in the hour that comes twice.
                new Grid(
                        "8 hours",
                        ", 'Europe/Berlin', interval '150 minutes'",
                        new Expr.Bucket(time, ChronoUnit.HOURS, 8, BERLIN, shift)),
                new Grid(
                        "1 day",
                        ", 'Europe/Berlin', interval '150 minutes'",
                        new Expr.Bucket(time, ChronoUnit.DAYS, 1, BERLIN, shift)));
        return grids.get(random.nextInt(grids.size()));
    }

    static RandomReadings create(Random random, Path home) {
        List<Reading> readings = new ArrayList<>();
        int step = List.of(4, 40, 600).get(random.nextInt(3));
        int lateOneIn = List.of(3, 200, Integer.MAX_VALUE).get(random.nextInt(3));
        for (int minute = random.nextInt(600);
                minute < MINUTES;
                minute += random.nextInt(step) * random.nextInt(1, 4)) {
            readings.add(new Reading(
                    random.nextInt(lateOneIn) == 0 ? random.nextInt(minute + 1) : minute,
                    List.of("a", "a", "b", "").get(random.nextInt(4)),
                    random.nextInt(5) == 0 ? null : BigDecimal.valueOf(random.nextInt(-10, 60), 1),
                    random.nextInt(5) == 0 ? null : BigDecimal.valueOf(random.nextInt(100)),
                    List.of("", "good", "GOOD", "timeout").get(random.nextInt(4))));
        }
        InMemoryQueryNetwork network = new InMemoryQueryNetwork(home);
        int sites = random.nextInt(1, 4);
        boolean byDevice = random.nextBoolean();
        Map<Integer, List<String>> dealt = new TreeMap<>();
        for (int id = 0; id < readings.size(); id++) {
            Reading row = readings.get(id);
            dealt.computeIfAbsent(
                            byDevice ? row.dev.hashCode() % sites : random.nextInt(sites), site -> new ArrayList<>())
                    .add(String.join(
                            ",",
                            "12:00",
                            Integer.toString(id),
                            time(row.minute),
                            row.dev,
                            Objects.toString(row.v, ""),
                            Objects.toString(row.n, ""),
                            row.quality));
        }
        dealt.forEach((site, rows) -> {
            InMemoryDatabases data = network.add("op" + site, "site" + site).data;
            for (int from = 0, to; from < rows.size(); from = to) {
                to = Math.min(rows.size(), from + random.nextInt(1, 200));
                data.add("r", COLUMNS, rows.subList(from, to).toArray(String[]::new));
            }
        });
        return new RandomReadings(readings, network.add("asker", ""));
    }

    /** As a result shows it. */
    static String time(int minute) {
        return DateTimeFormatter.ofPattern("yyyy-MM-dd'T'HH:mm:ss.SSSSSSX", Locale.ROOT)
                .format(START.plus(minute, ChronoUnit.MINUTES).atZone(ZoneOffset.UTC));
    }

    /**
     * Compares a query's rows with a reference's, in any order and with or without room in memory.
     *
     * @param expected for the texts of a row's first two columns, the numbers in the others. Exact ones are decimals.
     */
    void assertRows(Map<List<String>, List<@Nullable Number>> expected, String select, boolean spilling) {
        long limit = MemoryBudget.limit();
        MemoryBudget.setLimit(spilling ? 0 : limit);
        try {
            List<List<JsonNode>> rows = node.records("timezone=utc", select)
                    .valueStream()
                    .map(row -> row.valueStream().toList())
                    .toList();
            Function<List<JsonNode>, List<String>> key =
                    row -> List.of(row.get(0).asText(""), row.get(1).asText(""));
            assertEquals(expected.keySet(), rows.stream().map(key).collect(Collectors.toSet()), select);
            assertEquals(expected.size(), rows.size(), select);
            for (List<JsonNode> row : rows) {
                List<@Nullable Number> numbers = Objects.requireNonNull(expected.get(key.apply(row)));
                for (int i = 0; i < numbers.size(); i++) {
                    Number number = numbers.get(i);
                    JsonNode actual = row.get(i + 2);
                    String message = select + " gave " + row + ", not " + numbers;
                    assertEquals(number == null, actual.isNull(), message);
                    if (number != null) {
                        assertEquals(
                                number.doubleValue(), actual.asDouble(), number instanceof Double ? 1e-9 : 0, message);
                    }
                }
            }
        } finally {
            MemoryBudget.setLimit(limit);
        }
    }
}
