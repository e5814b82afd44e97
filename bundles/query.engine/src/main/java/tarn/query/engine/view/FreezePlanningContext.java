package tarn.query.engine.view;

import java.time.ZoneId;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import tarn.api.data.Schema;
import tarn.api.function.FunctionCatalog;
import tarn.api.plan.PlanNode;
import tarn.api.plan.ScanNode;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.MaterializedView;
import tarn.api.query.ViewStates;
import tarn.api.sql.PlanningContext;
import tarn.api.sql.QueryPlan;
import tarn.api.sql.QueryPlanner;
import tarn.columns.time.Timestamps;
import tarn.query.engine.task.CompanionFolding;

/** Lets a site plan one view by itself, to learn how its partial groups are made. */
record FreezePlanningContext(MaterializedView definition, Schema table, FunctionCatalog functions)
        implements PlanningContext {

    /** The view's partial groups, as this site makes them from the table as it is stored. */
    ViewStates plan(QueryPlanner planner, Schema stored) {
        QueryPlan plan = (QueryPlan) planner.plan("select * from \"" + definition.name() + "\"", this);
        ViewStates states = statesIn(plan.root())
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("The plan of " + definition + " has no scan"));
        Fragment fragment = states.fragment();
        return new ViewStates(
                definition, CompanionFolding.fold(fragment, CompanionFolding.foldedColumns(table, fragment), stored));
    }

    private static Stream<ViewStates> statesIn(PlanNode node) {
        return node instanceof ScanNode scan
                ? Stream.ofNullable(scan.source().view())
                : node.inputs().stream().flatMap(FreezePlanningContext::statesIn);
    }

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
