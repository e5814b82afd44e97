package tarn.query.engine.window;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.plan.WindowNode;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.columns.hash.GroupIdTable;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.sort.KeyRuns;
import tarn.columns.vector.BlockOps;
import tarn.query.engine.window.call.WindowEvaluator;
import tarn.query.engine.window.frame.PartitionArrays;
import tarn.query.engine.window.frame.WindowBlock;
import tarn.query.engine.window.frame.WindowOverflowException;
import tarn.query.engine.window.frame.WindowRows;

/**
 * Rows that arrive in a window's order with their partitions mixed. A block is kept until all readers have passed it.
 */
final class ArrivingRows implements WindowRows, AutoCloseable {
    private static final long[] NO_PEERS = {};
    private static final int BYTES_PER_ROW = Integer.BYTES + 2 * Long.BYTES;

    private final WindowNode node;
    private final boolean needsPeers;
    private final MemoryBudget.Reservation tableMemory = MemoryBudget.reserve();
    private final MemoryBudget.Reservation blockMemory = MemoryBudget.reserve();
    private final GroupIdTable partitionTable;
    private final KeyRuns peerRuns = new KeyRuns();
    private final List<BlockReader> readers = new ArrayList<>();
    private final Deque<BlockLink> kept = new ArrayDeque<>();
    private BlockLink newest = new BlockLink(null, 0, 0);
    private long[] sizes = {};

    /** A block in the chain of all blocks. */
    private static final class BlockLink {
        private final @Nullable WindowBlock block;
        private final long endRow;
        private final long bytes;
        private @Nullable BlockLink next;

        BlockLink(@Nullable WindowBlock block, long endRow, long bytes) {
            this.block = block;
            this.endRow = endRow;
            this.bytes = bytes;
        }
    }

    private static final class BlockReader implements Iterator<WindowBlock> {
        private BlockLink last;

        BlockReader(BlockLink last) {
            this.last = last;
        }

        @Override
        public boolean hasNext() {
            return last.next != null;
        }

        @Override
        public WindowBlock next() {
            last = Objects.requireNonNull(last.next);
            return Objects.requireNonNull(last.block);
        }
    }

    ArrivingRows(WindowNode node) {
        this.node = node;
        needsPeers = node.calls().stream().anyMatch(WindowEvaluator::needsPeers);
        partitionTable = new GroupIdTable(node.partition(), tableMemory);
    }

    WindowBlock add(Block block) {
        int rows = block.rows();
        int[] partitions = new int[rows];
        partitionTable.assignGroups(
                key -> ExpressionEvaluator.evaluate(node.partition().get(key), block), rows, partitions);
        sizes = PartitionArrays.fit(sizes, partitionTable.size(), tableMemory);
        long[] counts = sizes;
        long[] positions = new long[rows];
        for (int row = 0; row < rows; row++) {
            positions[row] = counts[partitions[row]]++;
        }
        long[] peers = needsPeers
                ? peerRuns.number(
                        node.order().stream()
                                .map(key -> ExpressionEvaluator.evaluate(key.value(), block))
                                .toList(),
                        rows)
                : NO_PEERS;
        WindowBlock added = new WindowBlock(block, newest.endRow, partitions, positions, peers);
        long bytes = BlockOps.heapBytes(block, newest.block == null ? null : newest.block.columns())
                + (long) BYTES_PER_ROW * rows;
        if (!blockMemory.tryGrow(bytes)) {
            throw new WindowOverflowException();
        }
        BlockLink link = new BlockLink(added, newest.endRow + rows, bytes);
        newest.next = link;
        newest = link;
        kept.add(link);
        return added;
    }

    /** Stops counting the memory of the blocks that end by a row, as far as no reader needs them. */
    void releaseUpTo(long row) {
        long passed = readers.stream().mapToLong(reader -> reader.last.endRow).reduce(row, Math::min);
        while (!kept.isEmpty() && kept.getFirst().endRow <= passed) {
            blockMemory.shrink(kept.removeFirst().bytes);
        }
    }

    long tableBytes() {
        return tableMemory.bytes();
    }

    /** Must be called before the first block is added. */
    @Override
    public Iterator<WindowBlock> read() {
        BlockReader reader = new BlockReader(newest);
        readers.add(reader);
        return reader;
    }

    @Override
    public int partitionCount() {
        return partitionTable.size();
    }

    @Override
    public long[] partitionSizes() {
        return sizes;
    }

    @Override
    public void close() {
        tableMemory.close();
        blockMemory.close();
    }
}
