package tarn.store.columnar.scan;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.sort.BlockSorter;
import tarn.columns.vector.BlockOps;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.chunk.ChunkGroup;
import tarn.store.columnar.scan.ChunkSelector.ChunkResult;
import tarn.store.columnar.scan.LeadingSortKey.RankedItem;

/**
 * Runs a select over chunks. If it is ordered by a number or a time, chunks are visited in that order. A limit then
 * needs only the first few, and without one {@link OrderedChunkMerger} streams them.
 */
final class SelectScan {
    private final TableScan scan;
    private final @Nullable Expr filter;
    private final Fragment.Select select;
    private final BlockSink sink;
    private final @Nullable LeadingSortKey leadingKey;
    private final ChunkSelector selector;
    private volatile long rowsLeft;

    SelectScan(TableScan scan, @Nullable Expr filter, Fragment.Select select, BlockSink sink) {
        this.scan = scan;
        this.filter = filter;
        this.select = select;
        this.sink = sink;
        this.rowsLeft = select.limit();
        this.leadingKey = LeadingSortKey.of(select);
        this.selector = new ChunkSelector(filter, select, leadingKey);
    }

    void run(List<ChunkGroup> table) {
        if (rowsLeft == 0) {
            return;
        }
        if (select.order().isEmpty()) {
            read(TableScan.candidates(table, filter), index -> true, this::emit);
        } else if (leadingKey == null) {
            sort(TableScan.candidates(table, filter), index -> true);
        } else if (leadingKey.threshold().isSelective()) {
            sortInDisjointRuns(table, leadingKey);
        } else {
            new OrderedChunkMerger(scan, selector, select, leadingKey, this::emit)
                    .run(TableScan.candidates(table, filter));
        }
    }

    private void sortInDisjointRuns(List<ChunkGroup> table, LeadingSortKey key) {
        forEachOverlappingRun(key.rank(table, group -> group.stats().range(key.column())), groups -> {
            List<ChunkGroup> inOrder = new ArrayList<>(LeadingSortKey.items(groups));
            inOrder.sort(Comparator.comparingLong(group -> group.chunks().get(0).position()));
            forEachOverlappingRun(
                    key.rank(
                            TableScan.candidates(inOrder, filter),
                            chunk -> scan.reader(chunk).range(key.column())),
                    chunks -> sort(
                            LeadingSortKey.items(chunks),
                            index -> chunks.get(index).best() >= key.threshold().minRank()));
        });
    }

    /** Passes on the runs of items whose ranges overlap, until the limit is reached. */
    private <T> void forEachOverlappingRun(List<RankedItem<T>> ranked, Consumer<List<RankedItem<T>>> next) {
        int from = 0;
        while (from < ranked.size() && rowsLeft > 0) {
            int to = LeadingSortKey.endOfOverlap(
                    ranked, from + 1, ranked.get(from).worst());
            next.accept(ranked.subList(from, to));
            from = to;
        }
    }

    private void sort(List<Chunk> chunks, IntPredicate wanted) {
        try (BlockSorter sorter = new BlockSorter(select.order(), rowsLeft, scan.runner())) {
            read(chunks, wanted, block -> {
                sorter.add(block);
                return true;
            });
            sorter.finish(this::emit);
        }
    }

    /** Passes on the rows of chunks in order, up to the first chunk that is not wanted. */
    private void read(List<Chunk> chunks, IntPredicate wanted, BlockSink next) {
        boolean limited = select.limit() != Fragment.Select.ALL;
        ChunkReadAhead.ChunkTask task = (index, chunk, maxBytes) -> {
            long maxRows = select.order().isEmpty() ? rowsLeft : Long.MAX_VALUE;
            if (maxRows == 0 || !wanted.test(index)) {
                return ChunkResult.SKIPPED;
            }
            ChunkResult result = selector.select(chunk, maxRows, maxBytes);
            return chunks.size() > 1 ? result.map(selector::shareDictionaries) : result;
        };
        try (ChunkReadAhead blocks = new ChunkReadAhead(scan, chunks, limited, task)) {
            for (int index = 0; index < chunks.size() && wanted.test(index); index++) {
                Block block = blocks.next();
                if (block != null && !next.accept(block)) {
                    return;
                }
            }
        }
    }

    private boolean emit(Block block) {
        Block rows = BlockOps.slice(block, 0, (int) Math.min(rowsLeft, block.rows()));
        boolean wanted = MemoryBudget.isLarge(rows) ? BlockOps.pushInSlices(rows, sink) : sink.accept(rows);
        rowsLeft = wanted ? rowsLeft - rows.rows() : 0;
        return rowsLeft > 0;
    }
}
