package tarn.query.planner;

import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Schema;
import tarn.api.plan.ScanNode.TableSource;
import tarn.api.query.Expr;
import tarn.api.sql.QueryPlan;
import tarn.kit.schema.IdentifierRules;
import tarn.query.planner.analyze.PlanBuilder;
import tarn.query.planner.syntax.SelectStatement;

/**
 * A parsed statement and its latest plan. The plan is reused while the schema, the time column, the zone and the
 * extensions stay the same.
 */
final class CachedStatement {
    /** Plans for wider tables are not cached, because they can take far more memory than their SQL. */
    private static final int MAX_CACHED_COLUMNS = 256;

    private final SelectStatement statement;
    private final String table;
    private volatile @Nullable CachedPlan cachedPlan;

    /**
     * A plan and its inputs. The extensions are a list because their order decides the order of the result's columns.
     */
    private record CachedPlan(
            TableSource source,
            Schema schema,
            @Nullable String timeColumn,
            ZoneId zone,
            List<Map.Entry<String, Expr.Ref>> extensions,
            QueryPlan plan) {}

    CachedStatement(SelectStatement statement) {
        this.statement = statement;
        this.table = IdentifierRules.table(statement.table());
    }

    QueryPlan plan(VolatilityTrackingContext context) {
        TableSource source = new TableSource(
                statement.dbms().isEmpty() ? context.dbms() : IdentifierRules.database(statement.dbms()), table, true);
        Schema schema = context.schema(source);
        List<Map.Entry<String, Expr.Ref>> extensions =
                List.copyOf(context.extensions().entrySet());
        CachedPlan cached = cachedPlan;
        if (cached != null
                && cached.source().equals(source)
                && cached.schema().equals(schema)
                && (cached.timeColumn() == null || cached.timeColumn().equals(context.timeColumn(source)))
                && cached.zone().equals(context.zone())
                && cached.extensions().equals(extensions)) {
            return cached.plan();
        }
        QueryPlan plan = new PlanBuilder(statement, source, schema, context).build();
        if (!context.usedVolatileInput() && schema.columns().size() <= MAX_CACHED_COLUMNS) {
            cachedPlan = new CachedPlan(source, schema, context.usedTimeColumn(), context.zone(), extensions, plan);
        }
        return plan;
    }
}
