package tarn.bench.data;

import static tarn.bench.data.Dataset.SECOND;
import static tarn.bench.data.Dataset.START;

import java.util.List;
import java.util.stream.Stream;
import tarn.bench.data.Dataset.Field;
import tarn.bench.data.Dataset.Kind;

/** The reference data with tables to join it to, and a plant's questions about them. */
public final class AnalyticWorkloads {
    private static final int DEVICES = 100;
    private static final int BATCH_SECONDS = 600;
    private static final String BY_DEVICE = "partition by device order by timestamp";

    /** Each device's set point, every ten seconds. */
    private static final Dataset SET_POINTS = new Dataset(
            "setpoints",
            List.of(new Field("device", Kind.TAG), new Field("target", Kind.FLOAT)),
            (row, random, cells) -> {
                cells[0] = "device_" + row * 37 % DEVICES;
                cells[1] = random.nextInt(1_000) / 10.0;
                return START + row * (10 * SECOND / DEVICES) + 5_000;
            });

    private static final Dataset ASSETS = new Dataset(
            "assets",
            List.of(new Field("device", Kind.TAG), new Field("line", Kind.TAG), new Field("rated", Kind.FLOAT)),
            (row, random, cells) -> {
                cells[0] = "device_" + row;
                cells[1] = "line_" + row % 7;
                cells[2] = 60.0 + random.nextInt(40);
                return START + row;
            });

    private static final Dataset BATCHES = new Dataset(
            "batches", List.of(new Field("lot", Kind.TAG), new Field("units", Kind.INT)), (row, random, cells) -> {
                cells[0] = "lot_" + row;
                cells[1] = (long) random.nextInt(500);
                return START + row * BATCH_SECONDS * SECOND;
            });

    private AnalyticWorkloads() {}

    public static List<Workload> tables(long rows) {
        return List.of(
                Workloads.reference(rows),
                Workloads.manyTags(rows / 2),
                new Workload("Set points", SET_POINTS, rows / 10, List.of()),
                new Workload("Assets", ASSETS, DEVICES, List.of()),
                new Workload("Batches", BATCHES, rows / DEVICES / BATCH_SECONDS + 1, List.of()));
    }

    public static List<AnalyticQuery> queries(long rows) {
        return Stream.of(joins(), windows(), series(rows / DEVICES), ranks())
                .flatMap(List::stream)
                .toList();
    }

    private static List<AnalyticQuery> joins() {
        String asOf = "select count(s.target), avg(r.value - s.target) from readings r asof ";
        String lots =
                "select b.lot, avg(r.temperature) from readings r join batches b on r.timestamp >= b.timestamp and r.timestamp < %s group by b.lot";
        return List.of(
                AnalyticQuery.of(
                        "Join to assets, by line",
                        "select a.line, avg(r.value), max(r.value) from readings r join assets a on r.device = a.device group by a.line"),
                AnalyticQuery.of(
                        "Join to assets, over their rating",
                        "select a.line, count(*) from readings r join assets a on r.device = a.device where r.value > a.rated group by a.line"),
                AnalyticQuery.of(
                        "Join of two large tables",
                        "select count(*), sum(a.value - b.value) from readings a join readings b on a.timestamp = b.timestamp and a.device = b.device where b.status = 1"),
                AnalyticQuery.of("Join to batches by time range", lots.formatted("b.timestamp + interval '8 minutes'"))
                        .inQuestDb(
                                "select b.lot, avg(r.temperature) from readings r asof join batches b where r.timestamp < dateadd('m', 8, b.timestamp) group by b.lot"),
                AnalyticQuery.of(
                                "As-of join by device",
                                asOf + "left join setpoints s on r.device = s.device and r.timestamp >= s.timestamp")
                        .inQuestDb(asOf + "join setpoints s on (device)"),
                AnalyticQuery.of("As-of join with no key", asOf + "left join setpoints s on r.timestamp >= s.timestamp")
                        .inQuestDb(asOf + "join setpoints s"));
    }

    private static List<AnalyticQuery> windows() {
        String moving = "select count(*), max(m) from (select avg(value) over (" + BY_DEVICE
                + " %s preceding and current row) as m from readings) x where m > 55.00001";
        return List.of(
                AnalyticQuery.of(
                        "Change since the last reading",
                        "select count(*), max(step) from (select value - lag(value) over (" + BY_DEVICE
                                + ") as step from readings) x where step > 90.001"),
                AnalyticQuery.of("Moving average of 60 rows", moving.formatted("rows between 59")),
                AnalyticQuery.of("Moving average of 5 minutes", moving.formatted("range between interval '5 minutes'"))
                        .inQuestDb(moving.formatted("range between '5' minute")),
                AnalyticQuery.of(
                        "Running total",
                        "select avg(total) from (select sum(value) over (" + BY_DEVICE
                                + " rows between unbounded preceding and current row) as total from readings) x"),
                AnalyticQuery.of(
                        "Three highest for each device",
                        "select device, temperature from (select device, temperature, row_number() over (partition by device order by temperature desc) as place from readings) x where place <= 3"));
    }

    private static List<AnalyticQuery> series(long seconds) {
        String range = BenchmarkQuery.between(0, seconds);
        String sparse = " from readings where device = 'device_7' and value > 98 and " + range;
        // QuestDB fills no further than the last reading.
        String early = " and t < '" + Dataset.time(START + seconds * SECOND / 2) + "'";
        String steps = "(select device, %s as held, %s as seconds from readings) x";
        String duckSteps = steps.formatted("value", "epoch(lead(timestamp) over (" + BY_DEVICE + ") - timestamp)");
        String questSteps =
                "(select device, lag(value) over (" + BY_DEVICE + ") as held, (timestamp - lag(timestamp) over ("
                        + BY_DEVICE + ")) :: long / 1000000.0 as seconds from readings) x";
        String weighted =
                "select device, sum(held * seconds) / sum(seconds), sum(case when held > 50 then seconds end) from %s group by device";
        String rises =
                "select %s as hour, device, sum(case when value >= earlier then value - earlier when earlier is not null then value end) from (select timestamp, device, value, lag(value) over ("
                        + BY_DEVICE + ") as earlier from readings) x group by hour, device";
        return List.of(
                new AnalyticQuery(
                        "Gap fill, one device by minute",
                        "select count(*), sum(held) from (select time_bucket_gapfill('1 minute', timestamp) as t, locf(avg(value)) as held"
                                + sparse + " group by t) x where held is not null" + early,
                        "select count(*), sum(held) from (select last_value(mean ignore nulls) over (order by t) as held, t from range(timestamp '%s', timestamp '%s', interval '1 minute') g(t) left join (select time_bucket(interval '1 minute', timestamp) as t, avg(value) as mean%s group by t) using (t)) x where held is not null%s"
                                .formatted(Dataset.time(START), Dataset.time(START + seconds * SECOND), sparse, early),
                        "select count(*), sum(held) from (select timestamp as t, avg(value) as held" + sparse
                                + " sample by 1m fill(prev)) x where held is not null" + early),
                new AnalyticQuery(
                        "Gap fill, all devices by minute",
                        "select count(*), sum(held) from (select time_bucket_gapfill('1 minute', timestamp) as t, device, locf(avg(value)) as held from readings where value > 98 and "
                                + range + " group by t, device) x where held is not null",
                        "select count(*), sum(held) from (select last_value(mean ignore nulls) over (partition by device order by t) as held from range(timestamp '%s', timestamp '%s', interval '1 minute') g(t) cross join assets left join (select time_bucket(interval '1 minute', timestamp) as t, device, avg(value) as mean from readings where value > 98 and %s group by t, device) using (t, device)) x where held is not null"
                                .formatted(Dataset.time(START), Dataset.time(START + seconds * SECOND), range),
                        "select count(*), sum(held) from (select timestamp, device, avg(value) as held from readings where value > 98 and "
                                + range + " sample by 1m fill(prev)) x where held is not null"),
                new AnalyticQuery(
                        "Time-weighted average and time above 50",
                        "select device, time_avg(value), duration(value > 50) from readings group by device",
                        weighted.formatted(duckSteps),
                        weighted.formatted(questSteps)),
                new AnalyticQuery(
                        "Counter increase by hour and device",
                        "select time_bucket('1 hour', timestamp) as hour, device, increase(value) from readings group by hour, device",
                        rises.formatted("date_trunc('hour', timestamp)"),
                        rises.formatted("timestamp_floor('h', timestamp)").replace("hour", "h")));
    }

    private static List<AnalyticQuery> ranks() {
        // DISTINCT ON would also sort the tags, which the other engines are not asked to do.
        String latest =
                "select %1$s, timestamp, value from (select *, row_number() over (partition by %1$s order by timestamp desc) as n from %2$s) x where n = 1";
        String latestInDuckDb = "select %1$s, max(timestamp), arg_max(value, timestamp) from %2$s group by %1$s";
        String latestInQuestDb = "select %1$s, timestamp, value from %2$s latest on timestamp partition by %1$s";
        return List.of(
                AnalyticQuery.of(
                                "Exact median by device",
                                "select device, median(temperature) from readings group by device")
                        .inQuestDb(""),
                AnalyticQuery.of(
                                "Exact 99th percentile",
                                "select percentile_cont(0.99) within group (order by value) from readings")
                        .inQuestDb(""),
                new AnalyticQuery(
                        "Approximate 95th percentile by site",
                        "select site, round(approx_percentile(temperature, 0.95)) from readings group by site",
                        "select site, round(approx_quantile(temperature, 0.95)) from readings group by site",
                        "select site, round(approx_percentile(temperature, 0.95, 3)) from readings group by site"),
                new AnalyticQuery(
                        "Latest row of 100 devices",
                        latest.formatted("device", "readings"),
                        latestInDuckDb.formatted("device", "readings"),
                        latestInQuestDb.formatted("device", "readings")),
                new AnalyticQuery(
                        "Latest row of 100,000 tags",
                        latest.formatted("meter", "meters"),
                        latestInDuckDb.formatted("meter", "meters"),
                        latestInQuestDb.formatted("meter", "meters")));
    }
}
