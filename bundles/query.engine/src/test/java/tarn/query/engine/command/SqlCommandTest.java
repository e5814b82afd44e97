package tarn.query.engine.command;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertIterableEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.command.Caller;
import tarn.api.command.Cancellation;
import tarn.api.command.Request;
import tarn.api.command.Right;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.kit.json.Json;
import tarn.query.engine.testing.InMemoryQueryNetwork.EngineNode;
import tarn.query.engine.testing.TwoSitePlant;

class SqlCommandTest {
    private static final String TWO_ROWS = " select dev, n from m where n in (5, 255) order by n";

    private final TwoSitePlant plant;
    private final EngineNode node;

    SqlCommandTest(@TempDir Path home) {
        plant = TwoSitePlant.in(home);
        node = plant.queryNode();
    }

    private String text(String line) {
        return node.run(line).text().replaceAll("\\d\\d:\\d\\d:\\d\\d", "T");
    }

    @Test
    void eachFormatHasItsShape() {
        String rows = "{\"dev\":\"a\",\"n\":5},\n{\"dev\":\"c\",\"n\":255}";
        String statistics = "\"Statistics\":[{\"Count\": 2,\"Time\":\"T\",\"Nodes\": 2}]}";
        assertEquals("{\"Query\":[" + rows + "],\n" + statistics, text("sql plant" + TWO_ROWS));
        assertEquals("[" + rows + "]\n{" + statistics, text("sql plant format = json:list" + TWO_ROWS));
        assertEquals(rows.replace(",\n", "\n"), text("sql plant format=json:output and stat=false" + TWO_ROWS + ";"));
        assertEquals(
                "\ndev n\n--- --- \na     5 \nc   255 \n", text("sql plant format=table and stat=false" + TWO_ROWS));
    }

    @Test
    void streamedTableRowsLookLikeTheBufferedOnes() {
        String[] pair = {"10:00,é,-2.5,7,true", ",,,,"};
        String[] rows = new String[8_000];
        Arrays.setAll(rows, row -> pair[row % 2]);
        plant.north().data.add("long", "timestamp:TIMESTAMP device:TEXT reading:FLOAT number:INT running:BOOL", rows);
        List<String> lines = node.run("sql plant format=table and stat=false select * from long")
                .text()
                .lines()
                .skip(3)
                .toList();
        assertEquals(rows.length, lines.size());
        assertEquals(lines.subList(0, 2), lines.stream().distinct().toList());
    }

    /** The long texts fill the second thread's buffer before its slice is printed. */
    @Test
    void aLargeResultThatTwoThreadsPrintKeepsEveryRowInItsPlace() {
        String[] rows = new String[30_000];
        Arrays.setAll(rows, row -> row + "," + "é".repeat(row < 20_000 ? row % 3 + 1 : 150));
        plant.north().data.add("long", "n:INT s:TEXT", rows);
        List<String> expected = Arrays.stream(rows)
                .map(row -> "{\"n\":" + row.replace(",", ",\"s\":\"") + "\"}")
                .toList();
        String printed = node.run("sql plant format=json:output and stat=false select n, s from long")
                .text();
        assertIterableEquals(expected, printed.lines().toList());
    }

    @Test
    void noRowsIsStillJson() {
        assertEquals(
                "{\"Query\":[],\"reply\":\"Empty data set\"}",
                text("sql plant stat=false \"select n from m limit 0\";"));
        assertEquals("[]", text("sql plant format=json:list and stat=false select n from m limit 0"));
    }

    @Test
    void valuesArePrintedExactly() {
        plant.north().data.add("v", "s:TEXT b:BOOL f:FLOAT i:INT", "back\\slash \"é\"\n温,true,1e-7,9007199254740993");
        assertEquals(
                Map.of("s", "back\\slash \"é\"\n温", "b", true, "f", 1e-7, "i", 9007199254740993L),
                Json.toMap(node.records("", "select * from v where s like 'back\\s%'")
                        .get(0)));
    }

    @Test
    void extendedColumnsComeFirstAndGroup() {
        plant.south().data.add("m2", "n:INT", "1");
        plant.south().variables.set("line", "7");
        assertEquals(
                "op1,1,m,null,6;op2,2,m,7,4;op2,2,m2,7,1",
                node.rows(
                        "include=(plant.m2) and extend=(+node_name as site, @port.int, @table_name, +line)",
                        "select count(*) from m"));
        assertEquals("127.0.0.1,plant,255", node.rows("extend=(@ip, @dbms_name)", "select n from m where n = 255"));
        assertEquals("op2,4;op1,6", node.rows("extend=(+node_name as n)", "select count(*) from m order by n desc"));
        assertEquals(
                "op2,4", node.rows("extend=+node_name", "select node_name, count(*) from m where node_name > 'op1'"));
        node.assertRefused("extend=(@prot)", "select n from m", "@port");
        node.assertRefused("include=nowhere", "select n from m", "nowhere");
    }

    @Test
    void aKeptResultReplacesItsTableUntilItIsDropped() {
        String kept =
                "sql system_query format=json:output and stat=false select sum(c), max(\"max(n)\") as top from kept";
        node.rows("drop=false and table=kept", "select 1 as c from m");
        String reply =
                text("sql plant dest=dbms and table=kept select dev, count(*) as c, max(n)::str from m group by dev");
        assertTrue(reply.contains("system_query.kept"), reply);
        assertEquals("{\"sum(c)\":10,\"top\":\"1234567\"}", text(kept));
        node.assertRefused("drop=false and table=kept", "select dev::int from m", "not a number");
        assertEquals("{\"sum(c)\":10,\"top\":\"1234567\"}", text(kept));
        node.rows("table=kept", "select n from m");
        assertThrows(TarnException.class, () -> text(kept));
    }

    @Test
    void aResultCanGoToAFile() throws IOException {
        JsonNode reply = Json.tree(
                "the reply",
                node.run("sql plant dest=file and format=json:output and stat=false select max(n) from m")
                        .text());
        assertEquals(
                "{\"max(n)\":1234567}",
                Files.readString(Path.of(reply.at("/Statistics/0/File").asText())));
    }

    @ParameterizedTest
    @ValueSource(strings = {"drop=false", "table=kept", "dest=dbms", "dest=file", "dest=stdout"})
    void aReaderMayNotWriteOnTheNode(String option) {
        TarnException refusal = assertThrows(
                TarnException.class,
                () -> node.run(
                        "sql plant " + option + TWO_ROWS,
                        new Caller("guest", Right.READER),
                        Map.of("destination", "network"),
                        new Cancellation()));
        assertEquals(ErrorCode.FORBIDDEN, refusal.code());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "fromat=json",
                "nodes=some",
                "max_time=soon",
                "max_time=0",
                "committed=perhaps",
                "timezone=Mars/Base",
                "file=x",
                "dest=dbms and drop=true"
            })
    void aBadOptionIsRefused(String option) {
        assertEquals(
                ErrorCode.BAD_OPTION,
                node.assertRefused(option, "select n from m").code());
    }

    @Test
    void theReportsShowWhatAQueryDid() {
        node.rows("select avg(n) from m where period(hour, 1, now(), timestamp)");
        JsonNode status =
                Json.tree("status", text("query status where format=json")).get(0);
        assertEquals(
                "completed,1,2", status.get("Status").asText() + "," + status.get("Rows") + "," + status.get("Nodes"));
        JsonNode steps =
                Json.tree("explain", text("query explain plant format=json \"select avg(n) from m where n > 1\""));
        assertEquals(
                "select avg(n) from m where (n > 1)", steps.at("/1/Details").asText());
        assertEquals(2, steps.at("/2/Chunks Scanned").asInt());
        assertEquals(
                Set.of("op1", "op2"),
                Set.copyOf(Json.tree("nodes", text("query destination 1 where format=json"))
                        .findValuesAsText("Node")));
    }

    @Test
    void otherBundlesGetNamedBlocks() {
        List<Block> blocks = new ArrayList<>();
        Request request = Request.of("", Caller.OWNER, (type, headers) -> OutputStream.nullOutputStream());
        Schema schema = node.engine
                .select(
                        "plant",
                        "select min(timestamp) as t, max(value)::int as top from m",
                        null,
                        Map.of("timezone", "utc"),
                        "network",
                        request,
                        blocks::add)
                .schema();
        assertEquals(
                List.of(new Column("t", ColumnType.TIMESTAMP), new Column("top", ColumnType.INT)), schema.columns());
        assertEquals(schema, blocks.get(0).schema());
        assertEquals(1234567L, blocks.get(0).vectors().get(1).get(0));
    }
}
