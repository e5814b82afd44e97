package tarn.query.engine.window.call;

import org.jspecify.annotations.Nullable;
import tarn.api.command.Cancellation;
import tarn.api.data.Vector;
import tarn.api.query.Aggregate;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.vector.VectorBuilder;
import tarn.columns.vector.VectorOps;
import tarn.query.engine.window.frame.FrameCursor;
import tarn.query.engine.window.frame.WindowBlock;
import tarn.query.engine.window.frame.WindowOverflowException;
import tarn.query.engine.window.frame.WindowRows;
import tarn.query.engine.window.sliding.SlidingAggregate;

/** Computes any aggregate over any frames of sorted rows, in the fastest way that fits in memory. */
final class SortedAggregate implements CallEvaluator, AutoCloseable {
    private final Aggregate aggregate;
    private final FrameCursor frames;
    private final WindowRows.Sorted input;
    private final Cancellation cancellation;
    private final MemoryBudget.Reservation memory = MemoryBudget.reserve();
    private @Nullable SlidingAggregate sliding;
    private @Nullable FrameAggregator general;

    SortedAggregate(Aggregate aggregate, FrameCursor frames, WindowRows.Sorted input, Cancellation cancellation) {
        this.aggregate = aggregate;
        this.frames = frames;
        this.input = input;
        this.cancellation = cancellation;
    }

    @Override
    public Vector evaluate(WindowBlock block) {
        if (general == null && SlidingAggregate.supports(aggregate)) {
            try {
                sliding = sliding == null ? new SlidingAggregate(aggregate, frames, input, memory) : sliding;
                return sliding.evaluate(block);
            } catch (WindowOverflowException framesTooLong) {
                sliding = null;
                memory.close();
            }
        }
        if (general == null) {
            general = frames.isCumulative()
                    ? new CumulativeAggregator(aggregate, input, cancellation)
                    : new SegmentTreeAggregator(aggregate, input, cancellation);
        }
        return aggregateDistinctFrames(block, general);
    }

    /** Peers often share a frame, which is then computed once. */
    private Vector aggregateDistinctFrames(WindowBlock block, FrameAggregator aggregator) {
        frames.moveTo(block);
        int rows = block.rows();
        long[] starts = new long[rows];
        long[] ends = new long[rows];
        int[] frameOfRow = new int[rows];
        int count = 0;
        for (int row = 0; row < rows; row++) {
            long partitionStart = input.partitionStarts()[block.partitions()[row]];
            starts[count] = partitionStart + frames.starts()[row];
            ends[count] = partitionStart + frames.ends()[row];
            if (count == 0 || starts[count] != starts[count - 1] || ends[count] != ends[count - 1]) {
                count++;
            }
            frameOfRow[row] = count - 1;
        }
        VectorBuilder results = new VectorBuilder(aggregate.resultType(), count);
        // Texts, such as those of string_agg, can be as long as their frames.
        try (MemoryBudget.Reservation texts = MemoryBudget.reserve()) {
            aggregator.aggregate(starts, ends, count, (values, size) -> {
                texts.grow(values.type().text() ? VectorOps.heapBytes(values) : 0);
                results.addAll(values, 0, size);
            });
        }
        return VectorOps.take(results.build(), frameOfRow, rows);
    }

    @Override
    public void close() {
        memory.close();
        if (general != null) {
            general.close();
        }
    }
}
