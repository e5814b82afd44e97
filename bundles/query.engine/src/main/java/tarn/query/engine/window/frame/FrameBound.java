package tarn.query.engine.window.frame;

/** One end of a frame. It never moves backward in a partition. */
interface FrameBound {
    /** Writes, for each row of the next block, how many rows of its partition lie before the bound. */
    void locate(WindowBlock block, long[] bounds);

    /** Whether no row that arrives after the newest block can move the bound of any row of a block. */
    boolean isSettled(WindowBlock block, WindowBlock newest);
}
