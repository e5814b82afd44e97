package tarn.databases;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import tarn.api.recovery.CommitRecords;
import tarn.api.recovery.DamageSource;
import tarn.api.recovery.MissingRows;
import tarn.api.store.DamageReport;
import tarn.databases.connection.CommitAudit;
import tarn.databases.connection.CommitAuditRegistry;
import tarn.databases.connection.ConnectionRegistry;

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
