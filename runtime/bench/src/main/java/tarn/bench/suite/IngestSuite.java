package tarn.bench.suite;

import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import tarn.bench.data.Dataset;
import tarn.bench.data.Workload;
import tarn.bench.data.Workloads;
import tarn.bench.engine.HttpEngine;
import tarn.bench.engine.LoopbackHttpConnection;
import tarn.bench.engine.QuestDbEngine;
import tarn.bench.engine.ServerProcess;
import tarn.bench.engine.TarnEngine;
import tarn.bench.measure.MarkdownReport;
import tarn.bench.measure.RepeatTimer;

/** Every way in, and requests of every size. */
public final class IngestSuite implements BenchmarkSuite {

    private static final int TABLES = 1_000;
    /** QuestDB has failed to open its own files partway through the full number. */
    private static final int TABLES_BESIDE_QUESTDB = 200;

    private static final Dataset DATA = Workloads.READINGS;

    /** Loads an engine, and gives its rows a second. */
    private interface Loading {
        double rate(HttpEngine engine) throws Exception;
    }

    private record Contest(MarkdownReport report, TarnEngine tarnEngine, QuestDbEngine quest) {
        void rate(String work, Loading loading, double target) throws Exception {
            report.rate(
                    work, quest.frozenFor(() -> loading.rate(tarnEngine)), quest.name(), loading.rate(quest), target);
        }
    }

    @Override
    public void run(SuiteContext suiteContext) throws Exception {
        MarkdownReport report = suiteContext.report();
        report.section("Ways in, no archive");
        Workload bulk = Workloads.reference(suiteContext.rows() / 2);
        try (TarnEngine tarnEngine =
                TarnEngine.started(suiteContext.serverGroup(), "standalone").withoutArchive()) {
            SuiteContext.warmUp(bulk, tarnEngine);
            besideQuestDb(suiteContext, bulk, tarnEngine);
            besidePut(suiteContext, bulk, tarnEngine);
        }
    }

    private static void besideQuestDb(SuiteContext suiteContext, Workload bulk, TarnEngine tarnEngine)
            throws Exception {
        try (QuestDbEngine quest = new QuestDbEngine(suiteContext.serverGroup()).start()) {
            SuiteContext.warmUp(bulk, quest);
            Contest contest = new Contest(suiteContext.report(), tarnEngine, quest);
            contest.rate(
                    "One-row streaming, " + IngestMeasurements.STREAMS + " connections",
                    engine -> IngestMeasurements.streamed(
                            engine, "stream", suiteContext.rows() / 100, suiteContext.loadSeconds()),
                    2);
            for (int each : List.of(1, 100, 1_000, 100_000)) {
                long rows = Math.min(bulk.rows(), each * suiteContext.rows() / 2_000);
                contest.rate(
                        String.format(Locale.ROOT, "File mode, requests of %,d", each),
                        engine -> engine.loadWithin(
                                DATA.named("by_" + each), rows, each, 2, false, suiteContext.loadSeconds()),
                        MarkdownReport.NONE);
            }
            contest.rate(
                    "Bulk load on one connection",
                    engine -> engine.loadWithin(
                            DATA.named("alone"), bulk.rows(), Dataset.BULK_ROWS, 1, false, suiteContext.loadSeconds()),
                    2);
            contest.rate(
                    TABLES_BESIDE_QUESTDB + " new tables of 1,000 rows",
                    engine -> smallTables(engine, "few_", TABLES_BESIDE_QUESTDB),
                    MarkdownReport.NONE);
        }
    }

    private static void besidePut(SuiteContext suiteContext, Workload bulk, TarnEngine tarnEngine) throws Exception {
        MarkdownReport report = suiteContext.report();
        double put = tarnEngine.load(bulk);
        IngestMeasurements ways = new IngestMeasurements(tarnEngine);
        ways.mapped("warm", bulk.rows() / 5);
        report.rate("Mapped POST", ways.mapped("mapped", bulk.rows()), "PUT", put, 0.5);
        report.rate(
                "Watch directory, 100,000 rows a file",
                ways.watched("watched", bulk.rows()),
                "PUT",
                put,
                MarkdownReport.NONE);
        ServerProcess broker = suiteContext.serverGroup().mosquitto();
        double single = ways.mqtt(broker, "single", suiteContext.rows() / 100, 1);
        report.atMost("MQTT, QoS 1, one row a message", single, "rows/s", MarkdownReport.NONE);
        double batched = ways.mqtt(broker, "batched", bulk.rows() / 2, 1_000);
        report.rate("MQTT, QoS 1, 1,000 rows a message", batched, "PUT", put, MarkdownReport.NONE);
        report.rate(
                "1,000 new tables of 1,000 rows",
                smallTables(tarnEngine, "many_", TABLES),
                "PUT",
                put,
                MarkdownReport.NONE);
    }

    /** Both engines make the tables from the first write. */
    private static double smallTables(HttpEngine engine, String prefix, int tables) throws Exception {
        List<LoopbackHttpConnection.Request> writes = IntStream.range(0, tables)
                .mapToObj(i -> engine.write(DATA.named(prefix + i), 0, 1_000, false))
                .toList();
        double millis = RepeatTimer.millis(() -> {
            engine.send(writes, 2);
            for (int i = 0; i < tables; i++) {
                engine.awaitCount(prefix + i, 1_000);
            }
        });
        return tables * 1_000 / millis * 1_000;
    }
}
