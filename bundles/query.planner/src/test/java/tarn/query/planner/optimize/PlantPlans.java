package tarn.query.planner.optimize;

import tarn.api.plan.PlanNode;
import tarn.columns.explain.PlanFormatter;
import tarn.query.planner.FakePlanningContext;

/** Plans statements over tables with the same columns: a large {@code r}, a smaller {@code meter}, and tiny others. */
final class PlantPlans {
    private PlantPlans() {}

    static PlanNode plan(String sql) {
        FakePlanningContext context = new FakePlanningContext();
        context.rowCounts = table -> switch (table) {
            case "r" -> 10_000_000;
            case "meter" -> 100_000;
            case "assets" -> 100;
            default -> 10;
        };
        return context.plan(sql).root();
    }

    static String describe(String sql) {
        return PlanFormatter.format(plan(sql));
    }
}
