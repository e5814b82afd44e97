package tarn.query.engine.window.call;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.stream.IntStream;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.Vector;
import tarn.api.function.Accumulator;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.columns.aggregate.Accumulators;
import tarn.columns.memory.MemoryBudget;
import tarn.query.engine.window.frame.PageCursor;
import tarn.query.engine.window.frame.WindowRows;

/**
 * Aggregates sliding frames by merging partial states. A frame is the end of one page, some whole pages and the start
 * of another. Only the two outer pages are in memory, with one state for each page between them.
 */
final class SegmentTreeAggregator implements FrameAggregator {
    private static final long MAX_BATCH_BYTES = 1 << 20;
    private static final long MIN_BATCH_ROWS = 1 << 14;

    private final Aggregate aggregate;
    private final Cancellation cancellation;
    private final PageCursor firstPages;
    private final PageCursor middlePages;
    private final PageCursor lastPages;
    private final MemoryBudget.Reservation memory = MemoryBudget.reserve();
    private final List<PageSegmentTree> trees = new ArrayList<>();
    private final NavigableMap<Long, PartialStateTable> pageStates = new TreeMap<>();

    /**
     * The most rows in all frames of a batch. It stays low for a state that grows with its rows, as string_agg's does.
     */
    private long batchRows = MIN_BATCH_ROWS;

    SegmentTreeAggregator(Aggregate aggregate, WindowRows.Sorted input) {
        this.aggregate = aggregate;
        cancellation = input.cancellation();
        List<Expr> inputs = Accumulators.inputsOf(aggregate);
        firstPages = new PageCursor(input, inputs);
        middlePages = new PageCursor(input, inputs);
        lastPages = new PageCursor(input, inputs);
    }

    @Override
    public void aggregate(long[] starts, long[] ends, int count, ObjIntConsumer<Vector> results) {
        int from = 0;
        while (from < count) {
            cancellation.check();
            long first = PageCursor.pageOf(starts[from]);
            long last = PageCursor.pageOf(ends[from]);
            long rows = 0;
            int to = from;
            for (;
                    to < count
                            && rows < batchRows
                            && PageCursor.pageOf(starts[to]) == first
                            && PageCursor.pageOf(ends[to]) == last;
                    to++) {
                rows += ends[to] - starts[to];
            }
            try (MemoryBudget.Reservation batch = MemoryBudget.reserve()) {
                Accumulator accumulator = Accumulators.of(aggregate, batch);
                accumulator.resize(to - from);
                addFrames(accumulator, Arrays.copyOfRange(starts, from, to), Arrays.copyOfRange(ends, from, to));
                results.accept(accumulator.result(0, to - from), to - from);
                batchRows = batch.bytes() < MAX_BATCH_BYTES ? Math.max(batchRows, 2 * rows) : Math.max(1, rows / 2);
            }
            from = to;
        }
    }

    /** All these frames start in one page, and end in one. */
    private void addFrames(Accumulator accumulator, long[] starts, long[] ends) {
        long first = PageCursor.pageOf(starts[0]);
        long last = PageCursor.pageOf(ends[0]);
        releaseBefore(first, last);
        addPart(accumulator, tree(firstPages, first), starts, ends);
        if (last > first + 1) {
            int[] groups = IntStream.range(0, starts.length).toArray();
            mergePages(first + 1, last).mergeInto(accumulator, new int[groups.length], groups, groups.length);
        }
        if (last > first) {
            addPart(accumulator, tree(lastPages, last), starts, ends);
        }
    }

    private static void addPart(Accumulator accumulator, PageSegmentTree tree, long[] starts, long[] ends) {
        long pageStart = tree.number() * PageCursor.PAGE_ROWS;
        int[] from = new int[starts.length];
        int[] to = new int[starts.length];
        for (int frame = 0; frame < from.length; frame++) {
            from[frame] = (int) Math.max(0, starts[frame] - pageStart);
            to[frame] = (int) Math.min(PageCursor.PAGE_ROWS, ends[frame] - pageStart);
        }
        tree.addRanges(accumulator, from, to, from.length);
    }

    private PageSegmentTree tree(PageCursor pages, long number) {
        for (PageSegmentTree tree : trees) {
            if (tree.number() == number) {
                return tree;
            }
        }
        PageSegmentTree tree = new PageSegmentTree(aggregate, number, pages.page(number));
        trees.add(tree);
        return tree;
    }

    private PartialStateTable mergePages(long from, long to) {
        for (long page = pageStates.isEmpty() ? from : pageStates.lastKey() + 1; page < to; page++) {
            cancellation.check();
            Block rows = middlePages.page(page);
            PartialStateTable state =
                    stateOf(one -> one.addRun(0, rows.vectors(), 0, rows.rows(), new int[rows.rows()]));
            memory.grow(state.heapBytes());
            pageStates.put(page, state);
        }
        int[] zero = {0};
        return stateOf(one -> pageStates.values().forEach(state -> state.mergeInto(one, zero, zero, 1)));
    }

    private PartialStateTable stateOf(Consumer<Accumulator> addRows) {
        try (MemoryBudget.Reservation building = MemoryBudget.reserve()) {
            Accumulator accumulator = Accumulators.of(aggregate, building);
            accumulator.resize(1);
            addRows.accept(accumulator);
            return new PartialStateTable(accumulator, 1);
        }
    }

    private void releaseBefore(long first, long last) {
        for (PageSegmentTree tree : List.copyOf(trees)) {
            if (tree.number() != first && tree.number() != last) {
                tree.close();
                trees.remove(tree);
            }
        }
        Map<Long, PartialStateTable> passed = pageStates.headMap(first, true);
        passed.values().forEach(state -> memory.shrink(state.heapBytes()));
        passed.clear();
    }

    @Override
    public void close() {
        trees.forEach(PageSegmentTree::close);
        memory.close();
    }
}
