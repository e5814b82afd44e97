package tarn.query.engine.differential;

import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.spill.SpillSpace;
import tarn.query.engine.testing.InMemoryQueryNetwork;
import tarn.query.engine.testing.InMemoryQueryNetwork.EngineNode;

/**
 * Random nested queries get one database's answers, however the rows are dealt. {@code -Dseed=} and
 * {@code -Dstatements=} vary them.
 */
class DifferentialSqlTest {
    private static final long SEED = Long.getLong("seed", 1);
    private static final int STATEMENTS = Integer.getInteger("statements", 400);
    private static final int BATCH_ROWS = 9;

    @TempDir
    Path home;

    @Test
    void onOneToThreeSitesWithAndWithoutSpilling() throws SQLException {
        List<SampleTable> tables = SampleTable.all(new Random(SEED));
        Map<String, Function<String, JsonNode>> askers = new LinkedHashMap<>();
        for (int sites = 1; sites <= 3; sites++) {
            EngineNode node = dealt(tables, sites);
            node.largeTable = List.of("", "readings", "meter").get(sites - 1);
            // Each node spills in every other turn. The turns are shifted, so each statement is run both ways.
            AtomicInteger turn = new AtomicInteger(sites);
            askers.put(
                    sites + " sites",
                    select -> turn.incrementAndGet() % 2 == 0
                            ? withoutMemory(node, select)
                            : node.records("timezone=utc", select));
        }
        long spilledBefore = SpillSpace.writtenBytes();

        DifferentialRun.assertAgreement(tables, SEED, STATEMENTS, askers);

        assertTrue(SpillSpace.writtenBytes() > spilledBefore);
    }

    /** With no budget, every operator that can spill does. */
    private static JsonNode withoutMemory(EngineNode node, String select) {
        long limit = MemoryBudget.limit();
        // The text of one group has to fit in memory.
        MemoryBudget.setLimit(select.contains("string_agg") && select.contains(" join ") ? limit : 0);
        try {
            return node.records("timezone=utc", select);
        } finally {
            MemoryBudget.setLimit(limit);
        }
    }

    /** A site's scan may end a moment after a query that needed no more of its rows. */
    @AfterEach
    void allMemoryAndSpillSpaceIsGivenBack() {
        Awaitility.await().pollDelay(Duration.ZERO).until(() -> SpillSpace.usedBytes() + MemoryBudget.used() == 0);
    }

    private EngineNode dealt(List<SampleTable> tables, int siteCount) {
        InMemoryQueryNetwork network = new InMemoryQueryNetwork(home);
        List<EngineNode> sites = IntStream.range(0, siteCount)
                .mapToObj(i -> network.add("node" + i, "site" + i))
                .toList();
        Random random = new Random(SEED);
        for (SampleTable table : tables) {
            String columns = table.columns().stream()
                    .map(column -> column.name() + ":" + column.type())
                    .collect(Collectors.joining(" "));
            for (int from = 0, to; from < table.rows().size(); from = to) {
                to = Math.min(table.rows().size(), from + 1 + random.nextInt(BATCH_ROWS));
                String[] rows = table.rows().subList(from, to).stream()
                        .map(row -> row.stream()
                                .map(value -> Objects.toString(value, ""))
                                .collect(Collectors.joining(",")))
                        .toArray(String[]::new);
                sites.get(random.nextInt(siteCount)).data.add(table.name(), columns, rows);
            }
        }
        EngineNode asker = sites.get(0);
        asker.readOnly = false;
        SampleView.ALL.forEach(view -> asker.records("", view.definition()));
        return asker;
    }
}
