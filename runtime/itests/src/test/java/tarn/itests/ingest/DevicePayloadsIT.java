package tarn.itests.ingest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.itests.harness.NodeRestClient.eventually;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.eclipse.paho.client.mqttv3.MqttException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tarn.itests.harness.MosquittoBroker;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.RestResponse;
import tarn.itests.harness.TarnNode;

/** Payloads written after those of common devices and gateways. JSON is written with ` for ". */
@SuppressWarnings("NullAway.Init")
class DevicePayloadsIT {
    private static final String TEN = "2026-03-01 10:00:00.000000";

    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    private static TarnNode node;
    private static MosquittoBroker broker;

    @BeforeAll
    static void start() throws IOException, MqttException {
        node = NODES.create("standalone").env("TZ", "UTC").start();
        broker = new MosquittoBroker();
    }

    @AfterAll
    static void stop() throws MqttException {
        broker.close();
    }

    @Test
    void tasmotaSendsNestedSensorsAndBareStates() {
        insertPolicy("{`id`:`tasmota`,`table`:`topic(2)`,`schema`:{`device`:{`bring`:`topic(1)`},`*`:{}}}");
        subscribe("name=tele/+/SENSOR and dbms=plant and policy=tasmota");
        subscribe("name=stat/# and dbms=plant and dynamic=true");
        String sensor = """
                {`Time`:`2026-03-01T10:0%d:00`,`DS18B20`:{`Id`:`%s`,`Temperature`:%s},
                 `ENERGY`:{`TotalStartTime`:`2025-01-01T00:00:00`,`Power`:%s},`TempUnit`:`C`}""";
        publish("tele/fan/SENSOR", sensor.formatted(5, "0316A279", "21.5", "23"));
        publish("tele/pump/SENSOR", sensor.formatted(0, "000003E2", "nan", "[23,67]"));
        Stream.of("ON", "OFF", "ON").forEach(state -> publish("stat/fan/POWER", state));
        assertRows(
                "[[pump, 000003E2, null, nan, [23,67]], [fan, 0316A279, 21.5, null, null]]",
                "select device, ds18b20_id, ds18b20_temperature, ds18b20_temperature_text, energy_power_text"
                        + " from sensor order by time");
        assertRows("[[fan]]", "select last(device) from sensor");
        assertRows("[[3, ON]]", "select count(timestamp), last(value) from stat_fan_power");
    }

    @Test
    void homeAssistantSendsNumbersAndWordsAsOneState() {
        subscribe("name=ha/sensor/+/state and dbms=plant and table=states and column.entity.str=topic(2)"
                + " and column.state.float=payload()");
        Stream.of("unknown", "9.5", "100.0", "unavailable").forEach(state -> publish("ha/sensor/hall/state", state));
        assertRows("[[4, 100.0, 2]]", "select count(entity), max(state), count(state_text) from states");

        String event = """
                {`entity_id`:`sensor.hall`,`state`:`%s`,`last_changed`:`2026-03-01T10:00:00.123456+00:00`,
                 `attributes`:{`unit_of_measurement`:`°C`,`options`:[`a`,`b`]},`context`:{`parent_id`:null}}""";
        Stream.of("9.5", "unavailable", "21.5", "9.5")
                .forEach(state ->
                        node.put("events", json(event.formatted(state))).ok());
        assertRows("[[4, 40.5]]", "select count(*), sum(state) from events");
    }

    @Test
    void zigbee2MqttNamesDevicesInTheTopicAndOneFailedTableBlocksNoOther() {
        insertPolicy(
                "{`id`:`z2m`,`dbms`:`topic(1)`,`table`:`zigbee`,`schema`:{`device`:{`bring`:`topic(-1)`},`*`:{}}}");
        subscribe("name=zigbee2mqtt/# and policy=z2m");
        publish("zigbee2mqtt/plant/Front door", "{`contact`:true,`battery`:100,`action`:``,`update`:{`state`:`idle`}}");
        publish("zigbee2mqtt/almgm/bridge", "{`state`:`online`}");
        publish("zigbee2mqtt/plant/0x00158d0001e2", "{`contact`:null,`battery`:97.5,`action`:`single`}");
        assertRows(
                "[[Front door, true, 100.0], [0x00158d0001e2, null, 97.5]]",
                "select device, contact, battery from zigbee order by battery desc");
    }

    @Test
    void telegrafPublishesLineProtocol() {
        subscribe("name=telegraf/# and dbms=plant and format=line and precision=s");
        publish("telegraf/gw/cpu", "cpu,host=gw usage_idle=97.5 1772359200\nmem,host=gw used=12i 1772359200\n");
        publish("telegraf/gw/cpu", "cpu,host=gw broken\ncpu,host=gw usage_idle=96 1772359210\n");
        assertRows("[[" + TEN + ", 193.5]]", "select min(timestamp), sum(usage_idle) from cpu");
        assertRows("[[gw, 12]]", "select host, used from mem");

        declare("name=points and dbms=plant and table=points and format=line and column.kind.str=measurement()"
                + " and column.timestamp.timestamp=\"bring [timestamp]\" and column.v.float=\"bring [used]\"");
        post("points", "disk used=3i 1772359200000000000").ok();
        assertRows("[[disk, " + TEN + ", 3.0]]", "select kind, timestamp, v from points");
    }

    @Test
    void rtl433MixesTheTypesOfIdsAndChannels() {
        String reading = "{`time`:`2026-03-01 10:0%d:00`,`model`:`m`,`id`:%s,`channel`:%s,`temperature_C`:%s}";
        node.put("rtl", json(reading.formatted(1, "163", "1", "21.500"))).ok();
        node.put("rtl", json(reading.formatted(0, "`0db71c`", "`A`", "-3"))).ok();
        assertRows(
                "[[null, 0db71c, A, -3.0], [163, null, null, 21.5]]",
                "select id, id_text, channel_text, temperature_c from rtl order by time");
    }

    @Test
    void aSmartMeterNeedsItsTimeFormatAndIsStoredOnce() {
        String policy = """
                {`id`:`p1`,`dbms`:`plant`,`table`:`meter`,`time_format`:`%y%m%d%H%M%S`,`timezone`:`Europe/Amsterdam`,
                 `schema`:{`timestamp`:{`bring`:`[0-0:1.0.0]`},`kwh`:{`type`:`float`,`bring`:`[1-0:1.8.1]`},`*`:{`bring`:[`Q+`,`Q-`]}}}""";
        offerPolicy(policy.replace("Amsterdam", "Amstredam")).refused(400, "Amstredam");
        insertPolicy(policy);
        declare("name=p1 and policy=p1");
        String telegram = "{`0-0:1.0.0`:`260301110000`,`1-0:1.8.1`:`001234.567`,`Q+`:0.25,`Q-`:0.75}";
        assertEquals("", post("p1", telegram).ok().text());
        assertTrue(post("p1", telegram).ok().json().path("duplicate").asBoolean());
        assertRows("[[" + TEN + ", 1234.567, 0.25, 0.75]]", "select timestamp, kwh, q_plus, q_minus from meter");

        declare("name=pulses/+ and dbms=plant and table=pulses and column.at.str=topic(1) and column.n.int=payload()");
        Stream.of("a", "a", "b")
                .forEach(key -> node.request("POST", "/?command=data&topic=pulses/hall", "1", "Idempotency-Key", key)
                        .ok());
        assertRows("[[hall, 2]]", "select at, sum(n) from pulses group by at");
    }

    @Test
    void aLoggersCsvIsReadByItsPolicy() {
        String policy = """
                {`id`:`logger`,`dbms`:`plant`,`table`:`oil`,`separator`:`;`,`decimal`:`,`,`encoding`:`latin1`,
                 `time_format`:`day_first`,`schema`:{`timestamp`:{`bring`:`Zeit`},`t`:{`type`:`float`,`bring`:`Öl`}}}""";
        offerPolicy(policy.replace("`;`", "`;;`")).refused(400, "separator");
        offerPolicy(policy.replace("latin1", "latin99")).refused(400, "latin99");
        insertPolicy(policy);
        declare("name=logger and policy=logger");
        byte[] csv = "Zeit;Öl\n01.03.2026 10:00;21,5\n01.03.2026 10:05;Störung\nnever;1\n".getBytes(ISO_8859_1);
        RestResponse reply = node.postBody("data", csv, "topic", "logger", "Content-Type", "text/csv");
        assertEquals(1, reply.ok().json().path("rejected").asInt());
        assertRows("[[" + TEN + ", 21.5, Störung]]", "select min(timestamp), max(t), max(t_text) from oil");
    }

    @Test
    void aLoRaWanUplinkIsReplayedWithItsTopicOnceThePolicyIsCorrected() throws IOException {
        String policy = """
                {`id`:`ttn`,`dbms`:`plant`,`table`:`uplinks`,`schema`:{`timestamp`:{`bring`:`%s`},
                 `device`:{`bring`:`topic(3)`},`rssi`:{`bring`:`[uplink_message][rx_metadata][0][rssi]`},
                 `*`:{`bring`:[`[uplink_message][decoded_payload][*]`]}}}""";
        insertPolicy(policy.formatted("time"));
        declare("name=v3/+/devices/+/up and policy=ttn");
        post("v3/farm/devices/probe-1/up", """
                {`end_device_ids`:{`dev_eui`:`70B3D57ED0001E20`},`received_at`:`2026-03-01T10:00:00.000000789Z`,
                 `uplink_message`:{`frm_payload`:`AQID`,`decoded_payload`:{`PM₂₅`:7,`PM₁₀`:12},
                  `rx_metadata`:[{`rssi`:-97,`snr`:8.25}]}}""").refused(400, "readings");
        node.postBody("blockchain update where id=ttn and policy=!p", asBody(policy.formatted("received_at")))
                .ok();
        try (Stream<Path> files = Files.list(node.directory("err_dir"))) {
            Path saved = files.filter(file -> file.toString().matches(".*\\.ttn\\..*json"))
                    .findFirst()
                    .orElseThrow();
            Files.move(saved, node.directory("watch_dir").resolve(saved.getFileName()));
        }
        assertRows("[[" + TEN + ", probe-1, -97, 7, 12]]", "select timestamp, device, rssi, pm25, pm10 from uplinks");
    }

    @Test
    void whenOneTableOfAPostFailsTheOthersLoad() {
        declare("name=mixed and dbms=\"bring [db]\" and table=mixed and column.v.int=\"bring [v]\"");
        RestResponse reply = post("mixed", "[{`db`:`almgm`,`v`:1},{`db`:`plant`,`v`:2}]");
        assertEquals(1, reply.ok().json().path("rejected").asInt());
        assertRows("[[2]]", "select v from mixed");
    }

    private static void assertRows(String expected, String select) {
        eventually()
                .untilAsserted(() -> assertEquals(
                        expected,
                        node.rows(select).stream()
                                .map(row ->
                                        row.stream().map(cell -> cell.asText()).toList())
                                .toList()
                                .toString()));
    }

    private static void insertPolicy(String fields) {
        offerPolicy(fields).ok();
    }

    private static RestResponse offerPolicy(String fields) {
        return node.postBody("blockchain insert where policy=!p", asBody(fields));
    }

    private static String asBody(String fields) {
        return json("<p={`mapping`:" + fields + "}>");
    }

    private static void declare(String topic) {
        node.post("run msg client where broker=rest and topic=(" + topic + ")").ok();
    }

    private static void subscribe(String topic) {
        node.post("run msg client where broker=127.0.0.1 and port=" + broker.port() + " and topic=(" + topic + ")")
                .ok();
    }

    private static RestResponse post(String topic, String body) {
        return node.postBody("data", json(body), "topic", topic);
    }

    private static void publish(String topic, String payload) {
        broker.publish(topic, json(payload));
    }

    private static String json(String text) {
        return text.replace('`', '"');
    }
}
