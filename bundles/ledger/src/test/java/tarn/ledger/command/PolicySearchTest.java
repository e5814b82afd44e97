package tarn.ledger.command;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tarn.api.command.Reply;
import tarn.api.error.TarnException;
import tarn.api.ledger.Policy;
import tarn.kit.json.Json;
import tarn.kit.testing.FakeVariables;
import tarn.ledger.policy.PolicyFields;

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
    void syntaxErrorsNameTheMistake() {
        assertTrue(assertThrows(TarnException.class, () -> get("operator bring.ipport"))
                .getMessage()
                .contains("'ip_port'?"));
        assertTrue(assertThrows(TarnException.class, () -> get("operator where name"))
                .getMessage()
                .contains("not a condition"));
    }
}
