package tarn.query.engine.window.call;

import java.util.function.ObjIntConsumer;
import tarn.api.data.Vector;

/** Aggregates ranges of sorted rows with the aggregate's own {@link Accumulator}. */
interface FrameAggregator extends AutoCloseable {
    /**
     * Passes on each frame's value, in order, as vectors with their lengths. The bounds count from the first of all
     * rows, and never move backward.
     */
    void aggregate(long[] starts, long[] ends, int count, ObjIntConsumer<Vector> results);

    @Override
    void close();
}
