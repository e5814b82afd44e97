package tarn.databases;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Op;
import tarn.api.store.Holdings;
import tarn.api.store.Receipt;
import tarn.api.wiring.Switchboard;
import tarn.columns.time.Timestamps;

/** The streaming batches that are stored but not yet queryable. Each member has at most one in a table. */
final class HeldBatches {
    private final Map<List<String>, Map<Integer, Receipt>> byTable;

    HeldBatches(Switchboard switchboard) {
        byTable = switchboard.retain("databases.held", ConcurrentHashMap::new);
    }

    /** Hides the batches that ask for it, before their rows can be seen. */
    void beforeWrite(String dbms, List<Receipt> receipts) {
        for (Receipt receipt : receipts) {
            if (receipt.notes().containsKey(Receipt.HELD_UNTIL)) {
                byTable.computeIfAbsent(List.of(dbms, receipt.table()), table -> new ConcurrentHashMap<>())
                        .put(receipt.batch().member(), receipt);
            }
        }
    }

    /** Shows the batches that no longer ask to be hidden. */
    void afterWrite(String dbms, List<Receipt> receipts) {
        if (byTable.isEmpty()) {
            return;
        }
        for (Receipt receipt : receipts) {
            Map<Integer, Receipt> held = byTable.get(List.of(dbms, receipt.table()));
            if (held != null && !receipt.notes().containsKey(Receipt.HELD_UNTIL)) {
                held.computeIfPresent(
                        receipt.batch().member(),
                        (member, hidden) -> hidden.batch().equals(receipt.batch()) ? null : hidden);
            }
        }
    }

    /** The fragment, kept to the rows that may be seen. */
    Fragment visible(String dbms, Fragment fragment) {
        Fragment narrowed = fragment;
        for (Receipt held :
                byTable.getOrDefault(List.of(dbms, fragment.table()), Map.of()).values()) {
            if (held.number(Receipt.HELD_UNTIL) > Timestamps.now()) {
                narrowed = narrowed.and(Expr.test(Op.NOT, Holdings.rowsOf(held.batch())));
            }
        }
        return narrowed;
    }
}
