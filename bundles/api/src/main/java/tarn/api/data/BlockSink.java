package tarn.api.data;

/** Takes blocks one at a time, never from two threads at once, and may keep them. */
@FunctionalInterface
public interface BlockSink {
    /** Returns false once it wants no more. */
    boolean accept(Block block);
}
