package tarn.store.columnar.table;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.query.Expr;
import tarn.api.store.RowSet;
import tarn.api.store.Write;
import tarn.columns.vector.BlockOps;
import tarn.kit.concurrent.ParallelRunner;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.chunk.ChunkReader;
import tarn.store.columnar.edit.EditSequence;
import tarn.store.columnar.encode.ChunkEncoder;
import tarn.store.columnar.encode.ChunkEncoder.ChunkStage;
import tarn.store.columnar.file.ChunkListTotals;
import tarn.store.columnar.table.PendingChunks.UnplacedChunk;

/**
 * What one transaction's writes do to one table: the chunks that they append, and those that their edits replace. It is
 * prepared without the file's write lock.
 */
record TableWrite(List<Write> writes, List<UnplacedChunk> appended, List<Chunk> removed, List<Chunk> replacements) {
    private static final List<Expr.Ref> ID_REFS = ChunkReader.refs(RowSet.ID_COLUMNS);

    /** If there are edits, the caller holds the table's rewrite lock, or passes null for a table that it did not find. */
    static TableWrite prepare(
            List<Write> writes,
            @Nullable ColumnarTable table,
            PendingChunks pending,
            ChunkRewriter rewriter,
            ParallelRunner runner) {
        Schema schema = table == null ? Schema.EMPTY : table.state().schema();
        for (Write write : writes) {
            schema = write.applyTo(schema);
        }
        TableLayout layout = new TableLayout(schema);
        List<UnplacedChunk> appended = new ArrayList<>();
        RowSet wanted = new RowSet();
        RowSet written = new RowSet();
        try (EditSequence edits =
                        new EditSequence(writes.stream().map(Write::edit).toList(), schema);
                ChunkReplacement replacement = new ChunkReplacement(layout, pending, runner)) {
            for (int i = 0; i < writes.size(); i++) {
                Write write = writes.get(i);
                int next = i + 1;
                wanted.addAll(write.edit().deleted().without(written));
                wanted.addAll(write.edit().updated().without(written));
                Rows rows = !edits.changesRowsFrom(next)
                        ? write.rows()
                        : reader -> write.rows()
                                .forEach(block -> BlockOps.pushInSlices(block, slice -> {
                                    if (EditSequence.hasIds(slice)) {
                                        written.addRowsOf(slice);
                                    }
                                    edits.apply(slice, next, reader);
                                    return true;
                                }));
                appended.addAll(WriteChunker.encode(
                        rows, layout, write.schema().columns().size(), pending));
            }
            if (table != null && !wanted.isEmpty()) {
                editChunks(table, wanted, edits, replacement, rewriter);
            }
            return new TableWrite(writes, appended, replacement.removed(), replacement.added());
        }
    }

    /** The rows that it deletes from the chunks that were there. */
    long deletedRows() {
        return ChunkListTotals.of(removed).rows()
                - ChunkListTotals.of(replacements).rows();
    }

    /** Goes from the newest chunk back until all the rows are found, because most edits are of recent rows. */
    private static void editChunks(
            ColumnarTable table,
            RowSet wanted,
            EditSequence edits,
            ChunkReplacement replacement,
            ChunkRewriter rewriter) {
        TableState state = table.state();
        table.parts().requireComplete(state);
        long missing = wanted.count();
        for (List<Chunk> chunks : List.of(state.unsealed(), state.sealed())) {
            for (int i = chunks.size() - 1; i >= 0 && missing > 0; i--) {
                Chunk chunk = chunks.get(i);
                if (chunk.mayHold(wanted)) {
                    missing -= editChunk(rewriter.reader(table, chunk), wanted, edits, replacement);
                }
            }
        }
    }

    /** Returns how many of the wanted rows the chunk has. */
    private static int editChunk(ChunkReader reader, RowSet wanted, EditSequence edits, ChunkReplacement replacement) {
        Chunk chunk = reader.chunk();
        Block ids = reader.columns(ID_REFS);
        if (!EditSequence.hasIds(ids)) {
            return 0;
        }
        int found = wanted.positionsIn(ids).cardinality();
        if (found == 0) {
            chunk.rememberOrigins(ids);
        } else if (found == chunk.rows() && edits.deleted(ids, 0).cardinality() == found) {
            replacement.remove(chunk);
        } else {
            Block packed = chunk.stats().packed() ? ids : null;
            replacement.replace(
                    chunk,
                    stage(reader),
                    result -> edits.apply(packed == null ? reader.allColumns() : packed, 0, result));
        }
        return found;
    }

    /** A chunk that compaction has not reached gets no more summaries than it had, because a caller is waiting. */
    private static ChunkStage stage(ChunkReader reader) {
        boolean asWritten =
                !reader.chunk().stats().sealed() && reader.groupingSets().size() <= ChunkEncoder.GROUPING_SETS_ON_WRITE;
        return asWritten ? ChunkStage.WRITTEN : ChunkReplacement.stageOf(reader.chunk());
    }
}
