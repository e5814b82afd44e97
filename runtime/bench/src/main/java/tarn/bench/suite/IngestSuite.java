package tarn.bench.suite;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.eclipse.paho.client.mqttv3.IMqttToken;
import org.eclipse.paho.client.mqttv3.MqttAsyncClient;
import org.eclipse.paho.client.mqttv3.MqttConnectOptions;
import org.eclipse.paho.client.mqttv3.persist.MemoryPersistence;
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
    private static final int STREAMS = 16;
    private static final int TABLES = 1_000;
    /** QuestDB has failed to open its own files partway through the full number. */
    private static final int TABLES_BESIDE_QUESTDB = 200;

    private static final int IN_FLIGHT = 500;
    private static final Dataset DATA = Workloads.READINGS;
    private static final String COLUMNS =
            "column.timestamp.timestamp=\"bring [timestamp]\" and column.device.str=\"bring [device]\""
                    + " and column.site.str=\"bring [site]\" and column.value.float=\"bring [value]\""
                    + " and column.temperature.float=\"bring [temperature]\" and column.status.int=\"bring [status]\"";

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
                    "One-row streaming, " + STREAMS + " connections", engine -> stream(engine, run.rows() / 100), 2);
            for (int each : List.of(1, 100, 1_000, 100_000)) {
                long rows = Math.min(bulk.rows(), each * run.rows() / 2_000);
                contest.rate(
                        String.format(Locale.ROOT, "File mode, requests of %,d", each),
                        engine -> engine.load(DATA.named("by_" + each), rows, each, 2, false),
                        Report.NONE);
            }
            contest.rate(
                    TABLES_BESIDE_QUESTDB + " new tables of 1,000 rows",
                    engine -> smallTables(engine, "few_", TABLES_BESIDE_QUESTDB),
                    Report.NONE);
        }
    }

    private static void besidePut(Run run, Workload bulk, Tarn tarn) throws Exception {
        Report report = run.report();
        double put = tarn.load(bulk);
        mapped(tarn, "warm", bulk.rows() / 5);
        report.rate("Mapped POST", mapped(tarn, "mapped", bulk.rows()), "PUT", put, 0.5);
        report.rate("Watch directory, 100,000 rows a file", watched(tarn, bulk.rows()), "PUT", put, Report.NONE);
        Server broker = run.lab().mosquitto();
        double single = mqtt(tarn, broker, "single", run.rows() / 100, 1);
        report.atMost("MQTT, QoS 1, one row a message", single, "rows/s", Report.NONE);
        double batched = mqtt(tarn, broker, "batched", bulk.rows() / 2, 1_000);
        report.rate("MQTT, QoS 1, 1,000 rows a message", batched, "PUT", put, Report.NONE);
        report.rate("1,000 new tables of 1,000 rows", smallTables(tarn, "many_", TABLES), "PUT", put, Report.NONE);
    }

    private static double stream(HttpEngine engine, long rows) throws Exception {
        engine.load(DATA.named("stream_warm"), rows, 1, STREAMS, true);
        return engine.load(DATA.named("stream"), rows, 1, STREAMS, true);
    }

    private static String topic(String table) {
        return "topic=(name=" + table + " and dbms=" + Tarn.DBMS + " and table=" + table + " and " + COLUMNS;
    }

    private static double rate(Tarn tarn, String table, long rows, Timer.Work send) throws Exception {
        tarn.server().awaitIdle();
        System.gc();
        return rows
                * 1_000
                / Timer.millis(() -> {
                    send.run();
                    tarn.awaitCount(table, rows);
                });
    }

    private static double mapped(Tarn tarn, String table, long rows) throws Exception {
        tarn.run("run msg client where broker=rest and " + topic(table) + ")");
        List<Http.Request> posts = tarn.writes(DATA, 0, rows, 10_000, false).stream()
                .map(put -> Tarn.command("data", put.body(), "topic: " + table))
                .toList();
        return rate(tarn, table, rows, () -> tarn.send(posts, 2));
    }

    private static double watched(Tarn tarn, long rows) throws Exception {
        List<Path> files = new ArrayList<>();
        for (Http.Request put : tarn.writes(DATA, 0, rows, 100_000, false)) {
            files.add(Files.write(
                    tarn.directory("data/prep").resolve(Tarn.DBMS + ".watched." + files.size() + ".0.json"),
                    put.body()));
        }
        return rate(tarn, "watched", rows, () -> {
            for (Path file : files) {
                Files.move(file, tarn.directory("data/watch").resolve(file.getFileName()));
            }
        });
    }

    private static double mqtt(Tarn tarn, Server broker, String table, long rows, int each) throws Exception {
        tarn.run("run msg client where broker=127.0.0.1 and port=" + broker.port() + " and " + topic(table)
                + " and qos=1)");
        List<Http.Request> messages = tarn.writes(DATA, 0, rows, each, true);
        try (MqttAsyncClient client =
                new MqttAsyncClient("tcp://127.0.0.1:" + broker.port(), "bench", new MemoryPersistence())) {
            MqttConnectOptions options = new MqttConnectOptions();
            options.setMaxInflight(2 * IN_FLIGHT);
            client.connect(options).waitForCompletion();
            double rate = rate(tarn, table, rows, () -> {
                Deque<IMqttToken> unacknowledged = new ArrayDeque<>();
                for (Http.Request message : messages) {
                    unacknowledged.add(client.publish(table, message.body(), 1, false));
                    if (unacknowledged.size() == IN_FLIGHT) {
                        unacknowledged.remove().waitForCompletion();
                    }
                }
            });
            client.disconnect().waitForCompletion();
            return rate;
        }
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
