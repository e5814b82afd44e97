package tarn.query.engine.differential;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A small table with nulls, ties and late rows. Its floats are quarters, so that sums do not depend on their order. */
public record SampleTable(String name, List<SampleColumn> columns, List<List<@Nullable Object>> rows) {
    static final List<String> DEVICES = List.of("pump", "fan", "valve", "mixer", "oven");
    static final int MINUTES = 300;

    record SampleColumn(String name, SampleType type) {}

    /** Readings, a meter whose times are distinct, and assets. The first column of each is unique. */
    public static List<SampleTable> all(Random random) {
        List<List<@Nullable Object>> readings = new ArrayList<>();
        for (long id = 0; id < 70; id++) {
            long minute = random.nextInt(6) == 0 ? random.nextInt(MINUTES / 10) * 10 : id / 3 * 10 + random.nextInt(2);
            readings.add(Arrays.asList(
                    id,
                    time(minute),
                    orNull(random, DEVICES.get(random.nextInt(4))),
                    orNull(random, (long) random.nextInt(-3, 9)),
                    orNull(random, random.nextInt(-20, 60) / 4.0),
                    orNull(random, random.nextBoolean()),
                    orNull(random, time(random.nextInt(MINUTES / 20) * 20))));
        }
        List<List<@Nullable Object>> meter = new ArrayList<>();
        for (long id = 0; id < 24; id++) {
            meter.add(Arrays.asList(
                    id,
                    time(id * 7 % 24 * 10 + 10),
                    orNull(random, DEVICES.get(1 + random.nextInt(4))),
                    orNull(random, (long) random.nextInt(12)),
                    orNull(random, random.nextInt(40) / 4.0)));
        }
        List<List<@Nullable Object>> assets = new ArrayList<>();
        for (long id = 0; id < 6; id++) {
            assets.add(Arrays.asList(
                    id,
                    id == 5 ? null : DEVICES.get((int) (id * id % 5)),
                    id == 2 ? null : id % 2 == 0 ? "north" : "south",
                    id / 2));
        }
        return List.of(
                new SampleTable(
                        "readings",
                        columns("id:INT timestamp:TIMESTAMP dev:TEXT n:INT v:FLOAT ok:BOOL due:TIMESTAMP"),
                        readings),
                new SampleTable("meter", columns("id:INT timestamp:TIMESTAMP dev:TEXT n:INT kwh:FLOAT"), meter),
                new SampleTable("assets", columns("id:INT dev:TEXT line:TEXT n:INT"), assets));
    }

    /** The rows as a device would send them. */
    public List<Map<String, @Nullable Object>> records() {
        List<Map<String, @Nullable Object>> records = new ArrayList<>();
        for (List<@Nullable Object> row : rows) {
            Map<String, @Nullable Object> record = new LinkedHashMap<>();
            columns.forEach(column -> record.put(column.name(), row.get(record.size())));
            records.add(record);
        }
        return records;
    }

    static String time(long minute) {
        return "2026-03-01 %02d:%02d:00".formatted(10 + minute / 60, minute % 60);
    }

    private static @Nullable Object orNull(Random random, Object value) {
        return random.nextInt(8) == 0 ? null : value;
    }

    private static List<SampleColumn> columns(String spelled) {
        return Stream.of(spelled.split(" ", -1))
                .map(column -> column.split(":", -1))
                .map(parts -> new SampleColumn(parts[0], SampleType.valueOf(parts[1])))
                .toList();
    }
}
