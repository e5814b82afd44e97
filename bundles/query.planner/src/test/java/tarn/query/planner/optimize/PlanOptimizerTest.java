package tarn.query.planner.optimize;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tarn.api.plan.JoinNode;
import tarn.api.plan.PlanNode;
import tarn.api.query.Expr;
import tarn.columns.explain.PlanFormatter;
import tarn.query.planner.FakePlanningContext;

class PlanOptimizerTest {
    @Test
    void aStatementOfOneTableAsksForNoEstimate() {
        FakePlanningContext context = new FakePlanningContext();
        context.rowCounts = table -> fail("It asked for the size of " + table);
        context.plan("select dev, rank() over (order by avg(value)) from r where n > 0 group by dev limit 5");
        context.plan("select value from r where timestamp = (select max(timestamp) from r)");
    }

    @Test
    void sixtyTablesInAnyOrderAreJoinedWithoutACrossProduct() {
        List<String> tables = numbered(60, "t%2$d");
        Collections.shuffle(tables, new Random(1));
        String chain = String.join(" and ", numbered(60, "t%d.n = t%d.n"));
        List<JoinNode> joins = PlanFormatter.steps(
                        PlantPlans.plan("select t0.value from t0, " + String.join(", ", tables) + " where " + chain))
                .stream()
                .map(PlanFormatter.PlanStep::node)
                .filter(JoinNode.class::isInstance)
                .map(JoinNode.class::cast)
                .toList();
        assertEquals(60, joins.size());
        assertTrue(joins.stream().allMatch(join -> join.keys().size() == 1));
    }

    @Test
    void projectionsThatEachReadTheLastTwiceDoNotDoubleInSize() {
        String steps = String.join(", ", numbered(50, "c%2$d as (select v + v as v from c%1$d where v > 0)"));
        PlanNode plan = PlantPlans.plan("with c0 as (select value as v from r), " + steps + " select v from c50");
        int parts = PlanFormatter.steps(plan).stream()
                .flatMap(step -> step.node().expressions().stream())
                .mapToInt(PlanOptimizerTest::parts)
                .sum();
        assertTrue(parts < 20_000, parts + " parts");
    }

    /** A format filled with 0 and 1, then 1 and 2, and so on. */
    private static List<String> numbered(int count, String format) {
        return IntStream.range(0, count)
                .mapToObj(i -> format.formatted(i, i + 1))
                .collect(Collectors.toList());
    }

    private static int parts(Expr expr) {
        return 1 + expr.operands().stream().mapToInt(PlanOptimizerTest::parts).sum();
    }
}
