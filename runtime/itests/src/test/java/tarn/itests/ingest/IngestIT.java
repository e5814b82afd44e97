package tarn.itests.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.itests.harness.NodeRestClient.eventually;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tarn.itests.harness.BundleJar;
import tarn.itests.harness.MosquittoBroker;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.TarnNode;

/** Every way in, on one node with a small heap. */
@SuppressWarnings("NullAway.Init")
class IngestIT {
    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    private static TarnNode node;

    @BeforeAll
    static void start() {
        node = NODES.create("standalone").javaOptions("-Xmx128m").start();
    }

    @Test
    void theReplyToAPutSaysWhatBecameOfItsRows() {
        String body = "[{\"timestamp\":\"2026-03-01T10:00:00Z\",\"v\":1},{\"timestamp\":\"garbage\"}]";
        String reply = node.put("replies", body).ok().text();
        assertTrue(
                reply.matches("\\{\"AnyLog.status\":\"Success\",\"AnyLog.hash\":\"[0-9a-f]{32}\",\"rows\":1,"
                        + "\"rejected\":1,\"errors\":\\[\"row 2: .*garbage.*\"].*}"),
                reply);
        assertTrue(node.put("replies", body).ok().json().path("duplicate").asBoolean());
        assertEquals(
                "0",
                node.stream("replies", body).ok().json().path("AnyLog.hash").asText());
        assertEquals(2, node.count("replies"));
        assertTrue(node.get("get refused rows where table=replies").ok().text().contains("garbage"));
        node.put("replies", body, "dbms", "").refused(400, "dbms");
        node.put("replies", body, "mode", "stream").refused(400, "streaming");
        node.put("replies", body, "type", "xml").refused(400, "json");
        node.put("replies", body, "instructions", "unknown").refused(400, "unknown");
    }

    @Test
    void aKeyThatHasOnlyBeenNullReadsAsNullUntilAValueGivesItAType() {
        node.put("idle", "{\"n\": 1, \"flow\": null}").ok();
        assertEquals(
                "[{\"flow\":null}]",
                node.query("select flow from idle").ok().json().toString());
        assertTrue(node.value("select avg(flow) from idle where flow > 1 or flow = 'x'", "destination", "")
                .isNull());

        node.put("idle", "{\"n\": 2, \"flow\": 2.5}").ok();
        assertEquals(
                "[{\"flow\":null},{\"flow\":2.5}]",
                node.query("select flow from idle order by n").ok().json().toString());
    }

    @Test
    void aBodyLargerThanTheHeapLoadsWholeOrNotAtAll() {
        int rows = 10_000;
        byte[] part = IntStream.range(0, rows)
                .mapToObj(n -> "{\"timestamp\":%d,\"device\":\"pump-%d\",\"value\":%s,\"note\":\"%s\"}\n"
                        .formatted(1_772_359_200 + n, n % 100, Math.sqrt(n), "reading " + n + " of the day".repeat(9)))
                .collect(Collectors.joining())
                .getBytes(UTF_8);
        int parts = (200 << 20) / part.length + 1;
        ByteBuffer body = ByteBuffer.allocate(parts * part.length);
        IntStream.range(0, parts).forEach(n -> body.put(part));
        node.put("large", body.array()).ok();
        node.put("large", Arrays.copyOf(body.array(), 10 * part.length - 2)).refused(400, "line " + 10 * rows);
        assertEquals((long) parts * rows, node.count("large"));
    }

    @Test
    void aPolicyMapsPostsPutsAndWatchedFiles() throws IOException {
        String policy = """
                <p={"mapping":{"id":"agents","dbms":"plant","table":"bring [name]","readings":"metrics","schema":{
                  "timestamp":{"type":"timestamp","apply":"epoch_to_datetime"},
                  "*":{"type":"*","bring":["fields","tags"]}}}}>""";
        node.postBody("blockchain insert where policy=!p", policy.replace("\"apply\"", "\"script\""))
                .refused(400, "script");
        node.postBody("blockchain insert where policy=!p", policy).ok();
        node.post("run msg client where broker=rest and topic=(name=agents and policy=agents)")
                .ok();
        String batch = "{\"metrics\":[{\"name\":\"mem\",\"fields\":{\"used\":%d},\"timestamp\":1767225600}]}";
        assertEquals(
                "",
                node.postBody("data", batch.formatted(1), "topic", "agents")
                        .ok()
                        .text());
        node.put("mem", batch.formatted(2), "instructions", "agents").ok();
        Files.writeString(node.directory("watch_dir").resolve("plant.mem.0.0.agents.json"), batch.formatted(4));
        eventually().until(() -> node.value("select sum(fields_used) from mem").asInt() == 7);
        node.postBody("data", Map.of("v", 1), "topic", "unheard").refused(400, "unheard");
    }

    @Test
    void messagesOutlastAnUpdateAndAKill() throws IOException, MqttException {
        try (MosquittoBroker broker = new MosquittoBroker()) {
            node.post("run msg client where broker=127.0.0.1 and port=" + broker.port()
                            + " and client_id=edge and topic=(name=tanks/+"
                            + " and dbms=plant and table=tanks and column.n.int=\"bring [n]\")")
                    .ok();
            broker.publish("tanks/1", "not JSON");
            publish(broker, 1);
            eventually()
                    .untilAsserted(() -> assertTrue(node.get("get msg client where format=json")
                            .text()
                            .contains("\"Success\":1,\"Errors\":1")));

            node.post("bundle update " + BundleJar.packagedFile("tarn.msgclient"), node.asAdmin())
                    .ok();
            publish(broker, 2);
            eventually().until(() -> node.count("tanks") == 2);
            assertFalse(broker.log().matches("(?s).* as edge .* as edge .*"), "the node connected twice");

            // The kill must not fall between a commit and its acknowledgement, when the broker would repeat a message.
            eventually()
                    .until(() -> broker.log()
                                    .lines()
                                    .filter(line -> line.contains("PUBACK from edge"))
                                    .count()
                            == 3);
            node.kill();
            publish(broker, 3);
            node.start();
            eventually()
                    .untilAsserted(() -> assertEquals(
                            "[[1], [2], [3]]",
                            node.rows("select n from tanks order by n").toString()));
        }
    }

    private static void publish(MosquittoBroker broker, int n) {
        broker.publish("tanks/1", "{\"n\":" + n + "}");
    }
}
