package tarn.query.engine.window;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import tarn.api.plan.TopPerGroupNode;

class TopPerGroupOperatorTest {
    @Test
    void keepsTheFirstRowsOfEachGroupWithAndWithoutSpilling() {
        for (int seed = 0; seed < Integer.getInteger("seeds", 300); seed++) {
            boolean large = seed % 100 == 99;
            RandomWindowRows table = new RandomWindowRows(seed, large ? 40_000 : seed % 90);
            table.store(large ? 2_000 : 40);
            TopPerGroupNode node = new TopPerGroupNode(
                    table.scan,
                    table.keys(),
                    table.order(),
                    table.pick(List.of(1, 1, 2, 3, 40)),
                    table.random.nextBoolean());
            Set<List<@Nullable Object>> kept =
                    new HashSet<>(table.run(node, table.pick(List.of(1L << 30, large ? 8L << 20 : 0))));
            assertTrue(new HashSet<>(table.rows).containsAll(kept));

            Comparator<List<@Nullable Object>> order = PlainWindows.order(table.scan, node.order());
            for (List<List<@Nullable Object>> group : table.groups(node.keys(), node.order())) {
                int count = (int) Math.min(node.limit(), group.size());
                while (node.withTies()
                        && count < group.size()
                        && order.compare(group.get(count - 1), group.get(count)) == 0) {
                    count++;
                }
                List<List<@Nullable Object>> found =
                        group.stream().filter(kept::contains).toList();
                assertEquals(count, found.size(), "seed " + seed);
                for (int row = 0; row < count; row++) {
                    assertEquals(0, order.compare(group.get(row), found.get(row)), "seed " + seed);
                }
            }
        }
    }
}
