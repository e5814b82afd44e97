package tarn.ledger.command;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tarn.api.command.Reply;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Policy;
import tarn.kit.json.Json;
import tarn.kit.testing.FakeVariables;
import tarn.ledger.policy.PolicyFields;
import tarn.ledger.policy.PolicyParser;
import tarn.ledger.policy.TablePolicy;

class PolicySearchTest {
    private static final List<Policy> POLICIES = Stream.of(
                    "{'operator':{'id':'1','name':'op2','ip':'127.0.0.1','port':32248,'date':'2026-02','site':'x'}}",
                    "{'operator':{'id':'2','name':'op1','ip':'127.0.0.1','port':9148,'date':'2026-01'}}",
                    "{'cluster':{'id':'3','name':'c'}}",
                    "{'cluster':{'id':'4','name':'d','parent':'3','table':[{'name':'m'},{'name':'n'}]}}")
            .map(text -> PolicyFields.fromJson(Json.tree("A policy", text.replace('\'', '"'))))
            .toList();

    private static String get(String arguments) {
        Reply reply = PolicySearch.run(arguments, new FakeVariables(), POLICIES);
        if (reply instanceof Reply.Table table) {
            return table.titles() + " " + table.rows();
        }
        return reply instanceof Reply.Text text
                ? text.text()
                : Json.toText(((Reply.Json) reply).value()).replace('"', '\'');
    }

    @Test
    void conditionsChoosePolicies() {
        assertEquals("2", get("operator where name=OP1 and port=9148 bring [*][id]"));
        assertEquals("12", get("operator where [name] == op1 or [port] > 32200 bring [operator][id]"));
        assertEquals("1", get("* where [name] contains p2 and (port = 1 or site = \"x\") bring [id]"));
        assertEquals("4", get("(cluster, operator) where table[name]=n bring [*][id]"));
        assertEquals("[{'cluster':{'id':'3','name':'c'}}]", get("cluster where id = 3"));
        assertEquals("[]", get("master bring.count"));
    }

    @Test
    void suffixesShapeTheReply() {
        assertEquals("127.0.0.1:32248,127.0.0.1:9148", get("operator bring.ip_port"));
        assertEquals("op2:32248\nop1:9148", get("operator bring [*][name] : [*][port] separator=\\n"));
        assertEquals("[{'name':'op2','site':'x'},{'name':'op1'}]", get("operator bring.json [*][name] [*][site]"));
        assertEquals("[{'site':'x'},{'site':''}]", get("operator bring.json.null [*][site]"));
        assertEquals(
                "[name, port] [[op1, 9148], [op2, 32248]]", get("operator bring.table.sort(1) [*][name] [*][port]"));
        assertEquals("1", get("operator bring.unique.count [*][ip]"));
        assertEquals("operator,cluster", get("* bring.unique [*] separator=,"));
        assertEquals("[policy, name] [[cluster, c]]", get("* where id = 3 bring.table [] [*][name]"));
        assertEquals("[op2,op1]", get("operator bring.list [*][name]"));
        assertEquals(
                List.of("op1", "op2", "op1", "32248", "9148", "d", "c"),
                Stream.of(
                                "operator bring.first [*][name]",
                                "operator bring.recent [*][name]",
                                "operator bring.last [*][name]",
                                "operator bring.max [*][port]",
                                "operator bring.min [*][port]",
                                "cluster where id=3 bring.children [*][name]",
                                "cluster where id=4 bring.parents [*][name]")
                        .map(PolicySearchTest::get)
                        .toList());
    }

    @Test
    void mistakesAreNamed() {
        assertTrue(assertThrows(TarnException.class, () -> get("operator bring.ipport"))
                .getMessage()
                .contains("'ip_port'?"));
        assertTrue(assertThrows(TarnException.class, () -> get("operator where name"))
                .getMessage()
                .contains("not a condition"));
    }

    @Test
    void aTablePolicyInAnyLogsSpellingSettlesTypes() {
        Policy policy = PolicyParser.parse("""
                {"table": {"dbms": "plant", "name": "m", "create": "CREATE TABLE IF NOT EXISTS m(row_id SERIAL PRIMARY KEY, \
                tsd_name CHAR(3), t timestamp not null default now(), v decimal(8, 2), s varchar default 'a,b', \
                PRIMARY KEY (t)); CREATE INDEX i ON m(t);"}}""", 64);
        assertEquals(
                List.of(ColumnType.TIMESTAMP, ColumnType.FLOAT, ColumnType.TEXT),
                TablePolicy.schema(policy).columns().stream()
                        .skip(Column.SYSTEM.size())
                        .map(Column::type)
                        .toList());
    }

    @Test
    void pythonsWordsAreReadOutsideText() {
        Policy policy = PolicyParser.parse("{\"a\": {\"b\": [True, False, None, Null, \"\\\" True $1\"]}}", 64);
        assertEquals(
                "[true, false, null, null, \" True $1]",
                String.valueOf(policy.fields().get("b")));
    }

    @Test
    void policiesThatWouldLeakOrMisleadAreRefused() {
        for (String policy : List.of(
                "{\"note\": {\"broker\": {\"Password\": \"x\"}}}",
                "{\"config\": {\"script\": [\"connect dbms d where type = psql and password = x\"]}}",
                "{\"note\": {\"db_passwd\": \"x\"}}",
                "{\"a\": {}, \"b\": {}}",
                "{\"operator\": {\"cluster\": \"c\", \"ip\": \"127.0.0.1\"}}",
                "{\"table\": {\"dbms\": \"d\", \"name\": \"t\", \"create\": \"create table t(v flot)\"}}")) {
            assertEquals(
                    ErrorCode.BAD_POLICY,
                    assertThrows(TarnException.class, () -> PolicyParser.parse(policy, 64))
                            .code());
        }
    }
}
