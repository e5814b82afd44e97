package tarn.query.engine.operator;

import tarn.api.data.BlockSink;

/** Computes the rows of one plan node, once. */
public interface Operator {
    /**
     * Pushes the rows on the calling thread, until they end or the sink wants no more. A block holds the node's columns
     * in order and with their types; its names do not matter. All memory and files are released by the time it returns.
     */
    void run(BlockSink sink);
}
