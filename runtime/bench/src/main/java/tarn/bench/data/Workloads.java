package tarn.bench.data;

import static tarn.bench.data.BenchmarkQuery.Kind.AGGREGATE;
import static tarn.bench.data.BenchmarkQuery.Kind.FILTERED;
import static tarn.bench.data.BenchmarkQuery.Kind.LOOKUP;
import static tarn.bench.data.BenchmarkQuery.Kind.RAW;
import static tarn.bench.data.Dataset.SECOND;
import static tarn.bench.data.Dataset.START;

import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tarn.bench.data.Dataset.Field;
import tarn.bench.data.Dataset.Kind;

/** The shapes of data that are measured. */
public final class Workloads {
    private static final int DEVICES = 100;
    private static final int HOSTS = 4_000;
    private static final String SPREAD = "min(value), max(value), avg(value)";
    private static final List<String> DEVICE_NAMES = names("device_", DEVICES);
    private static final List<String> SITE_NAMES = names("site_", DEVICES / 10);

    /** 100 devices at 1 Hz, with jitter: two tags, a two-decimal value, a full double and a small integer. */
    public static final Dataset READINGS = new Dataset(
            "readings",
            List.of(
                    new Field("device", Kind.TAG),
                    new Field("site", Kind.TAG),
                    new Field("value", Kind.FLOAT),
                    new Field("temperature", Kind.FLOAT),
                    new Field("status", Kind.INT)),
            (row, random, cells) -> {
                cells[0] = DEVICE_NAMES.get((int) (row % DEVICES));
                cells[1] = SITE_NAMES.get((int) (row % DEVICES / 10));
                cells[2] = random.nextInt(10_000) / 100.0;
                cells[3] = 15 + 20 * random.nextDouble();
                cells[4] = (long) random.nextInt(4);
                return START + row * (SECOND / DEVICES) + random.nextInt(1_000);
            });

    private Workloads() {}

    public static Workload reference(long rows) {
        long seconds = rows / DEVICES;
        return new Workload(
                "Reference data",
                READINGS,
                rows,
                List.of(
                        BenchmarkQuery.of("Count", AGGREGATE, "count(*)"),
                        BenchmarkQuery.of("Min, max, average", AGGREGATE, SPREAD),
                        BenchmarkQuery.of("5-minute buckets", AGGREGATE, SPREAD).every(5),
                        BenchmarkQuery.of("7-minute buckets", AGGREGATE, SPREAD).every(7),
                        BenchmarkQuery.of("Hours in " + BenchmarkQuery.ZONE, AGGREGATE, "count(*), " + SPREAD)
                                .every(60)
                                .inZone(),
                        BenchmarkQuery.of("By device", AGGREGATE, SPREAD).by("device"),
                        BenchmarkQuery.of("By hour and device", AGGREGATE, "avg(value)")
                                .every(60)
                                .by("device"),
                        BenchmarkQuery.of("Count of value > 50", FILTERED, "count(*)")
                                .where("value > 50"),
                        BenchmarkQuery.of("Two filters, by site", FILTERED, "avg(temperature)")
                                .where("status = 1 and value > 50")
                                .by("site"),
                        BenchmarkQuery.of("One device for an hour", LOOKUP, "avg(value)")
                                .where("device = 'device_7' and "
                                        + BenchmarkQuery.between(seconds / 2, seconds / 2 + 3_600))
                                .every(1),
                        BenchmarkQuery.of("Last minute", LOOKUP, "count(*), avg(value)")
                                .where(BenchmarkQuery.between(seconds - 60, seconds)),
                        BenchmarkQuery.of("Last 10 rows", LOOKUP, "timestamp, device, value")
                                .then("order by timestamp desc limit 10"),
                        raw(rows)));
    }

    public static BenchmarkQuery raw(long rows) {
        long count = Math.min(rows, 1_000_000);
        return BenchmarkQuery.of(
                        String.format(Locale.ROOT, "%,d raw rows as JSON", count),
                        RAW,
                        "timestamp, device, site, value, temperature, status")
                .where(BenchmarkQuery.between(0, count / DEVICES));
    }

    /** The cpu-only shape of the Time Series Benchmark Suite: each host reports ten whole percentages every 10 s. */
    public static Workload hosts(long rows) {
        List<String> tags = List.of(
                "hostname",
                "region",
                "datacenter",
                "rack",
                "os",
                "arch",
                "team",
                "service",
                "service_version",
                "service_environment");
        int[] values = {HOSTS, 9, 27, 100, 3, 2, 4, 20, 2, 3};
        List<String> metrics = Stream.of(
                        "user", "system", "idle", "nice", "iowait", "irq", "softirq", "steal", "guest", "guest_nice")
                .map(name -> "usage_" + name)
                .toList();
        List<List<String>> names = IntStream.range(0, values.length)
                .mapToObj(i -> names(tags.get(i) + "_", values[i]))
                .toList();
        Dataset data = new Dataset("cpu", fields(tags, metrics, Kind.INT), (row, random, cells) -> {
            int host = (int) (row % HOSTS);
            for (int i = 0; i < values.length; i++) {
                cells[i] = names.get(i).get(i == 0 ? host : host * 7_919 / (i + 2) % values[i]);
                cells[values.length + i] = (long) random.nextInt(101);
            }
            return START + row / HOSTS * 10 * SECOND;
        });
        long seconds = rows / HOSTS * 10;
        String hour = " and " + BenchmarkQuery.between(Math.max(0, seconds - 3_600), seconds);
        String eight = IntStream.range(0, 8)
                .mapToObj(i -> "'hostname_" + 499 * i + "'")
                .collect(Collectors.joining(", ", "hostname in (", ")"));
        return new Workload(
                "4,000 hosts, ten tags, ten metrics",
                data,
                rows,
                List.of(
                        BenchmarkQuery.of("One metric, one host, an hour", LOOKUP, "max(usage_user)")
                                .where("hostname = 'hostname_7'" + hour)
                                .every(1),
                        BenchmarkQuery.of(
                                        "Five metrics, eight hosts, an hour",
                                        LOOKUP,
                                        each("max", metrics.subList(0, 5)))
                                .where(eight + hour)
                                .every(1),
                        BenchmarkQuery.of("All maxima of eight hosts by hour", FILTERED, each("max", metrics))
                                .where(eight)
                                .every(60),
                        BenchmarkQuery.of("One metric by hour and host", AGGREGATE, "avg(usage_user)")
                                .every(60)
                                .by("hostname"),
                        BenchmarkQuery.of("All metrics by hour and host", AGGREGATE, each("avg", metrics))
                                .every(60)
                                .by("hostname"),
                        BenchmarkQuery.of(
                                        "High readings of one host",
                                        FILTERED,
                                        "timestamp, " + String.join(", ", metrics))
                                .where("usage_user > 90 and hostname = 'hostname_7'"),
                        BenchmarkQuery.of("High readings of all hosts", FILTERED, "timestamp, hostname, usage_user")
                                .where("usage_user > 99"),
                        BenchmarkQuery.of("Last time of each host", AGGREGATE, "max(timestamp)")
                                .by("hostname"),
                        BenchmarkQuery.of("Last five minutes' maxima", AGGREGATE, "max(usage_user)")
                                .every(1)
                                .then("order by t desc limit 5")));
    }

    /** A PLC that reports on change: each row has about a twentieth of its 200 registers. */
    public static Workload sparse(long rows) {
        List<String> registers = names("r", 200);
        Dataset data = new Dataset("plc", fields(List.of("line"), registers, Kind.FLOAT), (row, random, cells) -> {
            cells[0] = "line_" + row % 8;
            for (int i = 0; i < 10; i++) {
                cells[random.nextInt(1, cells.length)] = random.nextInt(5_000) / 10.0;
            }
            return START + row * SECOND / 10;
        });
        return new Workload(
                "200 sparse columns",
                data,
                rows,
                List.of(
                        BenchmarkQuery.of("Three registers", AGGREGATE, "count(r3), avg(r77), max(r199)"),
                        BenchmarkQuery.of("Hours by line", AGGREGATE, "avg(r77)")
                                .every(60)
                                .by("line"),
                        BenchmarkQuery.of("One register where another is high", FILTERED, "count(*), avg(r9)")
                                .where("r77 > 400")));
    }

    public static Workload manyTags(long rows) {
        Dataset data =
                new Dataset("meters", fields(List.of("meter"), List.of("value"), Kind.FLOAT), (row, random, cells) -> {
                    cells[0] = "meter_" + random.nextInt(100_000);
                    cells[1] = random.nextInt(100_000) / 1_000.0;
                    return START + row * 1_000;
                });
        return new Workload(
                "100,000 tag values",
                data,
                rows,
                List.of(
                        BenchmarkQuery.of("By meter", AGGREGATE, "count(*), avg(value)")
                                .by("meter"),
                        BenchmarkQuery.of("Distinct meters", AGGREGATE, "count(distinct meter)"),
                        BenchmarkQuery.of("One meter", FILTERED, "count(*), avg(value)")
                                .where("meter = 'meter_4711'")));
    }

    /** The reference data with a tenth of its values missing, and one row in fifty up to an hour late. */
    public static Workload untidy(long rows) {
        Dataset data = new Dataset("untidy", READINGS.columns(), (row, random, cells) -> {
            long time = READINGS.generator().fill(row, random, cells);
            if (random.nextInt(10) == 0) {
                cells[2] = null;
            }
            return random.nextInt(50) == 0 ? time - random.nextLong(3_600 * SECOND) : time;
        });
        List<BenchmarkQuery> queries = reference(rows).queries().stream()
                .filter(query -> query.kind() != RAW)
                .toList();
        return new Workload("Nulls and late rows", data, rows, queries);
    }

    private static List<String> names(String prefix, int count) {
        return IntStream.range(0, count).mapToObj(i -> prefix + i).toList();
    }

    private static List<Field> fields(List<String> tags, List<String> values, Kind kind) {
        return Stream.concat(
                        tags.stream().map(tag -> new Field(tag, Kind.TAG)),
                        values.stream().map(name -> new Field(name, kind)))
                .toList();
    }

    private static String each(String function, List<String> columns) {
        return columns.stream().map(column -> function + "(" + column + ")").collect(Collectors.joining(", "));
    }
}
