package tarn.databases.write;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Op;
import tarn.api.store.BatchId;
import tarn.api.store.HighWaterMarks;
import tarn.api.store.Receipt;
import tarn.api.wiring.Switchboard;
import tarn.columns.time.Timestamps;

/**
 * Hides from queries the streaming batches that are stored but still held back. Each member has at most one in a table.
 */
public final class HeldBatches {
    /**
     * By database and table, then by member: the batch and the {@code System.nanoTime()} at which it becomes visible.
     * Wall clocks are not used, because they can jump and differ between nodes.
     */
    private final Map<List<String>, Map<Integer, Map.Entry<BatchId, Long>>> byTable;

    public HeldBatches(Switchboard switchboard) {
        byTable = switchboard.retain("databases.held", ConcurrentHashMap::new);
    }

    /**
     * Hides the batches whose receipts mark them as held. It runs before the commit, so that no scan sees their rows.
     */
    void beforeWrite(String dbms, List<Receipt> receipts) {
        for (Receipt receipt : receipts) {
            if (receipt.notes().containsKey(Receipt.HELD_UNTIL)) {
                long visibleAtNanos =
                        System.nanoTime() + TimeUnit.MICROSECONDS.toNanos(receipt.heldMicros(Timestamps.now()));
                byTable.computeIfAbsent(List.of(dbms, receipt.table()), table -> new ConcurrentHashMap<>())
                        .put(receipt.batch().member(), Map.entry(receipt.batch(), visibleAtNanos));
            }
        }
    }

    /** Releases the batches whose receipts no longer mark them as held. */
    void afterWrite(String dbms, List<Receipt> receipts) {
        if (byTable.isEmpty()) {
            return;
        }
        for (Receipt receipt : receipts) {
            Map<Integer, Map.Entry<BatchId, Long>> held = byTable.get(List.of(dbms, receipt.table()));
            if (held != null && !receipt.notes().containsKey(Receipt.HELD_UNTIL)) {
                held.computeIfPresent(
                        receipt.batch().member(),
                        (member, hidden) -> hidden.getKey().equals(receipt.batch()) ? null : hidden);
            }
        }
    }

    /** Adds a filter to the fragment that excludes the rows of held batches. */
    public Fragment restrictToVisible(String dbms, Fragment fragment) {
        Fragment narrowed = fragment;
        for (Map.Entry<BatchId, Long> held :
                byTable.getOrDefault(List.of(dbms, fragment.table()), Map.of()).values()) {
            if (held.getValue() - System.nanoTime() > 0) {
                narrowed = narrowed.and(Expr.test(Op.NOT, HighWaterMarks.rowsOf(held.getKey())));
            }
        }
        return narrowed;
    }
}
