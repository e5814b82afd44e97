package tarn.ha.state;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntSupplier;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.error.TarnException;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.api.store.BatchId;
import tarn.api.store.DatabaseCatalog;
import tarn.api.store.HighWaterMarks;
import tarn.api.store.Receipt;
import tarn.api.store.RowSegment;
import tarn.kit.receipt.RejectedPositions;
import tarn.kit.receipt.RemainingRows;

/**
 * Deletes the extra copies of a file that several members loaded. Every member picks the same copy to keep, without
 * coordination. A copy whose rows were dropped or deleted is never the one.
 */
final class DuplicateBatchResolver {
    /** Exceeds the number of receipts in all the transactions that a crash can leave unchecked. */
    private static final int RECENT_RECEIPTS = 4_096;

    private static final int RANGES_PER_DELETE = 200;

    private static final Comparator<Receipt> WINNER_FIRST = Comparator.comparing(
            Receipt::batch, Comparator.comparingInt(BatchId::member).thenComparingLong(BatchId::id));

    private final DatabaseCatalog databases;
    private final Set<String> sweptDatabases = ConcurrentHashMap.newKeySet();
    private final Set<LoadedFileKey> unresolved = ConcurrentHashMap.newKeySet();

    private record LoadedFileKey(String dbms, String table, String hash) {}

    DuplicateBatchResolver(DatabaseCatalog databases) {
        this.databases = databases;
    }

    /**
     * Appends segments and deletes the losing copies, so that no query sees both. A deletion that fails is left to
     * {@link #sweep}. Nothing else may append to the database meanwhile.
     */
    List<RowSegment> append(String dbms, List<RowSegment> segments, IntSupplier origin) {
        List<Receipt> duplicates = segments.stream()
                .flatMap(segment -> segment.write().receipts().stream())
                .filter(receipt -> isLoadedByAnotherMember(dbms, receipt))
                .toList();
        if (duplicates.isEmpty()) {
            return databases.append(dbms, segments, origin);
        }
        List<RowSegment> stored = new ArrayList<>();
        databases.runAtomically(dbms, () -> {
            stored.addAll(databases.append(dbms, segments, origin));
            duplicates.forEach(receipt -> tryResolve(dbms, receipt));
        });
        return stored;
    }

    private boolean isLoadedByAnotherMember(String dbms, Receipt receipt) {
        return receipt.notes().containsKey(Receipt.ONCE)
                && databases.lastRowIds(dbms, receipt.table()).keySet().stream()
                        .anyMatch(member -> member != receipt.batch().member() && !HighWaterMarks.countsChanges(member))
                && !databases
                        .receiptsWithHash(dbms, receipt.table(), receipt.hash())
                        .isEmpty();
    }

    /** Retries the failed deletions. The first call also checks the receipts stored just before the last stop. */
    void sweep(String dbms) {
        if (!sweptDatabases.contains(dbms)) {
            databases
                    .changes(dbms, Math.max(0, databases.lastSequence(dbms) - RECENT_RECEIPTS), RECENT_RECEIPTS)
                    .forEach(change -> tryResolve(dbms, change.receipt()));
            sweptDatabases.add(dbms);
        }
        for (LoadedFileKey file : List.copyOf(unresolved)) {
            if (file.dbms().equals(dbms)) {
                resolve(file);
                unresolved.remove(file);
            }
        }
    }

    private void tryResolve(String dbms, Receipt receipt) {
        if (receipt.notes().containsKey(Receipt.ONCE)) {
            LoadedFileKey file = new LoadedFileKey(dbms, receipt.table(), receipt.hash());
            try {
                resolve(file);
            } catch (TarnException failure) {
                unresolved.add(file);
            }
        }
    }

    private void resolve(LoadedFileKey file) {
        // A primary key settles the copies by its own order, which may keep the other one.
        if (databases.lastRowIds(file.dbms(), file.table()).size() < 2
                || databases
                        .schema(file.dbms(), file.table())
                        .filter(schema -> !schema.properties().primaryKey().isEmpty())
                        .isPresent()) {
            return;
        }
        List<Receipt> all = databases.receiptsWithHash(file.dbms(), file.table(), file.hash()).stream()
                .filter(receipt -> receipt.notes().containsKey(Receipt.ONCE))
                .sorted(WINNER_FIRST)
                .toList();
        List<Receipt> copies = all.size() < 2 ? all : withoutGoneCopies(file, all);
        if (copies.size() < 2) {
            return;
        }
        Receipt winner = copies.get(0);
        BitSet missingFromEarlier = RejectedPositions.of(winner);
        for (Receipt loser : copies.subList(1, copies.size())) {
            BitSet rejected = RejectedPositions.of(loser);
            deleteDuplicateRows(file.dbms(), loser, winner.batch(), rejected, missingFromEarlier);
            missingFromEarlier.and(rejected);
        }
    }

    /** A copy is gone if it has no rows, or if the file was loaded again by a member that found it so. */
    private List<Receipt> withoutGoneCopies(LoadedFileKey file, List<Receipt> all) {
        RemainingRows rows = new RemainingRows(databases, file.dbms(), file.table());
        List<Receipt> copies = new ArrayList<>();
        for (Receipt copy : all) {
            if (rows.of(copy) == 0) {
                continue;
            }
            if (all.stream().anyMatch(later -> later.supersedes(copy))) {
                // The reloaded file has arrived before the drop or the delete that made room for it.
                databases.delete(file.dbms(), file.table(), HighWaterMarks.rowsOf(copy.batch()), List.of());
            } else {
                copies.add(copy);
            }
        }
        return copies;
    }

    /**
     * Deletes the rows of a copy that an earlier copy also has. Members with different column types may have rejected
     * different rows, so some rows may stay.
     *
     * @param rejected the positions in the file of the rows that this copy lacks
     * @param missingFromEarlier the positions of the rows that all earlier copies lack
     */
    private void deleteDuplicateRows(
            String dbms, Receipt loser, BatchId winner, BitSet rejected, BitSet missingFromEarlier) {
        long before = loser.lastRowId() - loser.rowsLoaded();
        List<Expr> ranges = new ArrayList<>();
        long kept = 0;
        long after = before;
        int skipped = 0;
        int nextRejected = rejected.nextSetBit(0);
        for (int position = missingFromEarlier.nextSetBit(0);
                position >= 0;
                position = missingFromEarlier.nextSetBit(position + 1)) {
            for (; nextRejected >= 0 && nextRejected < position; skipped++) {
                nextRejected = rejected.nextSetBit(nextRejected + 1);
            }
            long rowId = before + 1 + position - skipped;
            if (nextRejected != position && rowId <= loser.lastRowId()) {
                addRange(ranges, after, rowId - 1);
                after = rowId;
                kept++;
            }
        }
        addRange(ranges, after, loser.lastRowId());
        if (kept >= loser.rows()) {
            return;
        }
        for (int from = 0; from < ranges.size(); from += RANGES_PER_DELETE) {
            int to = Math.min(ranges.size(), from + RANGES_PER_DELETE);
            Expr inRanges =
                    to - from == 1 ? ranges.get(from) : new Expr.Call(Op.OR, ColumnType.BOOL, ranges.subList(from, to));
            // The receipt goes last, so that a crash leaves the rest to the next sweep.
            List<Receipt> trimmed = to == ranges.size() ? List.of(loser.asDuplicateOf(winner, kept)) : List.of();
            databases.delete(
                    dbms, loser.table(), Expr.test(Op.AND, HighWaterMarks.rowsOf(loser.batch()), inRanges), trimmed);
        }
    }

    private static void addRange(List<Expr> ranges, long after, long upTo) {
        if (upTo > after) {
            ranges.add(Expr.test(
                    Op.AND,
                    HighWaterMarks.compare(Column.ROW_ID, Op.GREATER, after),
                    HighWaterMarks.compare(Column.ROW_ID, Op.LESS_OR_EQUAL, upTo)));
        }
    }
}
