package tarn.query.engine.join;

import java.util.function.BooleanSupplier;
import tarn.api.data.Block;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.memory.QueryMemoryScope;
import tarn.columns.vector.BlockOps;
import tarn.kit.concurrent.OrderedTaskQueue;
import tarn.kit.concurrent.ParallelRunner;

/**
 * Looks up the next left blocks on other cores, and joins them in their order. That pays if the index is large, since a
 * lookup then mostly waits for memory.
 */
final class ParallelProbe implements AutoCloseable {
    static final int MIN_BUILD_ROWS = 20_000;

    private final MemoryBudget.Reservation memory = MemoryBudget.reserve();
    private final QueryMemoryScope scope = QueryMemoryScope.current();
    private final OrderedTaskQueue<BooleanSupplier> lookups;

    ParallelProbe(ParallelRunner parallel) {
        lookups = new OrderedTaskQueue<>(parallel);
    }

    /**
     * Returns whether the sink wants more.
     *
     * @param indexBytes the heap of a probe that only the waiting blocks may soon hold
     */
    boolean add(JoinProbe probe, long indexBytes, Block left) {
        lookups.add(() -> {
            JoinCandidates candidates = scope.call(() -> probe.candidatesOf(left));
            return () -> probe.probe(left, candidates);
        });
        // The queue grows only while the budget has room for a block more.
        boolean waits = lookups.size() <= 2 * ParallelRunner.MAX_WORKERS
                && memory.tryGrow(indexBytes + BlockOps.heapBytes(left));
        return waits || lookups.take().getAsBoolean();
    }

    /** Joins the blocks that wait, and returns whether the sink wants more. */
    boolean flush() {
        while (lookups.size() > 0) {
            if (!lookups.take().getAsBoolean()) {
                return false;
            }
        }
        memory.shrink(memory.bytes());
        return true;
    }

    @Override
    public void close() {
        lookups.close();
        memory.close();
    }
}
