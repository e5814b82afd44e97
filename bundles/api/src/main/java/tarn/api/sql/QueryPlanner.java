package tarn.api.sql;

import org.osgi.annotation.versioning.ProviderType;
import tarn.api.wiring.ProvidedBy;

/** Turns a statement into a plan. */
@ProviderType
@ProvidedBy("tarn.query.planner")
public interface QueryPlanner {
    PlannedStatement plan(String sql, PlanningContext context);
}
