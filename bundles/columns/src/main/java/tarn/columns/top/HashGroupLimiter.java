package tarn.columns.top;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.query.Expr;
import tarn.api.query.GroupLimit;
import tarn.columns.hash.GroupIdTable;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.vector.BlockConcatenator;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.VectorOps;

/**
 * Keeps the first rows of each group in memory. It collects the rows that are good enough when they come, and thins
 * them out whenever their number has doubled. Not thread-safe. Closing it returns its memory to the budget.
 */
final class HashGroupLimiter implements AutoCloseable {
    private static final int MIN_ROWS_TO_THIN = 16_384;
    private static final long MIN_BYTES_TO_THIN = 1 << 20;
    private static final int MIN_ROWS_PER_TAG = 8;

    /** Only small blocks are joined, since their texts must be hashed again. */
    private static final int MAX_JOINED_ROWS = 512;

    private final GroupLimit top;
    private final int width;
    private final MemoryBudget.Reservation tables = MemoryBudget.reserve();
    private final MemoryBudget.Reservation rowMemory = MemoryBudget.reserve();
    private final GroupIdTable groupTable;
    private final GroupCutoffs cutoffs;

    /** Each has a last column with its rows' groups. */
    private List<Block> candidates = new ArrayList<>();

    private long rows;
    private long rowsAfterThinning;
    private long bytesAfterThinning;
    private int[] groups = {};
    private int[] kept = {};

    /** Takes the expressions that gave the blocks' columns. */
    HashGroupLimiter(GroupLimit top, List<Expr> columns) {
        this.top = top;
        width = columns.size();
        groupTable = new GroupIdTable(top.keys().stream().map(columns::get).toList(), tables);
        cutoffs = new GroupCutoffs(top, columns.stream().map(Expr::type).toList(), tables);
    }

    long heapBytes() {
        return tables.bytes() + rowMemory.bytes();
    }

    void add(Block block, int from, int to) {
        ensureRowCapacity(to - from);
        if (top.keys().size() == 1
                && block.vectors().get(top.keys().get(0)) instanceof Vector.Texts tags
                && tags.nulls() == null
                && tags.dictionary().length <= (to - from) / MIN_ROWS_PER_TAG) {
            int count = cutoffs.screen(block, from, to, tags.codes(), groupsOfCodes(tags), kept);
            add(BlockOps.take(block, kept, count));
        } else {
            add(BlockOps.slice(block, from, to));
        }
    }

    private int[] groupsOfCodes(Vector.Texts tags) {
        int[] codes = IntStream.range(0, tags.dictionary().length).toArray();
        int[] ids = new int[codes.length];
        groupTable.assignGroups(
                key -> new Vector.Texts(tags.type(), codes, tags.dictionary(), null), codes.length, ids);
        return ids;
    }

    private void add(Block block) {
        if (block.rows() == 0) {
            return;
        }
        ensureRowCapacity(block.rows());
        groupTable.assignGroups(key -> block.vectors().get(top.keys().get(key)), block.rows(), groups);
        int count = cutoffs.offer(block, groups, groupTable.size(), kept);
        if (count == 0) {
            return;
        }
        long[] keptGroups = new long[count];
        for (int i = 0; i < count; i++) {
            keptGroups[i] = groups[kept[i]];
        }
        List<Vector> vectors = new ArrayList<>(BlockOps.take(block, kept, count).vectors());
        vectors.add(new Vector.Longs(ColumnType.INT, keptGroups, null));
        hold(BlockOps.of(count, vectors));
        if (rows > 2 * rowsAfterThinning + MIN_ROWS_TO_THIN
                || rowMemory.bytes() > 2 * bytesAfterThinning + MIN_BYTES_TO_THIN) {
            thin();
        }
    }

    /** Pushes the rows that are kept, in no order, and returns whether the sink wants more. */
    boolean finish(BlockSink sink) {
        thin();
        for (Block block : candidates) {
            if (!sink.accept(BlockOps.of(block.rows(), block.vectors().subList(0, width)))) {
                return false;
            }
        }
        return true;
    }

    @Override
    public void close() {
        candidates.clear();
        tables.close();
        rowMemory.close();
    }

    private boolean hold(Block block) {
        Block compact = BlockOps.dropUnusedTexts(block);
        rowMemory.growBuffer(BlockOps.heapBytes(compact));
        rows += compact.rows();
        return candidates.add(compact);
    }

    private List<Block> release() {
        List<Block> released = candidates;
        candidates = new ArrayList<>();
        rowMemory.close();
        rows = 0;
        return released;
    }

    private void thin() {
        int[] sizes = new int[groupTable.size()];
        boolean overLimit = false;
        BlockConcatenator joined = new BlockConcatenator();
        for (Block block : release()) {
            readGroups(block);
            int count = cutoffs.retain(block, groups, kept);
            for (int i = 0; i < count; i++) {
                overLimit |= ++sizes[groups[kept[i]]] > top.limit();
            }
            if (joined.rows() > 0 && joined.rows() + count > MAX_JOINED_ROWS) {
                hold(joined.build());
            }
            if (count > 0) {
                joined.add(count == block.rows() ? block : BlockOps.take(block, kept, count));
            }
        }
        if (joined.rows() > 0) {
            hold(joined.build());
        }
        if (overLimit) {
            try (SortedGroupLimiter exact =
                    new SortedGroupLimiter(new GroupLimit(List.of(width), top.order(), top.limit(), top.withTies()))) {
                release().forEach(exact::add);
                Arrays.fill(sizes, 0);
                exact.finish(block -> {
                    readGroups(block);
                    cutoffs.tighten(block, groups, sizes);
                    return hold(block);
                });
            }
        }
        rowsAfterThinning = rows;
        bytesAfterThinning = rowMemory.bytes();
    }

    private void readGroups(Block block) {
        ensureRowCapacity(block.rows());
        long[] ids = VectorOps.longs(block.vectors().get(width));
        for (int row = 0; row < block.rows(); row++) {
            groups[row] = (int) ids[row];
        }
    }

    private void ensureRowCapacity(int count) {
        if (groups.length < count) {
            groups = new int[count];
            kept = new int[count];
        }
    }
}
