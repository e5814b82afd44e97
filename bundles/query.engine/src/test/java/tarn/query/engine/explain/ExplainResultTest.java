package tarn.query.engine.explain;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tarn.query.engine.testing.InMemoryQueryNetwork.EngineNode;
import tarn.query.engine.testing.TwoSitePlant;

class ExplainResultTest {
    private final TwoSitePlant plant;
    private final EngineNode node;

    ExplainResultTest(@TempDir Path home) {
        plant = TwoSitePlant.in(home);
        node = plant.queryNode();
        plant.north().data.add("assets", "dev:TEXT line:TEXT", "a,east", "c,west");
    }

    private JsonNode step(JsonNode steps, String name, String detail) {
        return steps.valueStream()
                .filter(step -> step.get("step").asText().strip().equals(name)
                        && step.get("details").asText().contains(detail))
                .findFirst()
                .orElseThrow(() -> new AssertionError(steps.toPrettyString()));
    }

    @Test
    void explainShowsWhatTheSitesRunAndRunsNothing() {
        JsonNode steps = node.records("", "explain select dev, avg(value) from m where n > 1 group by dev");

        JsonNode scan = step(steps, "Scan", "select dev, avg(value) from m where (n > 1) group by dev");
        assertEquals("north, south", scan.get("runs_on").asText());
        assertEquals(
                "query node",
                step(steps, "Aggregate", "merge avg(value)").get("runs_on").asText());
        assertEquals(0, plant.south().calls.get());
    }

    @Test
    void analyzeShowsThatAJoinWithASmallTableFetchesOnlyGroups() {
        JsonNode steps = node.records(
                "", "explain analyze select line, sum(n) from m left join assets using (dev) group by line");

        JsonNode scan = step(steps, "Scan", "from m group by dev");
        assertEquals(6, scan.get("rows").asInt());
        assertTrue(scan.get("bytes").asLong() > 0 && scan.get("time_ms").asDouble() > 0, scan::toString);
        assertEquals(3, steps.get(0).get("rows").asInt());
        assertEquals(
                "op1", step(steps, "Fragment", "plant.assets").get("runs_on").asText());
    }
}
