package tarn.query.engine.operator;

import java.util.Iterator;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.plan.PlanNode;
import tarn.kit.concurrent.ParallelRunner;

/** What the engine offers to one operator. */
public interface OperatorContext {
    /**
     * Runs a node, usually one of the operator's inputs, and returns whether the sink wanted all of it. Blocks are
     * never empty, and their vectors are named by the node's columns. A node may run again, but may then find newer
     * rows.
     */
    boolean run(PlanNode node, BlockSink sink);

    /** As {@link #run}, but on another thread, for an operator that reads two inputs side by side. */
    BlockCursor open(PlanNode node);

    /** It is checked for every block that {@link #run} passes on. Other long loops must check it themselves. */
    Cancellation cancellation();

    /** For work that can use all cores. */
    ParallelRunner parallel();

    /** Adds to a figure that EXPLAIN ANALYZE shows for this step, such as "spilled bytes". */
    void count(String figure, long amount);

    /** The blocks of a running node. Closing it stops the node, and waits for that. */
    interface BlockCursor extends Iterator<Block>, AutoCloseable {
        @Override
        void close();
    }
}
