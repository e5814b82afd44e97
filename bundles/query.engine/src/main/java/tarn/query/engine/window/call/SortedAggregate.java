package tarn.query.engine.window.call;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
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
    private static final long MIN_ROWS_TO_SPILL = 16_384;

    private final Aggregate aggregate;
    private final FrameCursor frames;
    private final WindowRows.Sorted input;
    private final MemoryBudget.Reservation memory = MemoryBudget.reserve();
    private @Nullable SlidingAggregate sliding;
    private @Nullable FrameAggregator general;

    SortedAggregate(Aggregate aggregate, FrameCursor frames, WindowRows.Sorted input) {
        this.aggregate = aggregate;
        this.frames = frames;
        this.input = input;
    }

    @Override
    public Vector evaluate(WindowBlock block) {
        if (general == null && !frames.isWholePartition() && SlidingAggregate.supports(aggregate)) {
            try {
                sliding = sliding == null ? new SlidingAggregate(aggregate, frames, input, memory) : sliding;
                return sliding.evaluate(block);
            } catch (WindowOverflowException framesTooLong) {
                sliding = null;
                memory.close();
            }
        }
        general = general == null ? chooseAggregator() : general;
        return aggregateDistinctFrames(block, general);
    }

    private FrameAggregator chooseAggregator() {
        if (frames.isWholePartition()) {
            // Making a spilling aggregation for each of many short partitions would cost more than the rows do.
            long longest = Arrays.stream(input.partitionSizes(), 0, input.partitionCount())
                    .max()
                    .orElse(0);
            return longest >= MIN_ROWS_TO_SPILL
                    ? new SpillingAggregator(aggregate, input)
                    : new CumulativeAggregator(aggregate, input);
        }
        if (MovingAggregator.supports(aggregate)) {
            return new MovingAggregator(aggregate, input);
        }
        return frames.isCumulative()
                ? new CumulativeAggregator(aggregate, input)
                : new SegmentTreeAggregator(aggregate, input);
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
