package tarn.query.engine.window;

import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.plan.WindowNode;
import tarn.columns.memory.MemoryBudget;
import tarn.query.engine.window.call.WindowEvaluator;
import tarn.query.engine.window.frame.WindowBlock;
import tarn.query.engine.window.frame.WindowOverflowException;

/**
 * Evaluates rows that arrive in a window's order. A block is passed on as soon as all rows of its frames have arrived.
 */
final class StreamingPass implements AutoCloseable {
    private final ArrivingRows input;
    private final WindowEvaluator evaluator;
    private final Deque<WindowBlock> waiting = new ArrayDeque<>();
    private boolean started;

    StreamingPass(WindowNode node) {
        input = new ArrivingRows(node);
        evaluator = new WindowEvaluator(node, input);
    }

    void add(Block block) {
        if (!started) {
            started = true;
            evaluator.start();
        }
        if (!MemoryBudget.hasRoomFor(input.tableBytes() + evaluator.heapBytes())) {
            throw new WindowOverflowException();
        }
        waiting.add(input.add(block));
    }

    /** The result of the oldest block that waits; null if there is none, or if it must wait on. */
    @Nullable
    Block poll(boolean inputEnded) {
        if (waiting.isEmpty() || !(inputEnded || evaluator.isSettled(waiting.getFirst(), waiting.getLast()))) {
            return null;
        }
        return evaluator.evaluate(waiting.removeFirst());
    }

    /** Tells that the caller no longer holds the rows before this one. */
    void releaseUpTo(long row) {
        input.releaseUpTo(row);
    }

    @Override
    public void close() {
        evaluator.close();
        input.close();
    }
}
