package tarn.bench.suite;

import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import tarn.bench.data.Dataset;
import tarn.bench.data.Workload;
import tarn.bench.data.Workloads;
import tarn.bench.engine.Http;
import tarn.bench.engine.HttpEngine;
import tarn.bench.engine.QuestDb;
import tarn.bench.engine.Server;
import tarn.bench.engine.Tarn;
import tarn.bench.measure.Report;
import tarn.bench.measure.Timer;

/** Every way in, and requests of every size. */
public final class IngestSuite implements Suite {

    private static final int TABLES = 1_000;
    /** QuestDB has failed to open its own files partway through the full number. */
    private static final int TABLES_BESIDE_QUESTDB = 200;

    private static final Dataset DATA = Workloads.READINGS;

    /** Loads an engine, and gives its rows a second. */
    private interface Loading {
        double rate(HttpEngine engine) throws Exception;
    }

    private record Contest(Report report, Tarn tarn, QuestDb quest) {
        void rate(String work, Loading loading, double target) throws Exception {
            report.rate(work, quest.frozenFor(() -> loading.rate(tarn)), quest.name(), loading.rate(quest), target);
        }
    }

    @Override
    public void run(Run run) throws Exception {
        Report report = run.report();
        report.section("Ways in, no archive");
        Workload bulk = Workloads.reference(run.rows() / 2);
        try (Tarn tarn = Tarn.started(run.lab(), "standalone").withoutArchive()) {
            Run.warmUp(bulk, tarn);
            besideQuestDb(run, bulk, tarn);
            besidePut(run, bulk, tarn);
        }
    }

    private static void besideQuestDb(Run run, Workload bulk, Tarn tarn) throws Exception {
        try (QuestDb quest = new QuestDb(run.lab()).start()) {
            Run.warmUp(bulk, quest);
            Contest contest = new Contest(run.report(), tarn, quest);
            contest.rate(
                    "One-row streaming, " + WaysIn.STREAMS + " connections",
                    engine -> WaysIn.streamed(engine, "stream", run.rows() / 100, run.loadSeconds()),
                    2);
            for (int each : List.of(1, 100, 1_000, 100_000)) {
                long rows = Math.min(bulk.rows(), each * run.rows() / 2_000);
                contest.rate(
                        String.format(Locale.ROOT, "File mode, requests of %,d", each),
                        engine -> engine.loadWithin(DATA.named("by_" + each), rows, each, 2, false, run.loadSeconds()),
                        Report.NONE);
            }
            contest.rate(
                    "Bulk load on one connection",
                    engine -> engine.loadWithin(
                            DATA.named("alone"), bulk.rows(), Dataset.BULK_ROWS, 1, false, run.loadSeconds()),
                    2);
            contest.rate(
                    TABLES_BESIDE_QUESTDB + " new tables of 1,000 rows",
                    engine -> smallTables(engine, "few_", TABLES_BESIDE_QUESTDB),
                    Report.NONE);
        }
    }

    private static void besidePut(Run run, Workload bulk, Tarn tarn) throws Exception {
        Report report = run.report();
        double put = tarn.load(bulk);
        WaysIn ways = new WaysIn(tarn);
        ways.mapped("warm", bulk.rows() / 5);
        report.rate("Mapped POST", ways.mapped("mapped", bulk.rows()), "PUT", put, 0.5);
        report.rate(
                "Watch directory, 100,000 rows a file", ways.watched("watched", bulk.rows()), "PUT", put, Report.NONE);
        Server broker = run.lab().mosquitto();
        double single = ways.mqtt(broker, "single", run.rows() / 100, 1);
        report.atMost("MQTT, QoS 1, one row a message", single, "rows/s", Report.NONE);
        double batched = ways.mqtt(broker, "batched", bulk.rows() / 2, 1_000);
        report.rate("MQTT, QoS 1, 1,000 rows a message", batched, "PUT", put, Report.NONE);
        report.rate("1,000 new tables of 1,000 rows", smallTables(tarn, "many_", TABLES), "PUT", put, Report.NONE);
    }

    /** Both engines make the tables from the first write. */
    private static double smallTables(HttpEngine engine, String prefix, int tables) throws Exception {
        List<Http.Request> writes = IntStream.range(0, tables)
                .mapToObj(i -> engine.write(DATA.named(prefix + i), 0, 1_000, false))
                .toList();
        double millis = Timer.millis(() -> {
            engine.send(writes, 2);
            for (int i = 0; i < tables; i++) {
                engine.awaitCount(prefix + i, 1_000);
            }
        });
        return tables * 1_000 / millis * 1_000;
    }
}
