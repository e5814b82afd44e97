package tarn.itests.web;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tarn.itests.harness.Checkout;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.RestResponse;
import tarn.itests.harness.TarnNode;

/** In the JSON of these tests a backquote stands for a double quote. */
class GrafanaIT {
    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    private static final long TEN_O_CLOCK = 1_772_359_200_000L;
    private static final String HOUR = "`range`: {`from`: `2026-03-01T10:00:00.000Z`, `to`: `2026-03-01T11:00:00Z`}";

    private static TarnNode node;

    @BeforeAll
    static void load() {
        node = NODES.create("standalone")
                .name("north")
                .env("TZ", "America/Los_Angeles")
                .start();
        node.put("m", """
                {"timestamp": "2026-03-01T08:00:00Z", "dev": "old", "value": 100, "n": 9}
                {"timestamp": "2026-03-01T10:00:00Z", "dev": "a", "value": 1.5, "n": 1}
                {"timestamp": "2026-03-01T10:03:00Z", "dev": "O'Brien", "value": 2.5, "n": 2}
                {"timestamp": "2026-03-01T10:40:00Z", "dev": "a", "value": null, "n": 3}
                """).ok();
        node.put("m2", "{\"timestamp\": \"2026-03-01T10:01:00Z\", \"value\": 8}")
                .ok();
        node.put("pumps", """
                {"timestamp": "2026-03-01T10:00:00Z", "site": "s", "pump": "P1", "flow": 1, "pressure": 2, "temperature": 3}
                """).ok();
        node.post("blockchain insert where policy = {\"gateway\": {\"name\": \"g1\", \"loc\": \"47.5, -122.25\"}}")
                .ok();
    }

    @Test
    void theConnectionTestGetsOneReply() throws IOException {
        String reply =
                node.raw("GET / HTTP/1.1\r\nHost: localhost\r\nUser-Agent: Grafana/11\r\nConnection: close\r\n\r\n");
        assertTrue(reply.startsWith("HTTP/1.1 200") && reply.endsWith("\r\n\r\nOK"), reply);
    }

    @Test
    void seriesHaveWholeSecondTimesAndNullsAsJson() {
        assertJson(
                "[{`target`: `m<avg>`, `datapoints`: [[2.0, 1772359380000], [null, 1772361600000]]},"
                        + " {`target`: `m<min>`, `datapoints`: [[1.5, 1772359380000], [null, 1772361600000]]},"
                        + " {`target`: `m<max>`, `datapoints`: [[2.5, 1772359380000], [null, 1772361600000]]}]",
                query("{}", ""));
    }

    @Test
    void aMetricMayNameSeveralTablesAndAFieldSeveralValues() {
        String target = "{`target`: `(plant\\\\.m|plant\\\\.m2)`, `editorMode`: `builder`, `payload`: {`functions`:"
                + " [`(sum|count)`], `where`: `value = (1\\\\.5|8)`}}";
        assertEquals(
                "m<sum> 1.5@0; m<count> 1@0; m2<sum> 8@1; m2<count> 1@1",
                series(call("/query", "{" + HOUR + ", `targets`: [" + target + "]}")));
        assertJson(
                "[{`__text`: `2`, `__value`: `2`}, {`__text`: `9`, `__value`: `9`}]",
                call("/variable", "{`payload`: {`target`: `select n from m where dev = '(old|O'Brien)' order by n`}}"));
    }

    @Test
    void anErrorHasTheFieldThatGrafanaShows() {
        assertTrue(query("{`value_column`: `nosuch`}", "")
                .json()
                .path("message")
                .asText()
                .contains("nosuch"));
    }

    @Test
    void aTableHasTypedColumns() {
        assertJson(
                "[{`type`: `table`, `columns`: [{`text`: `timestamp`, `type`: `time`}, {`text`: `max_val`, `type`:"
                        + " `number`}], `rows`: [[1772359380000, 2.5], [1772361600000, null]]}]",
                query("{`functions`: [`MAX`], `grafana`: {`format_as`: `table`}}", ""));
    }

    /** A series is shown as its name and its values, each at its minutes past ten. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            `value_column`: `n`                                             | m<sum> 3@3 3@40
            `value_column`: [`n`, `value`], `limit`: 1                      | m.n<sum> 3@3; m.value<sum> 4.0@3
            `value_column`: `n`, `group_by`: [`dev`], `where`: `n != 2`     | m<sum> a 1@0 3@40
            `value_column`: `n`, `where`: `n = 1 or n = 9`                  | m<sum> 1@0
            `value_column`: `n`, `where`: `dev = '$device'`                 | m<sum> 2@3
            `value_column`: `n`, `grafana`: {`data_points`: 60}             | m<sum> 1@0 2@3 3@40
            `value_column`: `n`, `grafana`: {`data_points`: `fixed`}        | m<sum> 3@3 3@40
            `value_column`: `n`, `interval`: `1 hour`                       | m<sum> 6@40
            `value_column`: `n`, `interval`: `dashboard`                    | m<sum> 1@0 2@3 3@40
            `value_column`: `n`, `interval`: `1 day`, `time_range`: false   | m<sum> 15@40
            `value_column`: `n`, `interval`: `1 day`, `time_range`: false, `timezone`: `America/Anchorage` | m<sum> 9@-120 6@40
            `value_column`: `n`, `time_column`: `insert_timestamp`          | m<sum>
            `value_column`: `n`, `type`: `period`                           | m<sum> 6@40
            `value_column`: `n`, `type`: `period`, `interval`: `5 minutes`  | m<sum> 3@40
            `value_column`: `n`, `type`: `period`, `where`: `dev = 'old'`   | m<sum> 9@-120
            `value_column`: `n`, `type`: `period`, `time_range`: false      | m<sum> 15@40
            `include`: [`m2`], `type`: `period`                             | m<sum> 12.0@40
            `extend`: [`+node_name`], `type`: `period`                      | m<sum> north 4.0@40
            `table`: `m2`, `dbms`: `plant`, `instructions`: `nodes = all`   | m2<sum> 8@1
            """)
    void payloadKeysShapeTheSeries(String keys, String expected) {
        assertEquals(expected, series(query("{`functions`: [`sum`], " + keys + "}", "")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            `sql`: `select n from m order by n desc;`                                         | [[3],[2],[1]]
            `sql`: `select n from plant.m where n = 9 or n = 1 limit 5`                       | [[1]]
            `sql`: `select n from m order by n limit 3`, `limit`: 1                           | [[1]]
            `sql`: `select count(*) from m`, `time_range`: false                              | [[4]]
            `sql`: `select ' from x where ' as t, n from m -- all\\n limit 1`, `where`: `n = 2` | [[" from x where ",2]]
            `sql`: `select increments(), count(*) from m`                                     | [[2],[1]]
            `sql`: `select value from m`, `table`: `m2`                                       | [[8]]
            `sql`: `select count(*) from almgm.tsd_info`, `time_range`: false                 | [[3]]
            `sql`: `select a.n, b.n as o from m a join m b on a.n < b.n order by 1, 2`        | [[1,2],[1,3],[2,3]]
            `sql`: `select a.n, b.n as o from m a left join m b on b.n > a.n + 1 order by 1`  | [[1,3],[2,null],[3,null]]
            `sql`: `select count(*) from m a full join m b using (n)`, `where`: `n > 1`       | [[2]]
            `sql`: `select n, m2.value from m asof join m2 on m.timestamp >= m2.timestamp order by n` | [[2,8],[3,8]]
            `sql`: `with m2 as (select * from m) select sum(n) from m2`                       | [[6]]
            `sql`: `select n from m where n = (select max(n) from plant.m)`                   | [[3]]
            `sql`: `select n from m where n < 2 union select max(n) from m order by 1`        | [[1],[3]]
            `sql`: `select sum(n) over (order by timestamp) as s from m order by 1`           | [[1],[3],[6]]
            `sql`: `select increments(), count(*) from m cross join m2`                       | [[2],[1]]
            `sql`: `select count(*) from m2, m`, `table`: `m`, `type`: `period`, `interval`: `5 minutes`, `format_as`: `table` | [[1]]
            `sql`: `select locf(sum(n)) as s from m group by time_bucket_gapfill('20 minutes', timestamp)` | [[3],[3],[3],[3]]
            `sql`: `select max(n) from m cross join m2 group by time_bucket_gapfill('30 minutes', m.timestamp)` | [[2],[3],[null]]
            `type`: `info`, `details`: `blockchain get gateway bring.json [*][name]`          | [["g1"]]
            `details`: `get virtual tables where table = m2`                                  | [["plant","m2","north"]]
            `details`: `get virtual tables where table = m2 and format = json`                | [["plant","m2","north"]]
            `type`: `map`, `member`: [`gateway`], `metric`: [7], `attribute`: [`name`]        | [[47.5,-122.25,7,"g1","gateway"]]
            """)
    void statementsAndCommandsGiveTables(String keys, String rows) {
        assertEquals(rows, query("{" + keys + "}", "").ok().json().at("/0/rows").toString());
    }

    @Test
    void aStatementGivesASeriesForEachTextValue() {
        String payload =
                "{`sql`: `select timestamp, dev, n from m order by n`, `grafana`: {`format_as`: `timeseries`}}";
        assertEquals("n a 1@0 3@40; n O'Brien 2@3", series(query(payload, "")));
    }

    @Test
    void serversChooseWhoIsAsked() {
        String payload = "{`sql`: `select count(*) from m`, `servers`: [`%s`]}";
        assertEquals(
                3,
                query(payload.formatted(node.address()), "")
                        .ok()
                        .json()
                        .at("/0/rows/0/0")
                        .asInt());
        query(payload.formatted("127.0.0.1:" + (node.port() + 9)), "").refused(503);
    }

    @Test
    void adHocFiltersStayValues() {
        String payload = "{`value_column`: `n`, `functions`: [`sum`]}";
        String filter = ", `adhocFilters`: [{`key`: `%s`, `operator`: `%s`, `value`: `%s`}]";
        assertEquals("m<sum> 2@3", series(query(payload, filter.formatted("dev", "=", "O'Brien"))));
        assertEquals("m<sum>", series(query(payload, filter.formatted("dev", "=", "x' or 'a' = 'a"))));
        assertEquals("m<sum> 3@40", series(query(payload, filter.formatted("n", ">", "2"))));
        assertEquals("m<sum> 3@3 3@40", series(query(payload, filter.formatted("pump", "=", "P1"))));
        String oneOf = ", `filters`: [{`key`: `n`, `operator`: `=|`, `values`: [`1`, `3`]}]";
        assertEquals("m<sum> 1@0 3@40", series(query(payload, oneOf)));
        query(payload, filter.formatted("dev", "=~", "a.*")).refused(400, "=~");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            `value_colum`: `n`                                 | value_column
            `value_column`: `valu`                             | 'value'
            `sql`: `select n from m`, `functions`: [`min`]     | functions
            `functions`: [`median`]                            | stddev
            `type`: `aggregations`                             | set aggregations
            `table`: `nothing`                                 | nothing
            `interval`: `often`                                | 5 minutes
            `instructions`: `fast = true`                      | fast
            `sql`: `select n from m; select n from m`          | statement
            `details`: `drop table m where dbms = plant`       | changes something
            """)
    void whatCannotBeHonouredIsRefused(String keys, String word) {
        query("{" + keys + "}", "").refused(400, word);
    }

    @Test
    void menusListTablesColumnsAndValues() {
        assertJson("[`plant.m`, `plant.m2`, `plant.pumps`]", call("/metrics", "{}"));
        assertJson("[`plant.m`, `plant.m2`, `plant.pumps`]", call("/search", ""));
        assertJson("[`plant.pumps`]", call("/search", "{`target`: `Pum`}"));
        for (JsonNode field :
                call("/metrics", "{`metric`: `plant.m`}").ok().json().at("/0/payloads")) {
            String asked = "{`metric`: `plant.m`, `payload`: {}, `name`: " + field.get("name") + "}";
            assertTrue(field.get("type").asText().equals("input")
                    || call("/metric-payload-options", asked).ok().json().has(0));
        }
        assertJson(
                "[{`label`: `value`, `value`: `value`}, {`label`: `n`, `value`: `n`}]",
                call("/metric-payload-options", "{`metric`: `plant.m`, `name`: `value_column`}"));
        assertJson(
                "[{`__text`: `a`, `__value`: `1`}]",
                call("/variable", "{`payload`: {`target`: `select n, dev from m where n = 1`}}"));
        assertJson("[{`text`: `O'Brien`}, {`text`: `a`}, {`text`: `old`}]", call("/tag-values", "{`key`: `dev`}"));
        assertEquals(
                json("{`text`: `dev`, `type`: `string`}"),
                call("/tag-keys", "{}").ok().json().get(0));
    }

    @Test
    void everyPanelOfTheExampleDashboardShowsSomething() throws IOException {
        JsonNode dashboard = RestResponse.JSON.readTree(
                Checkout.ROOT.resolve("config/grafana-dashboard.json").toFile());
        String variable = "{`payload`: {`target`: " + dashboard.at("/templating/list/1/query/query") + "}}";
        assertJson("[{`__text`: `P1`, `__value`: `P1`}]", call("/variable", variable));
        for (JsonNode targets : dashboard.findValues("targets")) {
            String request = "{" + HOUR + ", `scopedVars`: {`pump`: {`value`: `P1`}}, `targets`: " + targets + "}";
            JsonNode frame = call("/query", request).ok().json().get(0);
            assertFalse(frame.path(frame.has("rows") ? "rows" : "datapoints").isEmpty(), targets.toString());
        }
    }

    private static RestResponse query(String payload, String more) {
        return call(
                "/query",
                "{" + HOUR
                        + ", `maxDataPoints`: 2, `intervalMs`: 60000, `scopedVars`: {`device`: {`value`: `O'Brien`}},"
                        + " `targets`: [{`target`: `plant.m`, `refId`: `A`, `payload`: " + payload + "}]" + more + "}");
    }

    private static RestResponse call(String path, String body) {
        return node.request("POST", path, body.replace('`', '"'), "User-Agent", "Grafana/11");
    }

    private static String series(RestResponse reply) {
        List<String> all = reply.ok()
                .json()
                .valueStream()
                .map(one -> one.get("datapoints")
                        .valueStream()
                        .map(point -> " " + point.get(0) + "@" + (point.get(1).asLong() - TEN_O_CLOCK) / 60_000)
                        .reduce(one.get("target").asText(), String::concat))
                .toList();
        return String.join("; ", all);
    }

    private static void assertJson(String expected, RestResponse reply) {
        assertEquals(json(expected), reply.ok().json());
    }

    private static JsonNode json(String text) {
        try {
            return RestResponse.JSON.readTree(text.replace('`', '"'));
        } catch (IOException e) {
            throw new AssertionError(text, e);
        }
    }
}
