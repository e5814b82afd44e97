package tarn.query.engine.join.side;

import java.util.List;
import tarn.api.data.Block;
import tarn.api.query.Expr;
import tarn.columns.spill.SpillPartitions;
import tarn.query.engine.operator.OperatorContext;

/** One side of a join on disk, split by its keys. Without keys there is one partition. */
public final class KeyPartitions implements AutoCloseable {
    private static final int COUNT = 64;

    private final List<Expr> keys;
    private final SpillPartitions partitions;
    private long rows;

    /** @param depth how often these rows have been partitioned before */
    public KeyPartitions(List<Expr> keys, int depth) {
        this.keys = keys;
        partitions = new SpillPartitions(keys.isEmpty() ? 1 : COUNT, depth);
    }

    public void add(Block block) {
        rows += block.rows();
        partitions.add(block, JoinBlocks.evaluate(keys, block));
    }

    /** Follows the last block. */
    public void finish(OperatorContext context) {
        partitions.flush();
        context.count("spilled bytes", partitions.bytes());
    }

    public int count() {
        return partitions.count();
    }

    public long rows() {
        return rows;
    }

    public long rows(int partition) {
        return partitions.rows(partition);
    }

    public Iterable<Block> blocks(int partition) {
        return partitions.partition(partition);
    }

    public void delete(int partition) {
        partitions.discard(partition);
    }

    @Override
    public void close() {
        partitions.close();
    }
}
