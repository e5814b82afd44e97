package tarn.query.engine.window.call;

import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.columns.memory.MemoryBudget;
import tarn.query.engine.window.frame.PartitionArrays;
import tarn.query.engine.window.frame.WindowBlock;
import tarn.query.engine.window.frame.WindowRows;

/** Computes {@code rank} or {@code dense_rank}. */
final class RankEvaluator implements CallEvaluator {
    private final WindowRows input;
    private final boolean dense;
    private final MemoryBudget.Reservation memory;
    private long[] lastPeers = {};
    private long[] lastRanks = {};

    RankEvaluator(WindowRows input, boolean dense, MemoryBudget.Reservation memory) {
        this.input = input;
        this.dense = dense;
        this.memory = memory;
    }

    @Override
    public Vector evaluate(WindowBlock block) {
        lastPeers = PartitionArrays.fit(lastPeers, input.partitionCount(), memory);
        lastRanks = PartitionArrays.fit(lastRanks, input.partitionCount(), memory);
        int[] partitions = block.partitions();
        long[] peers = block.peers();
        long[] positions = block.positions();
        long[] ranks = new long[block.rows()];
        for (int row = 0; row < ranks.length; row++) {
            int partition = partitions[row];
            if (peers[row] != lastPeers[partition]) {
                lastPeers[partition] = peers[row];
                lastRanks[partition] = 1 + (dense ? lastRanks[partition] : positions[row]);
            }
            ranks[row] = lastRanks[partition];
        }
        return new Vector.Longs(ColumnType.INT, ranks, null);
    }
}
