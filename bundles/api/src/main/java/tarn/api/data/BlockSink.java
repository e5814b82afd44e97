package tarn.api.data;

/** Takes blocks one at a time, never from two threads at once, and may keep them. */
@FunctionalInterface
public interface BlockSink {
    /** Returns false to stop the scan. */
    boolean accept(Block block);
}
