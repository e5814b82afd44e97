package tarn.query.engine.join;

import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.memory.QueryMemoryScope;
import tarn.columns.vector.BlockOps;
import tarn.kit.concurrent.OrderedTaskQueue;
import tarn.kit.concurrent.ParallelRunner;

/**
 * Looks up the next left blocks on other cores, and joins them in their order. That pays if the index is large, since a
 * lookup then mostly waits for memory.
 */
final class ParallelProbe implements BlockSink, AutoCloseable {
    static final int MIN_BUILD_ROWS = 20_000;

    private final JoinProbe probe;
    private final MemoryBudget.Reservation memory = MemoryBudget.reserve();
    private final QueryMemoryScope scope = QueryMemoryScope.current();
    private final OrderedTaskQueue<LookedUpBlock> lookups;

    private record LookedUpBlock(Block rows, JoinCandidates candidates) {}

    ParallelProbe(JoinProbe probe, ParallelRunner parallel) {
        this.probe = probe;
        lookups = new OrderedTaskQueue<>(parallel);
    }

    @Override
    @SuppressWarnings("try") // The scope is only there to be closed.
    public boolean accept(Block block) {
        lookups.add(() -> {
            try (QueryMemoryScope joined = scope.join(scope.cancellation())) {
                return new LookedUpBlock(block, probe.candidatesOf(block));
            }
        });
        if (lookups.size() > 2 * ParallelRunner.MAX_WORKERS) {
            return joinNext();
        }
        // The queue grows only while the budget has room for a block more.
        return memory.tryGrow(BlockOps.heapBytes(block)) || joinNext();
    }

    /** Joins the blocks that wait, and returns whether the sink wants more. */
    boolean flush() {
        while (lookups.size() > 0) {
            if (!joinNext()) {
                return false;
            }
        }
        memory.shrink(memory.bytes());
        return true;
    }

    private boolean joinNext() {
        LookedUpBlock next = lookups.take();
        return probe.probe(next.rows, next.candidates);
    }

    @Override
    public void close() {
        lookups.close();
        memory.close();
    }
}
