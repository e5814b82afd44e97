package tarn.ha;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import tarn.api.error.TarnException;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.api.store.BatchId;
import tarn.api.store.Databases;
import tarn.api.store.Holdings;
import tarn.api.store.Receipt;
import tarn.api.store.Segment;

/** Makes a file that several members loaded count once. Each member keeps the same copy, without asking the others. */
final class Duplicates {
    /** More receipts than the transactions that a crash can leave unchecked hold between them. */
    private static final int RECENT = 4_096;

    private static final Comparator<Receipt> WINNER_FIRST = Comparator.comparing(
            Receipt::batch, Comparator.comparingInt(BatchId::member).thenComparingLong(BatchId::id));

    private final Databases databases;
    private final Set<String> swept = ConcurrentHashMap.newKeySet();
    private final Set<Unchecked> unchecked = ConcurrentHashMap.newKeySet();

    private record Unchecked(String dbms, String table, String hash) {}

    Duplicates(Databases databases) {
        this.databases = databases;
    }

    /**
     * Appends segments, and deletes the copies that lose, with no query seeing both. What cannot be deleted now is left to
     * {@link #sweep}. Nothing else may append to the database meanwhile.
     */
    void append(String dbms, List<Segment> segments) {
        List<Receipt> repeated = segments.stream()
                .flatMap(segment -> segment.write().receipts().stream())
                .filter(receipt -> loadedByAnother(dbms, receipt))
                .toList();
        if (repeated.isEmpty()) {
            databases.append(dbms, segments);
        } else {
            databases.together(dbms, () -> {
                databases.append(dbms, segments);
                repeated.forEach(receipt -> check(dbms, receipt));
            });
        }
    }

    private boolean loadedByAnother(String dbms, Receipt receipt) {
        return receipt.notes().containsKey(Receipt.ONCE)
                && databases.lastRowIds(dbms, receipt.table()).keySet().stream()
                        .anyMatch(member -> member != receipt.batch().member())
                && !databases
                        .receiptsWithHash(dbms, receipt.table(), receipt.hash())
                        .isEmpty();
    }

    /** Checks what an earlier run stored last, once, and whatever failed to be checked since. */
    void sweep(String dbms) {
        if (!swept.contains(dbms)) {
            databases
                    .changes(dbms, Math.max(0, databases.lastSequence(dbms) - RECENT), RECENT)
                    .forEach(change -> check(dbms, change.receipt()));
            swept.add(dbms);
        }
        for (Unchecked file : List.copyOf(unchecked)) {
            if (file.dbms().equals(dbms)) {
                resolve(file);
                unchecked.remove(file);
            }
        }
    }

    private void check(String dbms, Receipt receipt) {
        if (receipt.notes().containsKey(Receipt.ONCE)) {
            Unchecked file = new Unchecked(dbms, receipt.table(), receipt.hash());
            try {
                resolve(file);
            } catch (TarnException failure) {
                unchecked.add(file);
            }
        }
    }

    private void resolve(Unchecked file) {
        if (databases.lastRowIds(file.dbms(), file.table()).size() < 2) {
            return;
        }
        List<Receipt> copies = databases.receiptsWithHash(file.dbms(), file.table(), file.hash()).stream()
                .filter(receipt -> receipt.notes().containsKey(Receipt.ONCE))
                .sorted(WINNER_FIRST)
                .toList();
        for (int i = 1; i < copies.size(); i++) {
            if (!copies.get(i).notes().containsKey(Receipt.SAME_AS)) {
                delete(file.dbms(), copies.get(i), copies.get(0).batch());
            }
        }
    }

    private void delete(String dbms, Receipt loser, BatchId winner) {
        Map<String, String> notes = new HashMap<>(loser.notes());
        notes.put(Receipt.SAME_AS, winner.member() + "." + winner.id());
        Expr rows = Expr.test(
                Op.AND,
                Holdings.rowsOf(loser.batch()),
                Holdings.rowsOf(loser.batch().member(), loser.lastRowId() - loser.rows(), loser.lastRowId()));
        databases.delete(dbms, loser.table(), rows, List.of(loser.with(0, notes)));
    }
}
