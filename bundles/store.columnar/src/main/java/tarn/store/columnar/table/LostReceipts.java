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
import tarn.api.store.Damage;
import tarn.api.store.Receipt;
import tarn.api.store.Repair;
import tarn.api.store.RowSource;
import tarn.jdbc.Checksums;
import tarn.jdbc.Receipts;
import tarn.jdbc.Session;
import tarn.store.columnar.file.ChunkFile;

/** The tables that may have lost receipts when their file was rebuilt. Each stays marked until every source has answered. */
public final class LostReceipts {
    private static final String MARK = "lost receipts of ";
    private static final int RECEIPTS_PER_COMMIT = 1_000;

    private final ChunkFile file;
    private final Receipts receipts;

    /** For each marked table, whether it may hold rows whose receipt is lost. */
    private final Map<String, Boolean> marked = new ConcurrentHashMap<>();

    LostReceipts(ChunkFile file, Set<String> tables) {
        this.file = file;
        this.receipts = new Receipts(file);
        Map<String, Long> marks =
                Damaged.unless(() -> file.read(Checksums::all)).orElse(Map.of());
        tables.stream().filter(table -> marks.containsKey(MARK + table)).forEach(table -> marked.put(table, true));
    }

    static void mark(Session session, String table) throws SQLException {
        Checksums.put(session, MARK + table, 1);
    }

    /** Whether a file that has no receipt may be stored all the same. */
    public boolean awaited(String table) {
        return marked.getOrDefault(table, false);
    }

    boolean isMarked(String table) {
        return marked.containsKey(table);
    }

    List<Damage> damage() {
        return marked.keySet().stream()
                .sorted()
                .map(table -> new Damage(
                        table,
                        "Table %s.%s may have lost receipts. The node restores them from its archive and its replicas. Start any replica that is down, or drop its policy if it is gone for good."
                                .formatted(file.name(), table)))
                .toList();
    }

    void unmark(String table) {
        if (isMarked(table)) {
            file.commit(session -> Checksums.remove(session, MARK + table));
            marked.remove(table);
        }
    }

    /** The caller holds the table's rewriting lock. Empty if there is nothing to tell. */
    Optional<Repair> restore(Table table, RowSource source) {
        String name = table.name();
        if (!isMarked(name)) {
            return Optional.empty();
        }
        List<Receipt> offered = new ArrayList<>();
        AtomicLong restored = new AtomicLong();
        boolean reachedAll = source.readReceipts(file.name(), name, receipt -> {
            if (!receipt.standsIn()) {
                offered.add(receipt);
            }
            if (offered.size() == RECEIPTS_PER_COMMIT) {
                restored.addAndGet(storeLost(name, offered));
                offered.clear();
            }
        });
        restored.addAndGet(storeLost(name, offered));
        long left = countStandIns(name);
        if (reachedAll) {
            unmark(name);
        } else {
            marked.put(name, left > 0 || !table.parts().damage().isEmpty());
        }
        boolean givenUp = reachedAll && left > 0;
        String rest = givenUp
                ? " No copy has " + left + " others, so their files would load again if they were sent again."
                : "";
        String text = "Restored %d lost receipts of %s.%s.%s".formatted(restored.get(), file.name(), name, rest);
        return restored.get() > 0 || givenUp ? Optional.of(new Repair(name, 0, 0, text)) : Optional.empty();
    }

    /** In the writer's turn, so that no newer receipt is overwritten. Returns how many were stored. */
    private int storeLost(String table, List<Receipt> offered) {
        return file.exclusively(() -> {
            Map<Integer, Long> holdings = receipts.lastRowIds(table);
            Map<BatchId, Receipt> lost = new LinkedHashMap<>();
            for (Receipt receipt : offered) {
                Receipt fitted =
                        fit(receipt, holdings.getOrDefault(receipt.batch().member(), 0L));
                if (fitted != null) {
                    lost.merge(
                            receipt.batch(),
                            fitted.shown(),
                            (first, next) -> next.lastRowId() > first.lastRowId() ? next : first);
                }
            }
            if (!lost.isEmpty()) {
                file.commit(session -> Receipts.store(session, List.copyOf(lost.values())));
            }
            return lost.size();
        });
    }

    /**
     * Another copy's receipt as it applies to the rows here; null if it is not wanted. The holdings must not grow, or
     * replication would pass over rows.
     */
    private @Nullable Receipt fit(Receipt offered, long held) {
        Receipt own = receipts.find(offered.batch()).orElse(null);
        if (own == null) {
            return offered.lastRowId() <= held ? asRepeat(offered) : null;
        }
        if (!own.standsIn() || offered.lastRowId() < own.lastRowId()) {
            return null;
        }
        if (offered.lastRowId() > held) {
            return offered.endingAt(own.rows(), own.lastRowId());
        }
        // The other copy may have deleted duplicates that this one has yet to.
        return offered.notes().containsKey(Receipt.SAME_AS) ? offered.with(own.rows(), offered.notes()) : offered;
    }

    /** The archive has a receipt as it was first written, before its rows gave way to another copy of their file. */
    private Receipt asRepeat(Receipt offered) {
        if (!offered.notes().containsKey(Receipt.ONCE) || offered.notes().containsKey(Receipt.SAME_AS)) {
            return offered;
        }
        return receipts.withHash(offered.table(), offered.hash()).stream()
                .filter(kept -> kept.rows() > 0 && !kept.notes().containsKey(Receipt.SAME_AS))
                .findFirst()
                .map(kept -> offered.repeating(kept.batch(), 0))
                .orElse(offered);
    }

    private long countStandIns(String table) {
        return file.read(session -> session.number(
                "SELECT count(*) FROM tarn$receipt WHERE table_name = ? AND file_time = 0 AND source = ?",
                table,
                Receipt.STAND_IN));
    }
}
