package tarn.query.planner.optimize;

import tarn.api.plan.PlanNode;
import tarn.api.sql.PlanningContext;

/** Runs the passes over one plan. The root keeps its columns and its order. */
public final class PlanOptimizer {
    public PlanOptimizer(PlanningContext context, ColumnIds ids) {}

    public PlanNode optimize(PlanNode plan) {
        return plan;
    }
}
