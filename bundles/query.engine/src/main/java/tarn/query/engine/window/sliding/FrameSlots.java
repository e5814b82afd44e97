package tarn.query.engine.window.sliding;

import java.util.Arrays;
import tarn.query.engine.window.frame.FrameCursor;
import tarn.query.engine.window.frame.WindowBlock;

/** The frames of one block, and where in the rings they start and end. */
final class FrameSlots {
    final FrameCursor frames;
    int rows;
    int[] partitions = {};

    /** The slots of the row before each frame, and of its last row. */
    int[] before = {};

    int[] last = {};

    FrameSlots(FrameCursor frames) {
        this.frames = frames;
    }

    void locate(WindowBlock block, PartitionRings rings) {
        rows = block.rows();
        partitions = block.partitions();
        if (last.length < rows) {
            before = new int[rows];
            last = new int[rows];
            Arrays.fill(before, PartitionRings.ZERO_SLOT);
        }
        if (frames.isCumulative()) {
            rings.advance(block, frames.ends(), last);
        } else {
            rings.advance(block, frames.starts(), before);
            rings.locate(block, frames.ends(), last);
        }
    }
}
