package tarn.query.engine.view;

import java.time.ZoneId;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import tarn.api.data.Schema;
import tarn.api.function.FunctionCatalog;
import tarn.api.plan.PlanNode;
import tarn.api.plan.ScanNode;
import tarn.api.query.Expr;
import tarn.api.query.MaterializedView;
import tarn.api.sql.PlanningContext;
import tarn.columns.time.Timestamps;
import tarn.query.engine.task.CompanionFolding;

/** What the planner may know when it plans one view by itself. */
record ViewPlanningContext(MaterializedView definition, Schema table, FunctionCatalog functions)
        implements PlanningContext {

    @Override
    public String dbms() {
        return definition.dbms();
    }

    @Override
    public ZoneId zone() {
        return definition.zone();
    }

    @Override
    public long now() {
        return Timestamps.now();
    }

    @Override
    public String variable(String name) {
        throw new IllegalStateException("A view's variables are put in when it is created");
    }

    @Override
    public Map<String, Expr.Ref> extensions() {
        return Map.of();
    }

    @Override
    public Optional<View> view(String dbms, String name) {
        return Optional.empty();
    }

    @Override
    public Optional<MaterializedView> materializedView(String dbms, String name) {
        return Optional.of(definition).filter(view -> view.name().equals(name));
    }

    @Override
    public Schema schema(ScanNode.TableSource source) {
        return CompanionFolding.withExactText(table);
    }

    @Override
    public String timeColumn(ScanNode.TableSource source) {
        return table.timeColumn();
    }

    @Override
    public long estimateRows(ScanNode.TableSource source) {
        return 0;
    }

    @Override
    public OptionalLong probe(PlanNode plan) {
        throw new IllegalStateException("A view has no period()");
    }
}
