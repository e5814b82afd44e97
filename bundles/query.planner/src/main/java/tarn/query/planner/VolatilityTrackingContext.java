package tarn.query.planner;

import java.time.ZoneId;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Schema;
import tarn.api.function.FunctionCatalog;
import tarn.api.plan.PlanNode;
import tarn.api.plan.ScanNode.TableSource;
import tarn.api.query.Expr;
import tarn.api.sql.PlanningContext;

/** Records whether planning used an input that can change between runs. Such a plan must not be cached. */
final class VolatilityTrackingContext implements PlanningContext {
    private final PlanningContext delegate;
    private boolean usedVolatileInput;
    private @Nullable String usedTimeColumn;

    VolatilityTrackingContext(PlanningContext delegate) {
        this.delegate = delegate;
    }

    /** Whether planning has read the clock, a variable or the table's rows so far. */
    boolean usedVolatileInput() {
        return usedVolatileInput;
    }

    /** Null unless the time column has been asked for. */
    @Nullable
    String usedTimeColumn() {
        return usedTimeColumn;
    }

    @Override
    public String timeColumn(TableSource table) {
        usedTimeColumn = delegate.timeColumn(table);
        return usedTimeColumn;
    }

    @Override
    public long now() {
        usedVolatileInput = true;
        return delegate.now();
    }

    @Override
    public String variable(String name) {
        usedVolatileInput = true;
        return delegate.variable(name);
    }

    @Override
    public OptionalLong probe(PlanNode plan) {
        usedVolatileInput = true;
        return delegate.probe(plan);
    }

    @Override
    public ZoneId zone() {
        return delegate.zone();
    }

    @Override
    public Map<String, Expr.Ref> extensions() {
        return delegate.extensions();
    }

    @Override
    public Schema schema(TableSource table) {
        return delegate.schema(table);
    }

    @Override
    public String dbms() {
        return delegate.dbms();
    }

    @Override
    public FunctionCatalog functions() {
        return delegate.functions();
    }

    @Override
    public Optional<View> view(String dbms, String name) {
        return delegate.view(dbms, name);
    }

    @Override
    public long estimateRows(TableSource table) {
        return delegate.estimateRows(table);
    }
}
