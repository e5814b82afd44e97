package tarn.databases;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import tarn.api.change.RowChange;
import tarn.api.change.TableChange;
import tarn.api.change.TableChanges;
import tarn.api.data.Column;
import tarn.api.data.TableProperties;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Ledger;
import tarn.api.ledger.NetworkTopology;
import tarn.api.node.ErrorLog;
import tarn.api.replication.Replication;
import tarn.api.replication.Replication.Completeness;
import tarn.api.store.Receipt;
import tarn.api.store.RowSet;
import tarn.api.wiring.Switchboard;
import tarn.databases.alter.LedgerFollower;
import tarn.databases.change.ChangeFolder;
import tarn.databases.change.ChangeLog;
import tarn.databases.connection.DatabaseConnection;
import tarn.kit.io.ContentHash;

/** Commits this member's changes to its tables, and has them copied to its replicas. */
@Component(immediate = true, service = TableChanges.class)
public final class DatabaseTableChanges implements TableChanges {
    private static final Completeness ALONE = new Completeness(Optional.empty(), List.of());

    private final DatabaseRouter router;
    private final Switchboard switchboard;
    private final NetworkTopology topology;
    private final Replication replication;
    private final ChangeFolder folder;
    private final LedgerFollower follower;

    @Activate
    public DatabaseTableChanges(
            @Reference DatabaseRouter router,
            @Reference Switchboard switchboard,
            @Reference NetworkTopology topology,
            @Reference Replication replication,
            @Reference Ledger ledger,
            @Reference ErrorLog errors) {
        this.router = router;
        this.switchboard = switchboard;
        this.topology = topology;
        this.replication = replication;
        folder = new ChangeFolder(
                router.connections(), router.committer().changeLogs(), this::settledMarks, switchboard);
        follower = new LedgerFollower(
                router.connections(),
                router,
                this,
                (dbms, table) -> completeness(dbms, table).equals(ALONE),
                topology,
                ledger,
                switchboard,
                errors);
    }

    /** Folds the old changes now, as is otherwise done in the background. */
    public void foldChanges() {
        folder.foldAll();
    }

    @Deactivate
    public void close() {
        folder.close();
        follower.close();
    }

    @Override
    public ChangeOutcome commit(String dbms, String table, TableChange change) {
        router.ensureConnected(dbms);
        DatabaseConnection connection = router.connection(dbms);
        router.audits().awaitComplete(connection, table);
        Completeness completeness = completeness(dbms, table);
        completeness.behind().ifPresent(reason -> {
            throw new TarnException(
                    ErrorCode.BUSY,
                    "Table %s.%s was not changed. %s Try again shortly.".formatted(dbms, table, reason));
        });
        String hash = change.id() == null ? ChangeLog.NO_ID : hashOf(change.id());
        List<ChangeOutcome> outcome = new ArrayList<>(1);
        IntConsumer store = origin -> outcome.add(router.committer().change(connection, table, origin, hash, change));
        if (switchboard.provides(Replication.class)) {
            replication.commitChange(dbms, table, store);
        } else {
            store.accept(topology.origin());
        }
        return new ChangeOutcome(outcome.get(0).rows(), outcome.get(0).repeated(), completeness.unreached());
    }

    @Override
    public OptionalLong applied(String dbms, String table, String id) {
        return log(dbms, table).find(hashOf(id)).stream()
                .mapToLong(Receipt::rows)
                .findFirst();
    }

    @Override
    public RowSet staleRows(String dbms, String table, List<Column> columns) {
        TableProperties properties = router.connection(dbms).schema(table).properties();
        // A column and its companion hold one value between them.
        UnaryOperator<String> cellOf = name -> properties.ownerOf(name).orElse(name);
        Set<String> wanted = columns.stream().map(Column::name).map(cellOf).collect(Collectors.toSet());
        RowSet stale = new RowSet();
        log(dbms, table).after(Map.of()).map(RowChange::of).forEach(change -> {
            stale.addAll(change.deleted());
            if (change.columns().stream()
                    .map(properties::nameOf)
                    .anyMatch(name -> name.isEmpty() || wanted.contains(cellOf.apply(name.get())))) {
                stale.addAll(change.updated());
            }
        });
        return stale;
    }

    /** This member has all of the others' changes, and those that they make next outrank the ones that all have. */
    private Map<Integer, Long> settledMarks(String dbms, String table) {
        if (!switchboard.provides(Replication.class)) {
            return router.highWaterMarks(dbms, table);
        }
        Map<Integer, Long> common = replication.commonMarks(dbms, table);
        return completeness(dbms, table).equals(ALONE) ? common : Map.of();
    }

    private Completeness completeness(String dbms, String table) {
        return switchboard.provides(Replication.class) ? replication.completeness(dbms, table, Set.of()) : ALONE;
    }

    private ChangeLog log(String dbms, String table) {
        return router.committer().changeLogs().of(router.connection(dbms), table);
    }

    /** A load's Idempotency-Key may be the same text. */
    private static String hashOf(String id) {
        return ContentHash.of("change " + id);
    }
}
