package tarn.query.planner;

import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Schema;
import tarn.api.query.Expr;
import tarn.api.query.Plan;
import tarn.kit.Names;

/** A parsed statement, with its latest plan if that holds for as long as the columns and the options stay the same. */
final class Statement {
    /** Plans against wider tables are not kept, since they may take far more memory than their text. */
    private static final int MOST_COLUMNS = 256;

    private final Query query;
    private final String table;
    private volatile @Nullable Planned latest;

    /** The extensions are a list because their order is that of the result's columns. */
    private record Planned(Schema schema, ZoneId zone, List<Map.Entry<String, Expr.Ref>> extensions, Plan plan) {}

    Statement(Query query) {
        this.query = query;
        this.table = Names.table(query.table());
    }

    Plan plan(WatchedContext context) {
        Schema schema = context.schema(query.dbms(), table);
        List<Map.Entry<String, Expr.Ref>> extensions =
                List.copyOf(context.extensions().entrySet());
        Planned known = latest;
        if (known != null
                && known.schema().equals(schema)
                && known.zone().equals(context.zone())
                && known.extensions().equals(extensions)) {
            return known.plan();
        }
        Plan plan = new Planning(query, table, schema, context).plan();
        if (!context.momentary() && schema.columns().size() <= MOST_COLUMNS) {
            latest = new Planned(schema, context.zone(), extensions, plan);
        }
        return plan;
    }
}
