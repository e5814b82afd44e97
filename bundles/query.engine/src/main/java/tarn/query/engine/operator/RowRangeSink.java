package tarn.query.engine.operator;

import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.columns.vector.BlockOps;

/** Passes on a range of the rows that it is given, and wants no more after that. */
public final class RowRangeSink implements BlockSink {
    private final BlockSink sink;
    private long toSkip;
    private long remaining;

    public RowRangeSink(long offset, long limit, BlockSink sink) {
        this.toSkip = offset;
        this.remaining = limit;
        this.sink = sink;
    }

    @Override
    public boolean accept(Block block) {
        int from = (int) Math.min(block.rows(), toSkip);
        int count = (int) Math.min(block.rows() - from, remaining);
        toSkip -= from;
        remaining -= count;
        return (count == 0 || sink.accept(count == block.rows() ? block : BlockOps.slice(block, from, from + count)))
                && remaining > 0;
    }
}
