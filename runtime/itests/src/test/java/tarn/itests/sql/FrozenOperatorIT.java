package tarn.itests.sql;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import tarn.itests.harness.NodeExtension;
import tarn.itests.harness.NodeRestClient;
import tarn.itests.harness.RestResponse;
import tarn.itests.harness.TarnNode;

class FrozenOperatorIT {
    @RegisterExtension
    static final NodeExtension NODES = new NodeExtension();

    @Test
    void aFrozenOperatorIsPassedOverOrNamed() {
        TarnNode master = NODES.create("master");
        TarnNode query = NODES.create("query").master(master);
        TarnNode first =
                NODES.create("operator").name("first").cluster("boiler_house").master(master);
        TarnNode second =
                NODES.create("operator").name("second").cluster("boiler_house").master(master);
        NodeExtension.startAll(master, query, first, second);
        first.put("m", List.of(Map.of("n", 1), Map.of("n", 2))).ok();
        Set<String> answering = new HashSet<>();
        NodeRestClient.eventually().until(() -> {
            RestResponse reply = sum(query, "nodes=all");
            if (reply.status() == 200 && reply.json().at("/0/total").asInt() == 3) {
                answering.add(reply.json().at("/0/node_name").asText());
            }
            return answering.size() == 2;
        });
        boolean firstIsMain =
                sum(query, "nodes=main").json().at("/0/node_name").asText().equals("first");

        (firstIsMain ? first : second).freeze();
        assertEquals(
                "[{\"node_name\":\"%s\",\"total\":3}]".formatted(firstIsMain ? "second" : "first"),
                sum(query, "nodes=main").ok().text());

        (firstIsMain ? second : first).freeze();
        sum(query, "timeout=1").refused(503, "boiler_house", first.address(), second.address());
        RestResponse partial =
                query.query("select n from m", "subset", "true", "timeout", "1").ok();
        assertEquals("[] boiler_house", partial.text() + " " + partial.header("Tarn-Missing"));

        first.thaw();
        second.thaw();
        NodeRestClient.eventually().untilAsserted(() -> assertEquals(2, query.count("m")));
    }

    private static RestResponse sum(TarnNode query, String option) {
        return query.sql(
                "plant",
                "format=json:list and stat=false and extend=(+node_name) and " + option,
                "select sum(n) as total from m");
    }
}
