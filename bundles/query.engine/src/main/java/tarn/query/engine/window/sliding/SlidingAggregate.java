package tarn.query.engine.window.sliding;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.memory.MemoryBudget;
import tarn.query.engine.window.frame.FrameCursor;
import tarn.query.engine.window.frame.WindowBlock;
import tarn.query.engine.window.frame.WindowRows;

/** COUNT, SUM, AVG, MIN or MAX of any frames. It keeps the rows of each partition's current frame. */
public final class SlidingAggregate {
    private final Expr argument;
    private final FrameCursor frames;
    private final FrameSlots slots;
    private final PartitionRings rings;

    /** Null for COUNT. */
    private final @Nullable SlidingValues values;

    /** Null until there has been a null. */
    private @Nullable PrefixSums nullCounts;

    private long[] scratch = {};

    public SlidingAggregate(
            Aggregate aggregate, FrameCursor frames, WindowRows input, MemoryBudget.Reservation memory) {
        Aggregate.Kind kind = aggregate.kind();
        boolean sums = kind == Aggregate.Kind.SUM || kind == Aggregate.Kind.AVG;
        Expr value = aggregate.argument();
        argument = sums && value.type().text() ? new Expr.Call(Op.CONVERT, ColumnType.FLOAT, List.of(value)) : value;
        this.frames = frames;
        slots = new FrameSlots(frames);
        rings = new PartitionRings(input, Long.MAX_VALUE, memory);
        if (sums) {
            values = new SlidingSums(rings, aggregate.resultType(), kind == Aggregate.Kind.AVG);
        } else {
            values = kind == Aggregate.Kind.COUNT
                    ? null
                    : new SlidingExtremes(rings, value.type(), kind == Aggregate.Kind.MAX);
        }
    }

    public static boolean supports(Aggregate aggregate) {
        return switch (aggregate.kind()) {
            case COUNT, SUM, AVG -> true;
            case MIN, MAX -> !aggregate.argument().type().text();
            default -> false;
        };
    }

    /** Computes the next block. Throws {@link WindowOverflowException} if the frames' rows do not fit in memory. */
    public Vector evaluate(WindowBlock block) {
        frames.moveTo(block);
        rings.fill(block, frames, this::write);
        slots.locate(block, rings);
        int rows = block.rows();
        long[] counts = values == null ? new long[rows] : scratch(rows);
        if (nullCounts != null) {
            nullCounts.read(slots, counts);
        } else {
            Arrays.fill(counts, 0, rows, 0);
        }
        long[] starts = frames.starts();
        long[] ends = frames.ends();
        long anyEmpty = 0;
        for (int row = 0; row < rows; row++) {
            counts[row] = ends[row] - starts[row] - counts[row];
            anyEmpty |= counts[row] - 1;
        }
        return values == null
                ? new Vector.Longs(ColumnType.INT, counts, null)
                : values.read(slots, counts, anyEmpty < 0 ? zeros(counts, rows) : null);
    }

    private void write(WindowBlock block, int[] rowSlots) {
        Vector vector = block.evaluate(argument);
        if (nullCounts == null && vector.nulls() != null) {
            nullCounts = new PrefixSums(rings);
        }
        if (nullCounts != null) {
            long[] flags = scratch(block.rows());
            for (int row = 0; row < block.rows(); row++) {
                flags[row] = vector.isNull(row) ? 1 : 0;
            }
            nullCounts.write(block, rowSlots, flags);
        }
        if (values != null) {
            values.write(block, rowSlots, vector);
        }
    }

    private long[] scratch(int rows) {
        scratch = scratch.length < rows ? new long[rows] : scratch;
        return scratch;
    }

    private static boolean[] zeros(long[] counts, int rows) {
        boolean[] zeros = new boolean[rows];
        for (int row = 0; row < rows; row++) {
            zeros[row] = counts[row] == 0;
        }
        return zeros;
    }
}
