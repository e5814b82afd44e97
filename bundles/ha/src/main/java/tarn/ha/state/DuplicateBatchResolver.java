package tarn.ha.state;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntSupplier;
import java.util.function.ToIntBiFunction;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.TableSettings;
import tarn.api.error.TarnException;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.api.store.BatchId;
import tarn.api.store.DatabaseCatalog;
import tarn.api.store.HighWaterMarks;
import tarn.api.store.Receipt;
import tarn.api.store.RowEdit;
import tarn.api.store.RowSegment;
import tarn.api.store.RowSet;
import tarn.ha.protocol.ReplicatedTable;
import tarn.kit.receipt.RejectedPositions;
import tarn.kit.receipt.RemainingRows;

/**
 * Deletes the extra copies of a file that several members loaded. Every member picks the same copy to keep, without
 * coordination. A copy whose rows were dropped or deleted is never the one. The one that is kept takes over the
 * updates and deletes of the others.
 */
final class DuplicateBatchResolver {
    /** Exceeds the number of receipts in all the transactions that a crash can leave unchecked. */
    private static final int RECENT_RECEIPTS = 4_096;

    private static final int RANGES_PER_DELETE = 200;
    private static final int MAX_WATCHED_FILES = 256;

    private static final Comparator<Receipt> WINNER_FIRST = Comparator.comparing(
            Receipt::batch, Comparator.comparingInt(BatchId::member).thenComparingLong(BatchId::id));

    private final DatabaseCatalog databases;
    private final Set<String> sweptDatabases = ConcurrentHashMap.newKeySet();
    private final Set<LoadedFileKey> unresolved = ConcurrentHashMap.newKeySet();

    private final ToIntBiFunction<String, Collection<String>> origins;

    /** The latest files of which a copy was deleted here, oldest first. */
    private final Map<LoadedFileKey, DeletedCopies> watched = Collections.synchronizedMap(new LinkedHashMap<>());

    /** @param changes the marks of the table's changes when the file was last found to have rows */
    private record DeletedCopies(RowSet rows, Map<Integer, Long> changes) {}

    private record LoadedFileKey(String dbms, String table, String hash) {}

    DuplicateBatchResolver(DatabaseCatalog databases, ToIntBiFunction<String, Collection<String>> origins) {
        this.origins = origins;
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
        Map<LoadedFileKey, DeletedCopies> files;
        synchronized (watched) {
            files = Map.copyOf(watched);
        }
        files.forEach((file, copies) -> {
            if (file.dbms().equals(dbms)) {
                logDeletionIfEmptied(file, copies);
            }
        });
    }

    /**
     * A member that meets the kept copy only after a DELETE has emptied it keeps its own. So the deletion of that one,
     * which each member otherwise makes by itself, then goes to the replicas as a change.
     */
    private void logDeletionIfEmptied(LoadedFileKey file, DeletedCopies copies) {
        Map<Integer, Long> changes = HighWaterMarks.ofChanges(databases.lastRowIds(file.dbms(), file.table()));
        if (changes.equals(copies.changes())) {
            return;
        }
        RemainingRows rows = new RemainingRows(databases, file.dbms(), file.table());
        if (changes.isEmpty() || hasHadKey(file)) {
            watched.remove(file, copies);
        } else if (databases.receiptsWithHash(file.dbms(), file.table(), file.hash()).stream()
                .anyMatch(copy -> rows.of(copy) > 0)) {
            watched.replace(file, copies, new DeletedCopies(copies.rows(), changes));
        } else {
            databases.edit(file.dbms(), file.table(), originFor(file), RowEdit.deleting(copies.rows()));
            watched.remove(file, copies);
        }
    }

    /** Remembers a copy that has no rows left because another was kept. */
    private void watch(LoadedFileKey file, Receipt copy) {
        RowSet rows = new RowSet();
        rows.addRange(copy.batch().member(), CopyEditTransfer.firstRowId(copy), copy.lastRowId());
        synchronized (watched) {
            Optional.ofNullable(watched.remove(file)).ifPresent(earlier -> rows.addAll(earlier.rows()));
            watched.put(file, new DeletedCopies(rows, Map.of()));
            if (watched.size() > MAX_WATCHED_FILES) {
                watched.remove(watched.keySet().iterator().next());
            }
        }
    }

    private int originFor(LoadedFileKey file) {
        return origins.applyAsInt(file.dbms(), List.of(file.table()));
    }

    private boolean hasHadKey(LoadedFileKey file) {
        return databases
                .schema(file.dbms(), file.table())
                .filter(schema -> schema.properties().hasSetting(TableSettings.PRIMARY_KEY))
                .isPresent();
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
        all.stream()
                .filter(copy -> copy.notes().containsKey(Receipt.SAME_AS) && copy.rows() == 0)
                .forEach(copy -> watch(file, copy));
        List<Receipt> copies = all.size() < 2 ? all : withoutGoneCopies(file, all);
        RemainingRows rows = new RemainingRows(databases, file.dbms(), file.table());
        // A key that was dropped may have left some rows of each copy.
        if (copies.size() < 2
                || (hasHadKey(file) && copies.stream().anyMatch(copy -> rows.of(copy) < copy.rowsLoaded()))) {
            return;
        }
        Receipt winner = copies.get(0);
        BitSet missingFromEarlier = RejectedPositions.of(winner);
        for (Receipt loser : copies.subList(1, copies.size())) {
            BitSet rejected = RejectedPositions.of(loser);
            deleteDuplicateRows(file, loser, winner, rejected, missingFromEarlier);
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
            LoadedFileKey file, Receipt loser, Receipt winner, BitSet rejected, BitSet missingFromEarlier) {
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
        new CopyEditTransfer(databases, new ReplicatedTable(file.dbms(), file.table()), loser, winner)
                .run(() -> originFor(file));
        for (int from = 0; from < ranges.size(); from += RANGES_PER_DELETE) {
            int to = Math.min(ranges.size(), from + RANGES_PER_DELETE);
            Expr inRanges =
                    to - from == 1 ? ranges.get(from) : new Expr.Call(Op.OR, ColumnType.BOOL, ranges.subList(from, to));
            // The receipt goes last, so that a crash leaves the rest to the next sweep.
            List<Receipt> trimmed =
                    to == ranges.size() ? List.of(loser.asDuplicateOf(winner.batch(), kept)) : List.of();
            databases.delete(
                    file.dbms(),
                    loser.table(),
                    Expr.test(Op.AND, HighWaterMarks.rowsOf(loser.batch()), inRanges),
                    trimmed);
        }
        if (kept == 0) {
            watch(file, loser);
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
