package tarn.query.engine.window.sliding;

import org.jspecify.annotations.Nullable;
import tarn.api.data.Vector;
import tarn.query.engine.window.frame.WindowBlock;

/** The part of a sliding aggregate that depends on the values, and not only on which are null. */
interface SlidingValues {
    void write(WindowBlock block, int[] slots, Vector values);

    /**
     * The aggregate of each frame.
     *
     * @param counts how many values each frame has
     * @param empty which frames have none; null if all have some
     */
    Vector read(FrameSlots frames, long[] counts, boolean @Nullable [] empty);
}
