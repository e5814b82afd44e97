package tarn.query.engine.view;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import tarn.api.change.ExpiryGuard;
import tarn.api.change.TableChange;
import tarn.api.change.TableChanges;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.error.TarnException;
import tarn.api.load.BatchLoader;
import tarn.api.node.ErrorLog;
import tarn.api.query.Expr;
import tarn.api.query.MaterializedView;
import tarn.api.query.ViewInspector;
import tarn.api.sql.ChangeStatement;
import tarn.api.sql.QueryPlan;
import tarn.api.sql.QueryPlanner;
import tarn.api.store.Database;
import tarn.api.store.DatabaseCatalog;
import tarn.api.store.DropRecord;
import tarn.kit.function.FunctionLender;
import tarn.query.engine.catalog.MaterializedViewCatalog;
import tarn.query.engine.change.SchemaChanger;
import tarn.query.engine.change.ViewHooks;
import tarn.query.engine.exec.StatementContext;
import tarn.query.engine.explain.ExplainResult;
import tarn.query.engine.frozen.FreezeLog;
import tarn.query.engine.frozen.FreezeWriter;
import tarn.query.engine.task.QualifiedTableName;

/** The part that materialized views take in statements, loads and the removal of rows. */
public final class MaterializedViews implements ViewHooks, ExpiryGuard, ViewInspector {
    private final MaterializedViewCatalog catalog;
    private final DatabaseCatalog databases;
    private final FreezeLog freezes;
    private final LateRowReporter lateRows;
    private final ViewPlanner planner;
    private final ViewFreezer freezer;
    private final StateTableMaintenance stateTables;

    /** A change that was checked against the frozen ranges must commit before more of its table is frozen. */
    private final Map<QualifiedTableName, Object> locks = new ConcurrentHashMap<>();

    /** The services of the node that freezing needs. */
    public record NodeServices(DatabaseCatalog databases, BatchLoader loader, QueryPlanner planner, ErrorLog errors) {}

    public MaterializedViews(
            NodeServices node, MaterializedViewCatalog catalog, FreezeLog freezes, FunctionLender functions) {
        this.catalog = catalog;
        this.databases = node.databases();
        this.freezes = freezes;
        lateRows = new LateRowReporter(databases, freezes, node.errors());
        planner = new ViewPlanner(catalog, databases, node.planner(), functions);
        freezer = new ViewFreezer(planner, new FreezeWriter(databases, node.loader(), freezes), lateRows);
        stateTables = new StateTableMaintenance(catalog, databases, lateRows);
    }

    /** Reports late rows, passes on the views' retention, and removes what dropped views have left. */
    public void maintain() {
        for (Database database : databases.connected()) {
            try {
                stateTables.maintain(database.name());
            } catch (TarnException unavailable) {
                // The database's own health check reports it, and the others must not wait.
                LoggerFactory.getLogger(MaterializedViews.class)
                        .debug("Cannot maintain the views of {}", database.name(), unavailable);
            }
        }
    }

    @Override
    public Optional<QueryPlan> run(ChangeStatement statement, StatementContext context, SchemaChanger schemas) {
        return new ViewStatements(context, schemas).run(statement).map(ExplainResult::message);
    }

    @Override
    public List<String> check(QualifiedTableName table, TableChange change, @Nullable Expr condition) {
        List<String> notices = new ArrayList<>();
        for (FrozenChangeCheck check : checksOf(table)) {
            check.checkCondition(condition).ifPresent(notices::add);
            check.checkRows(change.edit());
        }
        return notices;
    }

    @Override
    public TableChanges.ChangeOutcome guard(
            QualifiedTableName table, TableChange change, Supplier<TableChanges.ChangeOutcome> commit) {
        synchronized (lockOf(table)) {
            checksOf(table).forEach(check -> check.checkRows(change.edit()));
            return commit.get();
        }
    }

    @Override
    public long limitCutoff(String dbms, String table, long cutoffMicros) {
        return catalog.on(dbms, table).stream()
                .mapToLong(view -> freezer.limitCutoff(view, cutoffMicros))
                .min()
                .orElse(cutoffMicros);
    }

    @Override
    public void guardRemoval(String dbms, String table, DropRecord.PartitionRange range, Runnable removal) {
        synchronized (lockOf(new QualifiedTableName(dbms, table))) {
            catalog.on(dbms, table).forEach(view -> freezer.freeze(view, range));
            removal.run();
        }
    }

    @Override
    public List<String> describeLateRows(String dbms, String table, Rows rows) {
        return catalog.on(dbms, table).stream()
                .flatMap(view -> lateRows.describeIncoming(view, rows).stream())
                .toList();
    }

    @Override
    public Schema currentSchema(MaterializedView view) {
        return planner.schemaOf(view);
    }

    private Object lockOf(QualifiedTableName table) {
        return locks.computeIfAbsent(table, name -> new Object());
    }

    private List<FrozenChangeCheck> checksOf(QualifiedTableName table) {
        return catalog.on(table.dbms(), table.table()).stream()
                .map(view -> new FrozenChangeCheck(databases, freezes, view))
                .toList();
    }
}
