package tarn.intake.mapping;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.load.IngestRequest;
import tarn.api.load.LoadResult;
import tarn.api.load.RowMapping;
import tarn.api.load.RowMapping.ColumnRule;
import tarn.api.message.MessageReceiver.BrokerMessage;
import tarn.intake.IntakeFixture;

/** JSON is written with ` for ". */
class TopicAndPathMappingTest {
    private static final IngestRequest REQUEST = new IngestRequest("", "", true, "0", "0", ZoneOffset.UTC, null);

    private static final RowMapping DYNAMIC =
            new RowMapping("m", "plant", "t", "", "", List.of(), List.of("*"), "", Map.of(), true);

    private final IntakeFixture fixture;

    TopicAndPathMappingTest(@TempDir Path root) {
        fixture = new IntakeFixture(root);
    }

    @AfterEach
    void stop() {
        fixture.close();
    }

    @Test
    void messagesOfDifferentTopicsShareACommit() throws IOException {
        RowMapping mapping = mapping("topic(0) _ topic(-1)", "", "dev=topic(1)", "at=topic()", "v=payload()");
        publish(mapping, "tele/fan/POWER", "ON", "tele/pump/POWER", " OFF\r\n\0");
        assertEquals(
                "[{dev=fan, at=tele/fan/POWER, v=ON}, {dev=pump, at=tele/pump/POWER, v=OFF}]",
                fixture.rows("tele_power"));
        assertEquals(1, fixture.loader.batches.size());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            21.5       | 21.5      | FLOAT
            -3         | -3        | INT
            true       | true      | BOOL
            `a\\tb`    | 'a\tb'    | TEXT
            `a` or `b` | "a" or "b"| TEXT
            12 34      | 12 34     | TEXT
            [255,0,0]  | [255,0,0] | TEXT
            [W] boot   | [W] boot  | TEXT
            {`a`:1}    | {"a":1}   | TEXT
            """)
    void aPayloadIsOneValue(String payload, String stored, String type) throws IOException {
        post(mapping("t", "", "v=payload()"), "a", payload);
        assertEquals("[{v=" + stored + "}]", fixture.rows("t"));
        assertEquals(type, fixture.columnType("v").name());
    }

    @Test
    void aPayloadPastTheLimitIsRefused() {
        fixture.restart("limit.value", "1000");
        TarnException refusal =
                assertThrows(TarnException.class, () -> post(mapping("t", "", "v=payload()"), "a", "x".repeat(1001)));
        assertEquals(ErrorCode.TOO_LARGE, refusal.code());
    }

    @Test
    void aBarePayloadThatNoColumnTakesGetsAdvice() throws IOException {
        RowMapping mapping = mapping("t", "", "v=[v]");
        for (String payload : List.of("21.5", "ON")) {
            assertRefused(mapping, payload, "payload()");
            assertTrue(publish(mapping, "a", payload).get(0).contains("payload()"));
        }
    }

    @Test
    void aListWithoutReadingsGetsAdvice() {
        String message = "{`ids`:[1],`data`:{`samples`:[{`v`:1}]}}";
        assertRefused(mapping("t", "", "v=[v]"), message, "\"readings\": \"[data][samples]\"");
        assertRefused(mapping("[name]", "", "v=[v]"), message, "\"readings\"");
        assertRefused(mapping("t", "", "v=[temp]"), "{`Temp`:1}", "but has [Temp]");
    }

    @Test
    void aBadMessageIsSavedWithItsTopicAndCanBeReplayed() throws IOException {
        publish(mapping("t", "", "dev=topic(5)", "v=payload()"), "tele/fan", "ON", "tele/pump", "{`a`:1}");
        fixture.policies.put("p", mapping("t", "", "dev=topic(1)", "v=payload()"));
        fixture.put(
                new IngestRequest("", "", false, "0", "p", ZoneOffset.UTC, null),
                IntakeFixture.bytes(fixture.errorFileContents(".json")));
        assertEquals("[{dev=fan, v=ON}, {dev=pump, v={\"a\":1}}]", fixture.rows("t"));
    }

    @Test
    void theSameBytesOnAnotherTopicAreNoResend() throws IOException {
        RowMapping mapping = mapping("t", "", "timestamp=[t]", "dev=topic()");
        String body = "{`t`:`2026-03-01T10:00:00Z`}";
        assertFalse(
                post(mapping, "a", body).duplicate() || post(mapping, "b", body).duplicate());
        assertTrue(post(mapping, "a", body).duplicate());
        publish(mapping, "a", body, "a", body);
        assertEquals(4, fixture.loader.rows("t").size());
    }

    @Test
    void theSameKeyOnAnotherTopicIsAnotherRequest() throws IOException {
        RowMapping mapping = mapping("t", "", "dev=topic()", "v=payload()");
        for (String topic : List.of("a", "b", "a")) {
            fixture.intake.ingestMapped(
                    REQUEST.withIdempotencyKey("1"),
                    mapping,
                    topic,
                    new ByteArrayInputStream(IntakeFixture.bytes("5")));
        }
        assertEquals("[{dev=a, v=5}, {dev=b, v=5}]", fixture.rows("t"));
    }

    @Test
    void rowsOfADynamicTopicHaveTheirOwnTimeOrThatOfArrival() throws IOException {
        publish(DYNAMIC, "a", "{`Timestamp`:1772359200,`value`:`x`}", "a", "ON", "a", "{`timestamp`:null,`value`:`y`}");
        List<Map<String, Object>> rows = fixture.loader.rows("t");
        assertEquals("{timestamp=2026-03-01T10:00:00Z, value=x}", rows.get(0).toString());
        assertEquals("ON", rows.get(1).get("value"));
        assertTrue(rows.get(1).containsKey("timestamp") && rows.get(2).containsKey("timestamp"));
    }

    @Test
    void aDynamicTableOfAnEarlierReleaseKeepsItsTimeColumn() throws IOException {
        fixture.loader.addColumn("t", new Column("value", ColumnType.FLOAT));
        publish(DYNAMIC, "a", "21.5");
        assertEquals("[{value=21.5}]", fixture.rows("t"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            [up][data]          | {up_data_t=1, up_data_in_h=2}
            [up][data][*]       | {t=1, in_h=2}
            [up][data][t]       | {up_data_t=1}
            up.data.in          | {up_data_in_h=2}
            [*][data][in]       | {up_data_in_h=2}
            [rx][0]             | {rx_0_rssi=-90}
            [rx][-1][*]         | {rssi=-80}
            up;[up][data]       | {up_data_t=1, up_data_in_h=2}
            up;[up][data][in][*]| {h=2, up_data_t=1}
            """)
    void pathsUnderAStarAreFlattened(String paths, String row) throws IOException {
        post(
                new RowMapping("m", "plant", "t", "", "", List.of(), List.of(paths.split(";", -1))),
                "a",
                "{`up`:{`data`:{`t`:1,`in`:{`h`:2}}},`rx`:[{`rssi`:-90},{`rssi`:-80}]}");
        assertEquals("[" + row + "]", fixture.rows("t"));
    }

    @Test
    void aStarTakesFromTheMessageWhatTheReadingLacks() throws IOException {
        post(
                new RowMapping("m", "plant", "t", "", "[r]", List.of(), List.of("*", "meta")),
                "a",
                "{`meta`:{`id`:7},`r`:[{`v`:1}]}");
        assertEquals("[{v=1, meta_id=7}]", fixture.rows("t"));
    }

    @Test
    void eachBareReadingIsAPayload() throws IOException {
        post(mapping("t", "[r]", "v=payload()"), "a", "{`r`:[1,2]}");
        assertEquals("[{v=1}, {v=2}]", fixture.rows("t"));
    }

    private void assertRefused(RowMapping mapping, String body, String words) {
        String message = assertThrows(TarnException.class, () -> post(mapping, "a", body))
                .getMessage();
        assertTrue(message.contains(words), message);
    }

    private LoadResult post(RowMapping mapping, String topic, String body) throws IOException {
        return fixture.intake.ingestMapped(
                REQUEST, mapping, topic, new ByteArrayInputStream(IntakeFixture.bytes(body)));
    }

    private List<String> publish(RowMapping mapping, String... topicsAndPayloads) throws IOException {
        List<BrokerMessage> messages = new ArrayList<>();
        for (int at = 0; at < topicsAndPayloads.length; at += 2) {
            messages.add(new BrokerMessage(topicsAndPayloads[at], IntakeFixture.bytes(topicsAndPayloads[at + 1])));
        }
        return fixture.intake.ingestMessages(REQUEST, mapping, messages, new HashSet<>());
    }

    /** Each column is written as {@code name=expression}. */
    private static RowMapping mapping(String table, String readings, String... columns) {
        List<ColumnRule> rules = new ArrayList<>();
        for (String column : columns) {
            String[] parts = column.split("=", 2);
            rules.add(new ColumnRule(
                    parts[0], null, parts[1], false, new RowMapping.Required(), new RowMapping.AsSent(), "", ""));
        }
        return new RowMapping("m", "plant", table, "", readings, rules, List.of());
    }
}
