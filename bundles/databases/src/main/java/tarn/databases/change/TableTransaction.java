package tarn.databases.change;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.function.IntSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tarn.api.change.RowChange;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.data.TableProperties;
import tarn.api.data.TableSettings;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.store.HighWaterMarks;
import tarn.api.store.Receipt;
import tarn.api.store.RowEdit;
import tarn.api.store.RowSegment;
import tarn.api.store.RowSet;
import tarn.api.store.Write;
import tarn.columns.vector.BlockOps;
import tarn.databases.key.KeyResolver;

/**
 * Makes the one write that a commit does to a table: its rows, a change, and the deletion of the rows that its primary
 * key replaces. It holds the table's locks until it is closed.
 */
public final class TableTransaction implements AutoCloseable {
    private final ChangeLog log;
    private final UnaryOperator<Write> alterations;
    private final List<Lock> held = new ArrayList<>(2);
    private final List<RowSegment> stored = new ArrayList<>(2);

    /** @param alterations brings a write and the table to the same column history */
    public TableTransaction(ChangeLog log, UnaryOperator<Write> alterations) {
        this.log = log;
        this.alterations = alterations;
    }

    /**
     * Only a change may alter the key of an existing table. A member that took it from the ledger might lack the
     * changes that came before it, and would delete the wrong rows.
     */
    public static Write withoutNewKey(Write write, Schema table) {
        TableProperties offered = write.schema().properties();
        if (table.columns().isEmpty() || !offered.hasSetting(TableSettings.PRIMARY_KEY)) {
            return write;
        }
        return write.withRows(
                write.schema().withProperties(offered.withoutSetting(TableSettings.PRIMARY_KEY)), write.rows());
    }

    /** The segments that the write holds, as replicas are to get them. */
    public List<RowSegment> segments() {
        return stored;
    }

    /** The write for a table's segments; empty if none of them can be stored yet. */
    public Optional<Write> append(List<RowSegment> segments, IntSupplier origin) {
        RowSegment rows =
                segments.stream().filter(each -> !each.isChange()).findFirst().orElse(null);
        RowSegment change =
                segments.stream().filter(RowSegment::isChange).findFirst().orElse(null);
        lock(segments.get(0).write().schema(), rows != null, change != null);
        Write write = null;
        Map<Integer, Long> marks = log.marks();
        if (rows != null) {
            write = rows.senderMarks() == null ? withoutNewKey(rows.write(), table()) : rows.write();
            marks = HighWaterMarks.max(marks, Map.of(rows.member(), rows.upTo()));
            stored.add(rows);
        }
        if (change != null && change.after() == marks.getOrDefault(change.member(), 0L)) {
            RowChange effect = RowChange.of(change.write().receipts());
            if (HighWaterMarks.covers(marks, effect.requiredMarks())) {
                write = withChange(write, change.write(), effect);
                stored.add(change);
            }
        }
        if (write == null) {
            return Optional.empty();
        }
        return Optional.of(
                isKeyed(write.schema()) ? resolveKeys(alterations.apply(write), origin) : withoutDeletedRows(write));
    }

    /** The write for a new change of this member's. */
    public Write change(int origin, String hash, Schema schema, RowEdit requested) {
        Write write = new Write(log.table(), schema, RowEdit.NONE.values(), List.of(), null).withEdit(requested);
        // A rewrite that is all there is to do is left to the commit, which stores the receipt with it.
        if (!requested.isEmpty() || setsKey(write)) {
            write = alterations.apply(write);
        }
        RowEdit edit = write.edit();
        Schema changed = write.applyTo(table());
        Set<String> columns = columnsOf(edit);
        List<String> key = changed.properties().primaryKey();
        if (setsKey(write)) {
            KeyResolver resolver = new KeyResolver(log.connection(), log.table(), changed, List.of(), edit.deleted());
            resolver.compareAllStored();
            edit = deleting(edit, resolver.replaced());
        } else if (!Collections.disjoint(key, columns)) {
            KeyResolver resolver = new KeyResolver(
                    log.connection(), log.table(), changed, List.of(), union(edit.deleted(), edit.updated()));
            resolver.compare(edit.values(), null);
            if (!resolver.replaced().isEmpty()) {
                throw new TarnException(
                        ErrorCode.SQL_FAILURE,
                        "The update would give rows of %s.%s the same primary key (%s), so nothing was changed. Delete the rows that are to give way first."
                                .formatted(log.connection().name(), log.table(), String.join(", ", key)));
            }
        }
        List<String> identities =
                columns.stream().map(changed.properties()::identity).toList();
        RowSegment segment = log.next(origin, hash, edit, identities, write.schema());
        stored.add(segment);
        return write.withReceipts(segment.write().receipts()).withEdit(edit);
    }

    /** Takes the locks for a change that has this schema. */
    public void lockForChange(Schema schema) {
        lock(schema, false, true);
    }

    @Override
    public void close() {
        held.forEach(Lock::unlock);
    }

    /** A change to a table without a key lets rows arrive meanwhile. */
    private void lock(Schema offered, boolean addsRows, boolean changes) {
        if (addsRows || isKeyed(offered)) {
            log.lock(log.keyLock);
            held.add(log.keyLock);
        }
        if (changes || isKeyed(offered)) {
            log.lock(log.changeLock);
            held.add(log.changeLock);
        }
    }

    private boolean setsKey(Write write) {
        TableProperties changed = write.applyTo(table()).properties();
        return !changed.primaryKey().isEmpty()
                && !changed.primaryKey()
                        .equals(table().under(Schema.EMPTY.withProperties(changed))
                                .properties()
                                .primaryKey());
    }

    private boolean isKeyed(Schema offered) {
        return offered.properties().hasSetting(TableSettings.PRIMARY_KEY)
                || table().properties().hasSetting(TableSettings.PRIMARY_KEY);
    }

    private Write withChange(@Nullable Write rows, Write change, RowChange effect) {
        Rows values = effect.updated().isEmpty()
                ? change.rows()
                : UpdateConflicts.withoutOutranked(
                        change.rows(),
                        change.schema().properties(),
                        table().properties(),
                        log.updatesLaterThan(effect.stamp()));
        Write write = rows == null
                ? change.withRows(change.schema(), RowEdit.NONE.values())
                : withReceipts(rows, change.receipts());
        return write.withEdit(new RowEdit(withDroppedRows(effect, change), effect.updated(), values));
    }

    /** Rows that were given another time and then dropped by it come without values. Here they still have the old one. */
    private static RowSet withDroppedRows(RowChange effect, Write change) {
        Schema sent = change.schema();
        // Partitions may go by any column of times.
        if (sent.columns().stream()
                .filter(column -> column.type() == ColumnType.TIMESTAMP)
                .noneMatch(column -> effect.columns().contains(sent.properties().identity(column.name())))) {
            return effect.deleted();
        }
        RowSet present = new RowSet();
        change.rows().forEach(present::addRowsOf);
        return union(effect.deleted(), effect.updated().without(present));
    }

    private Write resolveKeys(Write offered, IntSupplier origin) {
        Write write = withoutDeletedRows(offered);
        Schema changed = write.applyTo(table());
        List<String> key = changed.properties().primaryKey();
        if (key.isEmpty()) {
            return write;
        }
        RowEdit edit = write.edit();
        boolean movesKeys = !Collections.disjoint(key, columnsOf(edit));
        KeyResolver resolver = new KeyResolver(
                log.connection(),
                log.table(),
                changed,
                write.receipts(),
                movesKeys ? union(edit.deleted(), edit.updated()) : edit.deleted());
        Map<Integer, Long> senderMarks = stored.get(0).senderMarks();
        RowSet unseen =
                senderMarks != null && key.equals(write.schema().properties().primaryKey())
                        ? unseenBy(senderMarks)
                        : null;
        if (unseen == null || !unseen.isEmpty()) {
            if (unseen != null && setsKey(write)) {
                resolver.compareStored(unseen);
            }
            resolver.compare(movesKeys ? edit.values() : write.rows(), unseen);
        }
        if (!resolver.replaced().isEmpty()) {
            RowSegment deletion = log.next(
                    origin.getAsInt(), ChangeLog.NO_ID, RowEdit.deleting(resolver.replaced()), List.of(), changed);
            stored.add(deletion);
            write = withoutDeletedRows(
                    withReceipts(offered, deletion.write().receipts()).withEdit(deleting(edit, resolver.replaced())));
        }
        if (senderMarks == null) {
            describeForReplicas(
                    offered.withRows(offered.schema().withProperties(changed.properties()), offered.rows()));
        }
        return write;
    }

    /** Tells the replicas the key that was applied here, and which rows it was applied to. */
    private void describeForReplicas(Write rows) {
        RowSegment own = stored.get(0);
        stored.set(0, new RowSegment(own.member(), own.after(), own.upTo(), rows));
        Map<Integer, Long> marks = new HashMap<>(log.marks());
        stored.forEach(segment -> marks.put(segment.member(), segment.upTo()));
        stored.replaceAll(segment -> segment.sentWith(marks));
    }

    /**
     * The stored rows that a sender has not compared its own with. It has settled all others, and its deletions follow.
     * Comparing those again would be wrong, since changes to their keys may not have arrived yet.
     */
    private RowSet unseenBy(Map<Integer, Long> senderMarks) {
        RowSet unseen = new RowSet();
        log.marks().forEach((member, last) -> {
            if (!HighWaterMarks.countsChanges(member)) {
                unseen.addRange(member, senderMarks.getOrDefault(member, 0L) + 1, last);
            }
        });
        log.after(senderMarks)
                .filter(RowChange::updates)
                .forEach(update -> unseen.addAll(RowChange.of(update).updated()));
        return unseen;
    }

    private Schema table() {
        return log.connection().schema(log.table());
    }

    /** A store applies an edit only to the rows that it had before the write. */
    private static Write withoutDeletedRows(Write write) {
        RowSet deleted = write.edit().deleted();
        if (deleted.isEmpty()) {
            return write;
        }
        return write.withRows(
                write.schema(),
                reader -> write.rows().forEach(block -> {
                    Block kept = BlockOps.take(block, deleted.positionsOutside(block));
                    if (kept.rows() > 0) {
                        reader.accept(kept);
                    }
                }));
    }

    private static Set<String> columnsOf(RowEdit edit) {
        Set<String> columns = new LinkedHashSet<>();
        edit.values().forEach(block -> columns.addAll(block.names()));
        columns.removeIf(Column::isSystem);
        return columns;
    }

    private static Write withReceipts(Write write, List<Receipt> more) {
        return write.withReceipts(
                Stream.concat(write.receipts().stream(), more.stream()).toList());
    }

    private static RowEdit deleting(RowEdit edit, RowSet more) {
        return new RowEdit(union(edit.deleted(), more), edit.updated(), edit.values());
    }

    private static RowSet union(RowSet one, RowSet other) {
        RowSet both = new RowSet();
        both.addAll(one);
        both.addAll(other);
        return both;
    }
}
