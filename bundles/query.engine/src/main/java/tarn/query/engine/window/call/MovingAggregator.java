package tarn.query.engine.window.call;

import java.util.Objects;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Vector;
import tarn.api.function.Accumulator;
import tarn.api.function.MovingAccumulator;
import tarn.api.query.Aggregate;
import tarn.columns.aggregate.Accumulators;
import tarn.columns.memory.MemoryBudget;
import tarn.query.engine.window.frame.PageCursor;
import tarn.query.engine.window.frame.WindowRows;

/** Aggregates frames with a {@link MovingAccumulator}: each row is added once and taken out once. */
final class MovingAggregator implements FrameAggregator {
    private final Accumulator source;
    private final PageCursor entering;
    private final PageCursor leaving;
    private final MemoryBudget.Reservation memory = MemoryBudget.reserve();
    private @Nullable MovingAccumulator accumulator;
    private long start;
    private long end;

    MovingAggregator(Aggregate aggregate, WindowRows.Sorted input) {
        source = Accumulators.of(aggregate, memory);
        entering = new PageCursor(input, Accumulators.inputsOf(aggregate));
        leaving = new PageCursor(input, Accumulators.inputsOf(aggregate));
    }

    static boolean supports(Aggregate aggregate) {
        try (MemoryBudget.Reservation probe = MemoryBudget.reserve()) {
            return Accumulators.of(aggregate, probe).newMovingAccumulator() != null;
        }
    }

    @Override
    public void aggregate(long[] starts, long[] ends, int count, ObjIntConsumer<Vector> results) {
        MovingAccumulator moving =
                accumulator == null ? Objects.requireNonNull(source.newMovingAccumulator()) : accumulator;
        accumulator = moving;
        PageCursor.RangeReader add = moving::add;
        PageCursor.RangeReader remove = moving::remove;
        for (int frame = 0; frame < count; frame++) {
            leaving.read(start, Math.min(starts[frame], end), remove);
            entering.read(Math.max(starts[frame], end), ends[frame], add);
            start = starts[frame];
            end = ends[frame];
            moving.record();
        }
        results.accept(moving.results(), count);
    }

    @Override
    public void close() {
        memory.close();
    }
}
