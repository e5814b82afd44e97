package tarn.query.planner;

import java.time.ZoneId;
import java.util.Map;
import java.util.OptionalLong;
import tarn.api.data.Schema;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Planner;

/** A context that notes whether it was asked for anything that may be different next time. */
final class WatchedContext implements Planner.Context {
    private final Planner.Context context;
    private boolean momentary;

    WatchedContext(Planner.Context context) {
        this.context = context;
    }

    /** Whether the clock, a variable or the table's rows have been consulted so far. */
    boolean momentary() {
        return momentary;
    }

    @Override
    public long now() {
        momentary = true;
        return context.now();
    }

    @Override
    public String variable(String name) {
        momentary = true;
        return context.variable(name);
    }

    @Override
    public OptionalLong probe(Fragment fragment) {
        momentary = true;
        return context.probe(fragment);
    }

    @Override
    public ZoneId zone() {
        return context.zone();
    }

    @Override
    public Map<String, Expr.Ref> extensions() {
        return context.extensions();
    }

    @Override
    public Schema schema(String dbms, String table) {
        return context.schema(dbms, table);
    }
}
