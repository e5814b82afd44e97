package tarn.store.columnar.table;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import tarn.api.store.BatchId;
import tarn.api.store.DamageReport;
import tarn.api.store.Receipt;
import tarn.api.store.RepairResult;
import tarn.api.store.RepairSource;
import tarn.jdbc.ChecksumTable;
import tarn.jdbc.ReceiptTable;
import tarn.jdbc.SqlSession;
import tarn.store.columnar.file.ChunkFile;
import tarn.store.columnar.file.DamageTolerantRead;

/**
 * Tracks the tables that may have lost receipts when their file was rebuilt, and restores those receipts. A table stays
 * marked until every repair source has answered.
 */
public final class LostReceiptTracker {
    private static final String MARK_PREFIX = "lost receipts of ";
    private static final int RECEIPTS_PER_COMMIT = 1_000;

    private final ChunkFile file;
    private final ReceiptTable receipts;

    /** For each marked table, whether it may hold rows whose receipt is lost. */
    private final Map<String, Boolean> marked = new ConcurrentHashMap<>();

    LostReceiptTracker(ChunkFile file, Set<String> tables) {
        this.file = file;
        this.receipts = new ReceiptTable(file);
        Map<String, Long> marks = DamageTolerantRead.attempt(() -> file.read(ChecksumTable::readAll))
                .orElse(Map.of());
        tables.stream()
                .filter(table -> marks.containsKey(MARK_PREFIX + table))
                .forEach(table -> marked.put(table, true));
    }

    public static void mark(SqlSession session, String table) throws SQLException {
        ChecksumTable.put(session, MARK_PREFIX + table, 1);
    }

    /**
     * Whether the table may hold rows whose receipt is lost. A missing receipt then does not prove that a batch was
     * never loaded.
     */
    public boolean isAwaitingReceipts(String table) {
        return marked.getOrDefault(table, false);
    }

    public boolean isMarked(String table) {
        return marked.containsKey(table);
    }

    List<DamageReport> damage() {
        return marked.keySet().stream()
                .sorted()
                .map(table -> new DamageReport(
                        table,
                        "Table %s.%s may have lost receipts. The node restores them from its archive and its replicas. Start any replica that is down, or drop its policy if it is gone for good."
                                .formatted(file.name(), table)))
                .toList();
    }

    void unmark(String table) {
        if (isMarked(table)) {
            file.commit(session -> ChecksumTable.remove(session, MARK_PREFIX + table));
            marked.remove(table);
        }
    }

    /**
     * Restores a table's lost receipts. Empty if there is nothing to report. The caller holds the table's rewrite lock.
     */
    public Optional<RepairResult> restore(ColumnarTable table, RepairSource source) {
        String name = table.name();
        if (!isMarked(name)) {
            return Optional.empty();
        }
        List<Receipt> offered = new ArrayList<>();
        AtomicLong restored = new AtomicLong();
        boolean reachedAll = source.readReceipts(file.name(), name, receipt -> {
            if (!receipt.isStandIn()) {
                offered.add(receipt);
            }
            if (offered.size() == RECEIPTS_PER_COMMIT) {
                restored.addAndGet(storeLost(name, offered));
                offered.clear();
            }
        });
        restored.addAndGet(storeLost(name, offered));
        long standIns = countStandIns(name);
        if (reachedAll) {
            unmark(name);
        } else {
            marked.put(name, standIns > 0 || !table.parts().damage().isEmpty());
        }
        boolean abandoned = reachedAll && standIns > 0;
        String suffix = abandoned
                ? " No copy has " + standIns + " others, so their files would load again if they were sent again."
                : "";
        String text = "Restored %d lost receipts of %s.%s.%s".formatted(restored.get(), file.name(), name, suffix);
        return restored.get() > 0 || abandoned ? Optional.of(new RepairResult(name, 0, 0, text)) : Optional.empty();
    }

    /** Returns how many receipts were stored. It holds the write lock, so that no newer receipt is overwritten. */
    private int storeLost(String table, List<Receipt> offered) {
        return file.withWriteLock(() -> {
            Map<Integer, Long> highWaterMarks = receipts.lastRowIds(table);
            Map<BatchId, Receipt> lost = new LinkedHashMap<>();
            for (Receipt receipt : offered) {
                Receipt adapted = adaptToLocalRows(
                        receipt, highWaterMarks.getOrDefault(receipt.batch().member(), 0L));
                if (adapted != null) {
                    lost.merge(
                            receipt.batch(),
                            adapted.released(),
                            (first, next) -> next.lastRowId() > first.lastRowId() ? next : first);
                }
            }
            if (!lost.isEmpty()) {
                file.commit(session -> ReceiptTable.store(session, List.copyOf(lost.values())));
            }
            return lost.size();
        });
    }

    /**
     * Adjusts another copy's receipt to the local rows; null if it is not needed. It must not raise the high-water
     * mark, or replication would skip rows.
     */
    private @Nullable Receipt adaptToLocalRows(Receipt offered, long lastRowId) {
        Receipt local = receipts.find(offered.batch()).orElse(null);
        if (local == null) {
            return offered.lastRowId() <= lastRowId ? markIfDuplicate(offered) : null;
        }
        if (!local.isStandIn() || offered.lastRowId() < local.lastRowId()) {
            return null;
        }
        if (offered.lastRowId() > lastRowId) {
            return offered.endingAt(local.rows(), local.lastRowId());
        }
        // The other copy may have deleted duplicate rows that this copy still has.
        return offered.notes().containsKey(Receipt.SAME_AS) ? offered.with(local.rows(), offered.notes()) : offered;
    }

    /** The archive keeps a receipt as it was first written, even if its batch was later found to be a duplicate. */
    private Receipt markIfDuplicate(Receipt offered) {
        if (!offered.notes().containsKey(Receipt.ONCE) || offered.notes().containsKey(Receipt.SAME_AS)) {
            return offered;
        }
        return receipts.withHash(offered.table(), offered.hash()).stream()
                .filter(kept ->
                        kept.rows() > 0 && !kept.notes().containsKey(Receipt.SAME_AS) && !offered.supersedes(kept))
                .findFirst()
                .map(kept -> offered.asDuplicateOf(kept.batch(), 0))
                .orElse(offered);
    }

    private long countStandIns(String table) {
        return file.read(session -> session.queryLong(
                "SELECT count(*) FROM tarn$receipt WHERE table_name = ? AND file_time = 0 AND source = ?",
                table,
                Receipt.STAND_IN));
    }
}
