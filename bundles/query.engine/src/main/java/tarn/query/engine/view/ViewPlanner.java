package tarn.query.engine.view;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import tarn.api.data.Column;
import tarn.api.data.Schema;
import tarn.api.error.TarnException;
import tarn.api.plan.PlanNode;
import tarn.api.plan.ScanNode;
import tarn.api.query.Fragment;
import tarn.api.query.MaterializedView;
import tarn.api.query.ViewStates;
import tarn.api.sql.QueryPlan;
import tarn.api.sql.QueryPlanner;
import tarn.api.store.DatabaseCatalog;
import tarn.kit.function.FunctionLender;
import tarn.query.engine.catalog.MaterializedViewCatalog;
import tarn.query.engine.task.CompanionFolding;

/** Plans a view outside any query, to learn its columns and how this site makes its partial groups. */
record ViewPlanner(
        MaterializedViewCatalog views, DatabaseCatalog databases, QueryPlanner planner, FunctionLender functions) {
    Schema schemaOf(MaterializedView view) {
        List<Column> columns = new ArrayList<>();
        withPlan(
                view,
                views.schema(view.dbms(), view.table()),
                plan -> plan.columns().forEach(column -> columns.add(new Column(column.name(), column.type()))));
        return new Schema(columns, view.schema().properties());
    }

    /** Lends the view's partial groups, as this site makes them from the table as it is stored. */
    void withStates(MaterializedView view, Consumer<ViewStates> user) {
        Schema stored = databases.schema(view.dbms(), view.table()).orElse(Schema.EMPTY);
        Schema table = views.schema(view.dbms(), view.table());
        withPlan(view, table, plan -> {
            Fragment fragment = statesIn(plan.root())
                    .findFirst()
                    .orElseThrow(() -> new IllegalStateException("The plan of " + view + " has no scan"))
                    .fragment();
            user.accept(new ViewStates(
                    view, CompanionFolding.fold(fragment, CompanionFolding.foldedColumns(table, fragment), stored)));
        });
    }

    private void withPlan(MaterializedView view, Schema table, Consumer<QueryPlan> user) {
        try {
            functions.lend(catalog -> user.accept((QueryPlan) planner.plan(
                    "select * from \"" + view.name() + "\"", new ViewPlanningContext(view, table, catalog))));
        } catch (IOException failure) {
            throw TarnException.of("plan the view " + view, failure);
        }
    }

    private static Stream<ViewStates> statesIn(PlanNode node) {
        return node instanceof ScanNode scan
                ? Stream.ofNullable(scan.source().view())
                : node.inputs().stream().flatMap(ViewPlanner::statesIn);
    }
}
