package tarn.bench.suite;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.eclipse.paho.client.mqttv3.IMqttToken;
import org.eclipse.paho.client.mqttv3.MqttAsyncClient;
import org.eclipse.paho.client.mqttv3.MqttConnectOptions;
import org.eclipse.paho.client.mqttv3.persist.MemoryPersistence;
import tarn.bench.data.Dataset;
import tarn.bench.data.Workloads;
import tarn.bench.engine.Http;
import tarn.bench.engine.HttpEngine;
import tarn.bench.engine.Server;
import tarn.bench.engine.Tarn;
import tarn.bench.measure.Timer;

/** Loads the reference data into new tables of a node, in each way that it can come, and gives the rows a second. */
record WaysIn(Tarn tarn) {
    static final int STREAMS = 16;
    private static final int IN_FLIGHT = 500;
    private static final int FILE_ROWS = 100_000;
    private static final Dataset DATA = Workloads.READINGS;
    private static final String COLUMNS =
            "column.timestamp.timestamp=\"bring [timestamp]\" and column.device.str=\"bring [device]\""
                    + " and column.site.str=\"bring [site]\" and column.value.float=\"bring [value]\""
                    + " and column.temperature.float=\"bring [temperature]\" and column.status.int=\"bring [status]\"";

    /** One row a request, after a warm-up of the same kind. */
    static double streamed(HttpEngine engine, String table, long rows, double seconds) throws Exception {
        engine.loadWithin(DATA.named(table + "_warm"), rows, 1, STREAMS, true, 2 * seconds);
        return engine.loadWithin(DATA.named(table), rows, 1, STREAMS, true, seconds);
    }

    double published(Tarn publisher, String table, long rows) throws Exception {
        List<Http.Request> writes = publisher.writes(DATA.named(table), 0, rows, Dataset.BULK_ROWS, false);
        return rate(table, rows, () -> publisher.send(writes, 2));
    }

    private static String topic(String table) {
        return "topic=(name=" + table + " and dbms=" + Tarn.DBMS + " and table=" + table + " and " + COLUMNS;
    }

    private double rate(String table, long rows, Timer.Work send) throws Exception {
        tarn.server().awaitIdle();
        long total = tarn.rowsLoaded() + rows;
        System.gc();
        return rows
                * 1_000
                / Timer.millis(() -> {
                    send.run();
                    Timer.await("the rows of " + table, () -> tarn.rowsLoaded() >= total);
                    tarn.awaitCount(table, rows);
                });
    }

    double mapped(String table, long rows) throws Exception {
        tarn.run("run msg client where broker=rest and " + topic(table) + ")");
        List<Http.Request> posts = tarn.writes(DATA, 0, rows, Dataset.BULK_ROWS, false).stream()
                .map(put -> Tarn.command("data", put.body(), "topic: " + table))
                .toList();
        return rate(table, rows, () -> tarn.send(posts, 2));
    }

    double watched(String table, long rows) throws Exception {
        List<Path> files = new ArrayList<>();
        for (Http.Request put : tarn.writes(DATA, 0, rows, FILE_ROWS, false)) {
            files.add(Files.write(
                    tarn.directory("data/prep").resolve(Tarn.DBMS + "." + table + "." + files.size() + ".0.json"),
                    put.body()));
        }
        return rate(table, rows, () -> {
            for (Path file : files) {
                Files.move(file, tarn.directory("data/watch").resolve(file.getFileName()));
            }
        });
    }

    double mqtt(Server broker, String table, long rows, int each) throws Exception {
        tarn.run("run msg client where broker=127.0.0.1 and port=" + broker.port() + " and " + topic(table)
                + " and qos=1)");
        List<Http.Request> messages = tarn.writes(DATA, 0, rows, each, true);
        try (MqttAsyncClient client =
                new MqttAsyncClient("tcp://127.0.0.1:" + broker.port(), "bench", new MemoryPersistence())) {
            MqttConnectOptions options = new MqttConnectOptions();
            // Paho counts a message as in flight for a while after its token has completed.
            options.setMaxInflight(100 * IN_FLIGHT);
            client.connect(options).waitForCompletion();
            double rate = rate(table, rows, () -> {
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
}
