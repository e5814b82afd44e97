package tarn.store.columnar.edit;

import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.Schema;
import tarn.api.data.Vector;
import tarn.api.store.RowEdit;
import tarn.api.store.RowSet;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.VectorOps;
import tarn.store.columnar.edit.UpdatedValueIndex.ValueSlice;

/**
 * The edits that one transaction makes to a table, numbered from 0. Rows take all that concern them in one pass, so no
 * chunk is rewritten twice. Any number of threads may apply them.
 */
public final class EditSequence implements AutoCloseable {
    /** Rows are edited in halves while their new values would take more than this. */
    private static final long MAX_NEW_BYTES = 4 << 20;

    private final List<RowEdit> edits;
    private final Schema schema;
    private final UpdatedValueIndex values = new UpdatedValueIndex();
    private final int lastEdit;

    /** @param schema the table's, after the transaction */
    public EditSequence(List<RowEdit> edits, Schema schema) {
        this.edits = edits;
        this.schema = schema;
        int last = -1;
        try {
            for (int i = 0; i < edits.size(); i++) {
                last = edits.get(i).isEmpty() ? last : i;
                if (!edits.get(i).updated().isEmpty()) {
                    values.add(i, edits.get(i).values());
                }
            }
        } catch (RuntimeException failure) {
            values.close();
            throw failure;
        }
        lastEdit = last;
    }

    /** Whether a block has the columns by which edits name rows. A table of query results has none. */
    public static boolean hasIds(Block block) {
        return RowSet.ID_COLUMNS.stream().allMatch(column -> block.find(column.name()) != null);
    }

    /** Whether any edit from this one on changes rows. */
    public boolean changesRowsFrom(int firstEdit) {
        return firstEdit <= lastEdit;
    }

    /** The positions of the rows that the edits from one on delete. The block needs only the rows' ids. */
    public BitSet deleted(Block rows, int firstEdit) {
        return positions(rows, firstEdit, RowEdit::deleted);
    }

    /** Pushes what the edits from one on leave of at most a chunk's rows, in order. */
    public void apply(Block rows, int firstEdit, Consumer<Block> result) {
        if (!changesRowsFrom(firstEdit) || !hasIds(rows)) {
            result.accept(rows);
            return;
        }
        BitSet kept = deleted(rows, firstEdit);
        kept.flip(0, rows.rows());
        int count = kept.cardinality();
        if (count > 0) {
            update(
                    count == rows.rows()
                            ? rows
                            : BlockOps.take(rows, kept.stream().toArray(), count),
                    firstEdit,
                    result);
        }
    }

    @Override
    public void close() {
        values.close();
    }

    private BitSet positions(Block rows, int firstEdit, Function<RowEdit, RowSet> kind) {
        BitSet positions = new BitSet();
        for (RowEdit edit : edits.subList(firstEdit, edits.size())) {
            RowSet set = kind.apply(edit);
            if (!set.isEmpty()) {
                positions.or(set.positionsIn(rows));
            }
        }
        return positions;
    }

    private void update(Block rows, int firstEdit, Consumer<Block> result) {
        BitSet updated = positions(rows, firstEdit, RowEdit::updated);
        if (updated.isEmpty()) {
            result.accept(rows);
            return;
        }
        RowPositions positions = new RowPositions(rows, updated);
        List<ValueSlice> slices = values.find(positions, firstEdit);
        if (rows.rows() > 1 && newBytes(slices, updated.cardinality()) > MAX_NEW_BYTES) {
            update(BlockOps.copyRange(rows, 0, rows.rows() / 2), firstEdit, result);
            update(BlockOps.copyRange(rows, rows.rows() / 2, rows.rows()), firstEdit, result);
        } else {
            result.accept(overwrite(rows, positions, slices));
        }
    }

    /** The lesser of two high estimates: the slices may be mostly for other rows, and one wide row may mislead. */
    private static long newBytes(List<ValueSlice> slices, int rows) {
        long total = 0;
        long widest = 0;
        for (ValueSlice slice : slices) {
            total += slice.bytes();
            widest = Math.max(widest, slice.bytes() / slice.rows());
        }
        return Math.min(total, widest * rows);
    }

    private Block overwrite(Block rows, RowPositions positions, List<ValueSlice> slices) {
        Map<String, ColumnPatch> patches = new LinkedHashMap<>();
        for (ValueSlice slice : slices) {
            Block block = slice.values().get();
            int[] found = positions.find(slice.origin(), RowSet.rowIdsOf(block), block.rows());
            int[] matches = IntStream.range(0, found.length)
                    .filter(row -> found[row] >= 0)
                    .toArray();
            int[] targets = IntStream.of(matches).map(row -> found[row]).toArray();
            for (int i = 0; i < block.names().size() && matches.length > 0; i++) {
                Column column = schema.find(block.names().get(i)).orElseThrow();
                if (!RowSet.ID_COLUMNS.contains(column)) {
                    patches.computeIfAbsent(
                                    column.name(), name -> new ColumnPatch(rows.find(name), rows.rows(), column.type()))
                            .overwrite(targets, VectorOps.take(block.vectors().get(i), matches, matches.length));
                }
            }
        }
        Map<String, Vector> columns = new LinkedHashMap<>();
        for (int i = 0; i < rows.names().size(); i++) {
            columns.put(rows.names().get(i), rows.vectors().get(i));
        }
        patches.forEach((name, patch) -> columns.put(name, patch.build()));
        return new Block(rows.rows(), List.copyOf(columns.keySet()), List.copyOf(columns.values()));
    }
}
