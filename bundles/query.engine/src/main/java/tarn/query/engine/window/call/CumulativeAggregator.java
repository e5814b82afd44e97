package tarn.query.engine.window.call;

import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;
import tarn.api.command.Cancellation;
import tarn.api.data.Vector;
import tarn.api.function.Accumulator;
import tarn.api.query.Aggregate;
import tarn.columns.aggregate.Accumulators;
import tarn.columns.memory.MemoryBudget;
import tarn.query.engine.window.frame.PageCursor;
import tarn.query.engine.window.frame.WindowRows;

/** Aggregates frames that start with their partition: it adds each row once, and reads the value in between. */
final class CumulativeAggregator implements FrameAggregator {
    /** An accumulator cannot forget a group, so it is replaced once it has this many or this size. */
    private static final int MAX_GROUPS = 64;

    private static final long MAX_BYTES = 1 << 18;

    private final Aggregate aggregate;
    private final PageCursor pages;
    private final Cancellation cancellation;
    private final MemoryBudget.Reservation memory = MemoryBudget.reserve();
    private final int[] scratch = new int[PageCursor.PAGE_ROWS];
    private @Nullable Accumulator accumulator;
    private @Nullable Vector value;
    private int group;
    private long start = -1;
    private long added;

    CumulativeAggregator(Aggregate aggregate, WindowRows.Sorted input) {
        this.aggregate = aggregate;
        cancellation = input.cancellation();
        pages = new PageCursor(input, Accumulators.inputsOf(aggregate));
    }

    @Override
    public void aggregate(long[] starts, long[] ends, int count, ObjIntConsumer<Vector> results) {
        for (int frame = 0; frame < count; frame++) {
            cancellation.check();
            Accumulator current =
                    accumulator == null || starts[frame] != start ? startPartition(starts[frame]) : accumulator;
            if (added < ends[frame]) {
                pages.read(added, ends[frame], (inputs, from, to) -> current.addRun(group, inputs, from, to, scratch));
                added = ends[frame];
                value = null;
            }
            value = value == null ? current.result(group, group + 1) : value;
            results.accept(value, 1);
        }
    }

    private Accumulator startPartition(long firstRow) {
        if (accumulator == null || ++group == MAX_GROUPS || memory.bytes() > MAX_BYTES) {
            memory.close();
            accumulator = Accumulators.of(aggregate, memory);
            accumulator.resize(MAX_GROUPS);
            group = 0;
        }
        start = firstRow;
        added = firstRow;
        value = null;
        return accumulator;
    }

    @Override
    public void close() {
        memory.close();
    }
}
