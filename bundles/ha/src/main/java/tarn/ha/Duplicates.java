package tarn.ha;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.error.TarnException;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.api.store.BatchId;
import tarn.api.store.Databases;
import tarn.api.store.Holdings;
import tarn.api.store.Receipt;
import tarn.api.store.Segment;
import tarn.kit.RejectedPositions;

/** Makes a file that several members loaded count once. Each member keeps the same copy, without asking the others. */
final class Duplicates {
    /** More receipts than the transactions that a crash can leave unchecked hold between them. */
    private static final int RECENT = 4_096;

    private static final int STRETCHES_AT_ONCE = 200;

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
        if (copies.size() < 2) {
            return;
        }
        Receipt winner = copies.get(0);
        BitSet untaken = RejectedPositions.of(winner);
        for (Receipt loser : copies.subList(1, copies.size())) {
            BitSet rejected = RejectedPositions.of(loser);
            trim(file.dbms(), loser, winner.batch(), rejected, untaken);
            untaken.and(rejected);
        }
    }

    /**
     * Deletes the rows of a copy that an earlier copy has. Members whose columns had different types refused different
     * rows, so some may stay.
     *
     * @param rejected the positions in the file of the rows that this copy lacks
     * @param untaken those that all earlier copies lack
     */
    private void trim(String dbms, Receipt loser, BatchId winner, BitSet rejected, BitSet untaken) {
        long before = loser.lastRowId() - loser.rowsLoaded();
        List<Expr> stretches = new ArrayList<>();
        long kept = 0;
        long after = before;
        int skipped = 0;
        int nextRejected = rejected.nextSetBit(0);
        for (int position = untaken.nextSetBit(0); position >= 0; position = untaken.nextSetBit(position + 1)) {
            for (; nextRejected >= 0 && nextRejected < position; skipped++) {
                nextRejected = rejected.nextSetBit(nextRejected + 1);
            }
            long rowId = before + 1 + position - skipped;
            if (nextRejected != position && rowId <= loser.lastRowId()) {
                addStretch(stretches, after, rowId - 1);
                after = rowId;
                kept++;
            }
        }
        addStretch(stretches, after, loser.lastRowId());
        if (kept >= loser.rows()) {
            return;
        }
        for (int from = 0; from < stretches.size(); from += STRETCHES_AT_ONCE) {
            int to = Math.min(stretches.size(), from + STRETCHES_AT_ONCE);
            Expr some = to - from == 1
                    ? stretches.get(from)
                    : new Expr.Call(Op.OR, ColumnType.BOOL, stretches.subList(from, to));
            // The receipt goes last, so that a crash leaves the rest to the next sweep.
            List<Receipt> trimmed = to == stretches.size() ? List.of(loser.repeating(winner, kept)) : List.of();
            databases.delete(dbms, loser.table(), Expr.test(Op.AND, Holdings.rowsOf(loser.batch()), some), trimmed);
        }
    }

    private static void addStretch(List<Expr> stretches, long after, long upTo) {
        if (upTo > after) {
            stretches.add(Expr.test(
                    Op.AND,
                    Holdings.compare(Column.ROW_ID, Op.GREATER, after),
                    Holdings.compare(Column.ROW_ID, Op.LESS_OR_EQUAL, upTo)));
        }
    }
}
