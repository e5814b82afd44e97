package tarn.query.engine.task;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.data.TableProperties;
import tarn.api.data.Vector;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Cluster;
import tarn.api.ledger.NetworkTopology;
import tarn.api.ledger.UnheardMember;
import tarn.api.node.Variables;
import tarn.api.query.Fragment;
import tarn.api.query.ScanReport;
import tarn.api.replication.Replication;
import tarn.api.replication.Replication.Completeness;
import tarn.api.store.DatabaseCatalog;
import tarn.api.wiring.Switchboard;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.query.engine.frozen.FreezeLog;
import tarn.query.engine.frozen.ViewScanner;

/** Runs tasks on this node's databases, for local queries and for peers. */
public final class LocalTaskRunner {
    private final DatabaseCatalog databases;
    private final NetworkTopology topology;
    private final Replication replication;
    private final Switchboard switchboard;
    private final Variables variables;
    private final FreezeLog freezes;
    private final AtomicInteger runningScans = new AtomicInteger();
    private boolean includesHeldBack;

    public LocalTaskRunner(
            DatabaseCatalog databases,
            NetworkTopology topology,
            Replication replication,
            Switchboard switchboard,
            Variables variables) {
        this.databases = databases;
        this.topology = topology;
        this.replication = replication;
        this.switchboard = switchboard;
        this.variables = variables;
        this.freezes = new FreezeLog(databases, replication, switchboard);
    }

    public FreezeLog freezes() {
        return freezes;
    }

    /** A runner that also reads the streamed rows which are acknowledged, but not yet shown to queries. */
    public LocalTaskRunner includingHeldBack() {
        LocalTaskRunner runner = new LocalTaskRunner(databases, topology, replication, switchboard, variables);
        runner.includesHeldBack = true;
        return runner;
    }

    public int runningScans() {
        return runningScans.get();
    }

    public FragmentTaskResult run(FragmentTask task, Cancellation cancellation, BlockSink sink) {
        if (task.fragment() == null) {
            return describeTable(task, sink);
        }
        boolean replicated = switchboard.provides(Replication.class);
        if (!task.cluster().isEmpty()) {
            Cluster cluster = requireOwnCluster(task);
            Completeness completeness = replicated
                    ? replication.completeness(
                            task.dbms(), task.table(), task.members().relayed())
                    : completenessWithoutReplication(cluster);
            List<UnheardMember> untried = completeness.unreached().stream()
                    .filter(unreached ->
                            task.members().isUntried(unreached.member().id()))
                    .toList();
            if (!untried.isEmpty()) {
                return new FragmentTaskResult(ScanReport.NONE, untried, 0, "", TableProperties.NONE);
            }
            checkNotBehind(task, cluster, completeness);
        }
        HistoryGuard guard = new HistoryGuard(databases, task, includesHeldBack);
        Schema stored = guard.awaitSchema(cancellation);
        if (!task.cluster().isEmpty()) {
            checkPlannedTypes(task, task.fragment(), stored);
            checkPlannedTimeColumn(task, stored);
        }
        Fragment fragment = CompanionFolding.fold(
                new ExtensionColumns(task, variables).substitute(task.fragment()), task.foldedColumns(), stored);
        if (task.committed() && replicated) {
            fragment = replication
                    .committedRowsFilter(task.dbms(), task.table())
                    .map(fragment::and)
                    .orElse(fragment);
        }
        runningScans.incrementAndGet();
        try {
            return FragmentTaskResult.of(
                    task.view() == null
                            ? guard.scan(fragment, cancellation, sink)
                            : new ViewScanner(databases, freezes, guard::scan)
                                    .scan(
                                            task.dbms(),
                                            fragment,
                                            task.view(),
                                            !task.cluster().isEmpty(),
                                            cancellation,
                                            sink));
        } finally {
            runningScans.decrementAndGet();
        }
    }

    private FragmentTaskResult describeTable(FragmentTask task, BlockSink sink) {
        Optional<Schema> schema = databases.schema(task.dbms(), task.table());
        schema.map(LocalTaskRunner::rowOfNulls).ifPresent(sink::accept);
        boolean replicated = databases.connected().stream()
                .anyMatch(database -> database.name().equals(task.dbms())
                        && database.option("memory").isEmpty());
        String cluster = replicated && !DatabaseCatalog.SYSTEM_DATABASES.contains(task.dbms()) ? ownClusterId() : "";
        return new FragmentTaskResult(
                ScanReport.NONE,
                List.of(),
                topology.memberId(),
                cluster,
                schema.orElse(Schema.EMPTY).properties());
    }

    /**
     * A copied home holds its cluster's rows before it has joined. Answering without a cluster would count them twice.
     */
    private String ownClusterId() {
        Optional<Cluster> own = topology.ownCluster();
        if (own.isEmpty() && switchboard.provides(Replication.class)) {
            throw new TarnException(
                    ErrorCode.BUSY,
                    "This operator has yet to join its cluster, so its rows might count twice. Ask again in a moment,"
                            + " or ask it without a destination.");
        }
        return own.map(Cluster::id).orElse("");
    }

    /**
     * The address may have been reassigned to another site, whose rows would count twice, or to a wiped node, which has
     * none.
     */
    private Cluster requireOwnCluster(FragmentTask task) {
        Cluster cluster = topology.ownCluster()
                .filter(own -> own.id().equals(task.cluster()) && topology.memberId() == task.member())
                .orElseThrow(() -> new TarnException(
                        ErrorCode.NO_OPERATOR,
                        "The node at that address is not an operator of this cluster, as the ledger lists them."));
        for (int id : task.members().all()) {
            if (cluster.members().stream().noneMatch(member -> member.id() == id)) {
                throw new TarnException(
                        ErrorCode.BUSY, "This member's copy of the ledger does not list its replica " + id + " yet.");
            }
        }
        return cluster;
    }

    private static Completeness completenessWithoutReplication(Cluster cluster) {
        return new Completeness(
                cluster.members().size() > 1
                        ? Optional.of("This member does not run tarn.ha, so it lacks its replicas' rows.")
                        : Optional.empty(),
                List.of());
    }

    private void checkNotBehind(FragmentTask task, Cluster cluster, Completeness completeness) {
        if (completeness.behind().isPresent()) {
            throw new TarnException(ErrorCode.BUSY, completeness.behind().get());
        }
        if (cluster.members().size() > 1 && hasNeverHadTable(task)) {
            throw new TarnException(
                    ErrorCode.BUSY,
                    "This member is behind: its cluster holds %s.%s, and it has yet to receive that table."
                            .formatted(task.dbms(), task.table()));
        }
    }

    /**
     * The sender planned with the ledger's types. If a column has widened since, reading it with the old type would
     * lose data.
     */
    private static void checkPlannedTypes(FragmentTask task, Fragment fragment, Schema schema) {
        Map<String, ColumnType> planned = new HashMap<>();
        ExpressionEvaluator.referencedColumns(fragment)
                .forEach(column -> planned.merge(column.name(), column.type(), ColumnType::widen));
        for (Column stored : schema.columns()) {
            ColumnType type = planned.get(stored.name());
            if (type == null
                    ? task.allColumns() && !Column.SYSTEM.contains(stored)
                    : type.widen(stored.type()) != type) {
                throw new TarnException(
                        ErrorCode.SCHEMA_CHANGED,
                        "The column '%s' of %s.%s has just appeared or changed its type. Run the query again."
                                .formatted(stored.name(), task.dbms(), task.table()));
            }
        }
    }

    /**
     * The ledger records only the first site's time column. On a schema change the sender asks each site for its own.
     */
    private static void checkPlannedTimeColumn(FragmentTask task, Schema stored) {
        if (!task.timeColumn().isEmpty() && !SiteTimeColumns.canGoBy(stored, task.timeColumn())) {
            throw new TarnException(
                    ErrorCode.SCHEMA_CHANGED,
                    "The time column of %s.%s is '%s' here, not '%s'. Use ORDER BY with LIMIT 1."
                            .formatted(task.dbms(), task.table(), stored.timeColumn(), task.timeColumn()));
        }
    }

    /**
     * A member can learn of a table from the ledger before it gets the rows, if the replica that loaded them is
     * unreachable.
     */
    private boolean hasNeverHadTable(FragmentTask task) {
        return databases.schema(task.dbms(), task.table()).isEmpty()
                && databases.drops(task.dbms(), task.table()).isEmpty();
    }

    private static Block rowOfNulls(Schema schema) {
        return new Block(
                1,
                schema.columns().stream().map(Column::name).toList(),
                schema.columns().stream()
                        .map(column -> Vector.ofNulls(column.type(), 1))
                        .toList());
    }
}
