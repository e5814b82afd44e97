package tarn.databases;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import tarn.api.change.RowChange;
import tarn.api.data.Block;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.recovery.CommitRecords;
import tarn.api.recovery.DamageSource;
import tarn.api.recovery.MissingRows;
import tarn.api.recovery.RecordedChanges;
import tarn.api.recovery.RestoreStage;
import tarn.api.store.DamageReport;
import tarn.api.store.RowEdit;
import tarn.api.store.RowSet;
import tarn.api.store.Write;
import tarn.columns.alter.ColumnConverter;
import tarn.databases.connection.CommitAudit;
import tarn.databases.connection.CommitAuditRegistry;
import tarn.databases.connection.ConnectionRegistry;
import tarn.databases.connection.DatabaseConnection;
import tarn.databases.connection.DropLog;
import tarn.databases.write.ChangeReplayer;

/** Answers for each database's {@link CommitAudit}: which acknowledged rows it lacks, and the search for them. */
@Component(
        immediate = true,
        service = {CommitRecords.class, DamageSource.class})
public final class DatabaseCommitRecords implements CommitRecords, DamageSource {
    private final DatabaseRouter router;
    private final ConnectionRegistry connections;
    private final CommitAuditRegistry audits;

    @Activate
    public DatabaseCommitRecords(@Reference DatabaseRouter router) {
        this.router = router;
        this.connections = router.connections();
        this.audits = router.audits();
    }

    @Override
    public Optional<Path> directory(String database) {
        return audits.directory(connections.get(database));
    }

    @Override
    public List<MissingRows> missing(String database) {
        return audit(database).map(CommitAudit::missing).orElse(List.of());
    }

    @Override
    public boolean searching(String database) {
        return audit(database).filter(CommitAudit::isSearching).isPresent();
    }

    @Override
    public void awaitSearch(String database) {
        audit(database).ifPresent(CommitAudit::awaitSearch);
    }

    @Override
    public void endSearch(String database) {
        audit(database).ifPresent(CommitAudit::endSearch);
    }

    @Override
    public void reapplyDrops(String database) {
        router.dropExecutor().replayLostDrops(router.connection(database), searching(database));
    }

    @Override
    public boolean reapplyChanges(String database, RestoreStage stage) {
        CommitAudit audit = audit(database).orElse(null);
        boolean complete = true;
        if (audit != null) {
            for (String table : audit.missing().stream()
                    .filter(MissingRows::areChanges)
                    .map(MissingRows::table)
                    .distinct()
                    .toList()) {
                complete &= new ChangeReplayer(
                                router.connection(database),
                                table,
                                router.highWaterMarks(database, table),
                                audit,
                                router.committer(),
                                stage)
                        .run();
            }
        }
        return complete;
    }

    /** The database's receipts make up for entries that the journal has lost. They have no values. */
    @Override
    public RecordedChanges changes(String database, String table) {
        RowSet deleted = new RowSet();
        RowSet updated = new RowSet();
        RowSet unknown = new RowSet();
        DatabaseConnection connection = router.connection(database);
        Map<Integer, Long> whole = new HashMap<>(DropLog.frontier(router.drops(database, table)));
        audit(database)
                .map(audit -> audit.journal(table))
                .ifPresent(journal -> journal.read(entry -> {
                    RowChange change = RowChange.of(entry.receipt());
                    deleted.addAll(change.deleted());
                    (journal.valuesOf(entry).isPresent() ? updated : unknown).addAll(change.updated());
                    if (entry.after() <= whole.getOrDefault(entry.member(), 0L)) {
                        whole.put(entry.member(), entry.position());
                    }
                }));
        router.committer()
                .changeLogs()
                .of(connection, table)
                .after(whole)
                .map(RowChange::of)
                .forEach(change -> {
                    deleted.addAll(change.deleted());
                    unknown.addAll(change.updated());
                });
        updated.addAll(unknown);
        return new RecordedChanges(deleted, updated, unknown.without(deleted));
    }

    @Override
    public void readUpdates(String database, String table, Consumer<Block> reader) {
        Schema schema = router.connection(database).schema(table);
        audit(database)
                .map(audit -> audit.journal(table))
                .ifPresent(journal -> journal.read(entry -> {
                    Optional<Rows> values = journal.valuesOf(entry);
                    if (values.isPresent() && RowChange.updates(entry.receipt())) {
                        RowEdit edit = new RowEdit(
                                new RowSet(), RowChange.of(entry.receipt()).updated(), values.get());
                        Write update =
                                new Write(table, entry.schema(), RowEdit.NONE.values(), List.of(), null).withEdit(edit);
                        ColumnConverter.convert(update, schema).edit().values().forEach(reader);
                    }
                }));
    }

    @Override
    public void skip(String database, MissingRows rows) {
        audit(database).ifPresent(audit -> audit.log().skip(rows));
    }

    @Override
    public List<MissingRows> acceptLoss(String database) {
        return audit(database).map(CommitAudit::acceptMissing).orElse(List.of());
    }

    @Override
    public List<DamageReport> damageOf(String dbms) {
        return connections.find(dbms).flatMap(audits::of).stream()
                .flatMap(audit -> audit.lost().stream())
                .map(rows -> new DamageReport(
                        rows.table(),
                        "%s are missing and could not be restored. To go on without them, run: accept missing rows where dbms = %s"
                                .formatted(rows.describe(dbms), dbms)))
                .toList();
    }

    private Optional<CommitAudit> audit(String database) {
        return audits.of(router.connection(database));
    }
}
