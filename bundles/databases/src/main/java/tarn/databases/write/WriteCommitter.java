package tarn.databases.write;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.IntSupplier;
import tarn.api.change.TableChange;
import tarn.api.change.TableChanges.ChangeOutcome;
import tarn.api.data.Schema;
import tarn.api.error.TarnException;
import tarn.api.ledger.NetworkTopology;
import tarn.api.node.DiskSpace;
import tarn.api.node.ErrorLog;
import tarn.api.store.Receipt;
import tarn.api.store.RowEdit;
import tarn.api.store.RowSegment;
import tarn.api.store.Write;
import tarn.columns.alter.ColumnConverter;
import tarn.databases.alter.TableAlterer;
import tarn.databases.change.ChangeLog;
import tarn.databases.change.ChangeLogs;
import tarn.databases.change.TableTransaction;
import tarn.databases.connection.CommitAudit;
import tarn.databases.connection.CommitAuditRegistry;
import tarn.databases.connection.DatabaseConnection;

/**
 * Commits writes to a store, and updates the state that depends on them: the last row ids, the commit log, held batches
 * and the table's schema in the ledger.
 */
public final class WriteCommitter {
    private final HeldBatches heldBatches;
    private final PartitionRules partitionRules;
    private final DropExecutor dropExecutor;
    private final CommitAuditRegistry audits;
    private final NetworkTopology topology;
    private final ErrorLog errors;
    private final LargeIntegerGuard largeIntegers;
    private final TableAlterer alterer;
    private final ChangeLogs changeLogs;
    private final FullDiskGate gate;

    public WriteCommitter(
            HeldBatches heldBatches,
            PartitionRules partitionRules,
            DropExecutor dropExecutor,
            CommitAuditRegistry audits,
            NetworkTopology topology,
            ErrorLog errors,
            DiskSpace disk) {
        this.gate = new FullDiskGate(disk);
        this.heldBatches = heldBatches;
        this.partitionRules = partitionRules;
        this.dropExecutor = dropExecutor;
        this.audits = audits;
        this.topology = topology;
        this.errors = errors;
        this.alterer = new TableAlterer(audits, topology);
        this.largeIntegers = new LargeIntegerGuard(topology);
        this.changeLogs = new ChangeLogs(dropExecutor);
    }

    public ChangeLogs changeLogs() {
        return changeLogs;
    }

    public void write(DatabaseConnection connection, List<Write> writes) {
        connection.runShared(() -> {
            // An override of properties must not bring back a table that was dropped after it was decided.
            if (writes.stream()
                    .noneMatch(write -> write.overridesProperties()
                            && connection.schema(write.table()).columns().isEmpty())) {
                commit(
                        connection,
                        writes.stream().map(write -> prepare(connection, write)).toList());
            }
        });
    }

    private Write prepare(DatabaseConnection connection, Write write) {
        Schema stored = connection.schema(write.table());
        Write prepared = TableTransaction.withoutNewKey(write, stored);
        if (stored.properties().lacksAlterationsOf(write.schema().properties())) {
            // Columns must not be renamed while a load compares its keys.
            try (TableTransaction transaction = begin(connection, write.table())) {
                transaction.lockForChange(write.schema());
                alterer.reconcile(connection, List.of(prepared), converted -> {});
            }
        }
        return prepared;
    }

    /** As {@link tarn.api.store.DatabaseCatalog#append}. */
    public List<RowSegment> append(DatabaseConnection connection, List<RowSegment> segments, IntSupplier origin) {
        return gate.append(connection, segments, () -> appendAdmitted(connection, segments, origin));
    }

    private List<RowSegment> appendAdmitted(
            DatabaseConnection connection, List<RowSegment> segments, IntSupplier origin) {
        // In order of name, which is the order of their locks.
        Map<String, List<RowSegment>> byTable = new TreeMap<>();
        segments.forEach(segment -> byTable.computeIfAbsent(segment.table(), table -> new ArrayList<>())
                .add(segment));
        return connection.withSharedLock(() -> {
            List<TableTransaction> transactions = new ArrayList<>();
            List<Write> writes = new ArrayList<>();
            List<RowSegment> stored = new ArrayList<>();
            try {
                byTable.forEach((table, own) -> {
                    TableTransaction transaction = begin(connection, table);
                    transactions.add(transaction);
                    transaction
                            .append(inPresentGeneration(connection, own), origin)
                            .ifPresent(writes::add);
                    stored.addAll(transaction.segments());
                });
                commitSegments(connection, writes, stored);
            } finally {
                transactions.forEach(TableTransaction::close);
            }
            return stored;
        });
    }

    /** The replicas get these segments, and one that still has the dropped table must see that they are not of it. */
    private List<RowSegment> inPresentGeneration(DatabaseConnection connection, List<RowSegment> segments) {
        return segments.stream()
                .map(segment -> segment.withWrite(alterer.inPresentGeneration(connection, segment.write())))
                .toList();
    }

    /** Commits a new change of this member's, unless one with that hash of its id is logged. */
    public ChangeOutcome change(
            DatabaseConnection connection, String table, int origin, String hash, TableChange change) {
        return gate.change(connection, table, change, () -> changeAdmitted(connection, table, origin, hash, change));
    }

    /** As {@link tarn.api.store.DatabaseCatalog#edit}. */
    public void edit(DatabaseConnection connection, String table, int origin, RowEdit edit) {
        change(connection, table, origin, ChangeLog.NO_ID, new TableChange(null, connection.schema(table), edit));
    }

    private ChangeOutcome changeAdmitted(
            DatabaseConnection connection, String table, int origin, String hash, TableChange change) {
        return connection.withSharedLock(() -> {
            try (TableTransaction transaction = begin(connection, table)) {
                transaction.lockForChange(change.schema());
                Optional<Receipt> earlier = changeLogs.of(connection, table).find(hash);
                if (earlier.isPresent()) {
                    return new ChangeOutcome(earlier.get().rows(), true, List.of());
                }
                if (!change.edit().isEmpty()
                        && connection.schema(table).columns().isEmpty()) {
                    // The table was dropped after its rows were read.
                    return new ChangeOutcome(0, false, List.of());
                }
                Write write = transaction.change(origin, hash, change.schema(), change.edit());
                commitSegments(connection, List.of(write), transaction.segments());
                return new ChangeOutcome(write.receipts().get(0).rows(), false, List.of());
            }
        });
    }

    /** Commits a change again as it was, without comparing keys. A receipt that has arrived meanwhile is left out. */
    public void repeat(DatabaseConnection connection, Write change) {
        connection.runShared(() -> {
            try (TableTransaction transaction = begin(connection, change.table())) {
                transaction.lockForChange(change.schema());
                Map<Integer, Long> held = connection.lastRowIds(change.table());
                commit(
                        connection,
                        List.of(change.withReceipts(change.receipts().stream()
                                .filter(receipt -> receipt.lastRowId()
                                        > held.getOrDefault(receipt.batch().member(), 0L))
                                .toList())));
            }
            publishSchema(connection, change.table());
        });
    }

    private TableTransaction begin(DatabaseConnection connection, String table) {
        return new TableTransaction(changeLogs.of(connection, table), write -> {
            List<Write> converted = new ArrayList<>(1);
            alterer.reconcile(connection, List.of(write), converted::addAll);
            return converted.get(0);
        });
    }

    private void commitSegments(DatabaseConnection connection, List<Write> writes, List<RowSegment> segments) {
        if (writes.isEmpty()) {
            return;
        }
        try {
            commit(connection, writes);
        } catch (TarnException failure) {
            if (!wasCommitted(connection, segments.get(0))) {
                throw failure;
            }
            audits.of(connection)
                    .ifPresent(audit -> audit.recordChanges(writes.stream()
                            .map(write -> ColumnConverter.convert(write, connection.schema(write.table())))
                            .toList()));
            writes.forEach(write -> acknowledge(connection, write.receipts()));
        }
        segments.forEach(segment -> dropExecutor.applyToSegment(connection, segment));
        writes.forEach(write -> publishSchema(connection, write.table()));
    }

    private void commit(DatabaseConnection connection, List<Write> writes) {
        alterer.reconcile(connection, writes, current -> store(connection, current));
    }

    private void store(DatabaseConnection connection, List<Write> writes) {
        List<Receipt> receipts = new ArrayList<>();
        List<Write> partitioned = new ArrayList<>();
        for (Write write : writes) {
            largeIntegers.checkWrite(connection, write);
            receipts.addAll(write.receipts());
            partitioned.add(new Write(
                    write.table(),
                    write.schema(),
                    write.rows(),
                    write.receipts(),
                    partitionRules
                            .rule(connection.name(), write.table(), write.schema())
                            .orElse(null),
                    write.overridesProperties(),
                    write.edit()));
        }
        // Audit first, because this commit raises the last row ids and would hide an earlier loss.
        audits.of(connection).ifPresent(CommitAudit::missing);
        heldBatches.beforeWrite(connection.name(), receipts);
        try {
            connection.store().write(connection.database(), partitioned);
        } catch (RuntimeException | OutOfMemoryError failure) {
            writes.forEach(write -> connection.invalidate(write.table()));
            if (connection.database().option("file").isEmpty()) {
                // A server may have been restored to an earlier state.
                connection.invalidateAll();
            }
            throw failure;
        }
        receipts.forEach(
                receipt -> connection.advance(receipt.table(), receipt.batch().member(), receipt.lastRowId()));
        audits.of(connection).ifPresent(audit -> audit.recordChanges(writes));
        acknowledge(connection, receipts);
    }

    private void acknowledge(DatabaseConnection connection, List<Receipt> receipts) {
        audits.of(connection).ifPresent(audit -> audit.acknowledge(receipts));
        heldBatches.afterWrite(connection.name(), receipts);
    }

    /**
     * A server can commit and then lose the connection. Reporting that as a failure would make the caller send the rows
     * twice.
     */
    private static boolean wasCommitted(DatabaseConnection connection, RowSegment segment) {
        try {
            return connection.lastRowIds(segment.table()).getOrDefault(segment.member(), 0L) >= segment.upTo();
        } catch (TarnException unreachable) {
            return false;
        } finally {
            connection.invalidate(segment.table());
        }
    }

    /** Logs a failure instead of throwing it, because the rows are already committed. The next commit retries. */
    private void publishSchema(DatabaseConnection connection, String table) {
        try {
            connection
                    .store()
                    .schema(connection.database(), table)
                    .ifPresent(schema -> topology.publishTable(connection.name(), table, schema));
        } catch (TarnException failure) {
            errors.add("Table %s.%s is not in the ledger yet. %s"
                    .formatted(connection.name(), table, failure.getMessage()));
        }
    }
}
