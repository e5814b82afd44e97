package tarn.api.query;

import java.time.ZoneId;
import java.util.Map;
import java.util.OptionalLong;
import org.osgi.annotation.versioning.ProviderType;
import tarn.api.data.Schema;
import tarn.api.wiring.ProvidedBy;

/** Turns a SELECT into a plan. */
@ProviderType
@ProvidedBy("tarn.query.planner")
public interface QueryPlanner {
    QueryPlan plan(String sql, PlanningContext context);

    /** What a statement is planned against. The planner asks for the schema once, before any probe. */
    interface PlanningContext {
        /** The zone of time literals and buckets. */
        ZoneId zone();

        /** The value of {@code now()}, in microseconds. */
        long now();

        /** The value of {@code !name}. */
        String variable(String name);

        /** The columns of {@code extend}, by result name. Operators put a constant in place of each reference. */
        Map<String, Expr.Ref> extensions();

        /**
         * The columns of the queried table and of those included with it.
         *
         * @param dbms the database that the statement names before the table; empty if none
         */
        Schema schema(String dbms, String table);

        /** The name of those tables' time column. It fails, and names the sites, if they disagree on it. */
        String timeColumn();

        /** The first value of a sorted selection of one timestamp over all nodes, such as the anchor of a period. */
        OptionalLong probe(Fragment fragment);
    }
}
