package tarn.databases.write;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tarn.api.change.RowChange;
import tarn.api.data.Rows;
import tarn.api.recovery.MissingRows;
import tarn.api.recovery.RestoreStage;
import tarn.api.store.HighWaterMarks;
import tarn.api.store.Receipt;
import tarn.api.store.RowEdit;
import tarn.api.store.RowSet;
import tarn.api.store.Write;
import tarn.columns.vector.BlockOps;
import tarn.databases.connection.CommitAudit;
import tarn.databases.connection.DatabaseConnection;
import tarn.databases.connection.JournalEntry;

/**
 * Repeats a table's lost changes from its journal. Every entry from the first lost one on is applied again, in the
 * journal's order, so doing it twice does no harm.
 */
public final class ChangeReplayer {
    private final DatabaseConnection connection;
    private final String table;
    private final CommitAudit audit;
    private final WriteCommitter committer;
    private final RestoreStage stage;

    /** The table's high-water marks. */
    private final Map<Integer, Long> stored;

    /** By negated origin, up to where its changes have been repeated without a gap. */
    private final Map<Integer, Long> repeated;

    private boolean begun;

    /** @param stored the table's high-water marks */
    public ChangeReplayer(
            DatabaseConnection connection,
            String table,
            Map<Integer, Long> stored,
            CommitAudit audit,
            WriteCommitter committer,
            RestoreStage stage) {
        this.connection = connection;
        this.table = table;
        this.stored = new HashMap<>(stored);
        this.repeated = new HashMap<>(stored);
        this.audit = audit;
        this.committer = committer;
        this.stage = stage;
    }

    /** Returns whether the journal had all of the missing changes, with their values. */
    public boolean run() {
        List<MissingRows> missing = audit.missing();
        audit.journal(table).read(this::repeat);
        return missing.stream()
                .filter(changes -> changes.areChanges() && changes.table().equals(table))
                .allMatch(changes -> repeated.getOrDefault(changes.origin(), 0L) >= changes.upTo());
    }

    private void repeat(JournalEntry entry) throws IOException {
        long held = stored.getOrDefault(entry.member(), 0L);
        boolean lost = entry.position() > held;
        begun |= lost;
        if (!begun) {
            return;
        }
        Optional<Rows> values = audit.journal(table).valuesOf(entry);
        RowChange change = RowChange.of(entry.receipt());
        if (values.isPresent() && entry.after() <= repeated.getOrDefault(entry.member(), 0L)) {
            repeated.merge(entry.member(), entry.position(), Math::max);
        }
        boolean exact = values.isPresent() && entry.after() <= held;
        boolean done = lost
                && switch (stage) {
                    case BEGUN -> false;
                    case AWAITING_REPLICAS -> exact && HighWaterMarks.covers(stored, change.requiredMarks());
                    case ENDED -> exact;
                    case GIVEN_UP -> true;
                };
        if (done && !exact) {
            long id = entry.receipt().batch().id();
            audit.log()
                    .skip(new MissingRows(
                            table,
                            entry.member(),
                            held,
                            values.isPresent() ? entry.after() : entry.position(),
                            id,
                            id));
        }
        RowSet deleted = storedAmong(change.deleted());
        RowSet updated = storedAmong(change.updated());
        if (values.isEmpty()) {
            if (done) {
                deleted.addAll(updated);
            }
            updated = new RowSet();
        }
        Receipt original = entry.receipt();
        Receipt receipt = deleted.count() + updated.count() == original.rows() && values.isPresent()
                ? original
                : new RowChange(change.stamp(), deleted, updated, change.columns())
                        .toReceipt(
                                original.batch().id(),
                                table,
                                original.hash(),
                                original.fileTimeMicros(),
                                entry.position());
        Write write =
                new Write(table, entry.schema(), RowEdit.NONE.values(), done ? List.of(receipt) : List.of(), null);
        Rows newValues = updated.isEmpty() ? RowEdit.NONE.values() : only(updated, values.orElseThrow());
        committer.repeat(connection, write.withEdit(new RowEdit(deleted, updated, newValues)));
        if (done) {
            stored.put(entry.member(), entry.position());
        }
    }

    /** A receipt must not name rows that never come back, or a replica would wait for them. */
    private RowSet storedAmong(RowSet rows) {
        RowSet beyond = new RowSet();
        rows.lastRowIds().forEach((origin, last) -> beyond.addRange(origin, stored.getOrDefault(origin, 0L) + 1, last));
        return rows.without(beyond);
    }

    private static Rows only(RowSet rows, Rows values) {
        return reader -> values.forEach(block -> {
            int[] positions = rows.positionsIn(block).stream().toArray();
            if (positions.length > 0) {
                reader.accept(BlockOps.take(block, positions));
            }
        });
    }
}
