package tarn.query.engine.join;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.columns.vector.BlockOps;
import tarn.kit.concurrent.ParallelRunner;

/**
 * Looks up several left blocks side by side, and then joins them in their order. That pays if the index is too large
 * for a core's cache, since a lookup then mostly waits for memory.
 */
final class ParallelProbe implements BlockSink {
    static final int MIN_BUILD_ROWS = 100_000;

    private static final long BATCH_BYTES = 1 << 20;
    private static final int BATCH_ROWS = 8 * BlockOps.MAX_ROWS;

    private final JoinProbe probe;
    private final ParallelRunner parallel;
    private final List<Block> batch = new ArrayList<>();
    private long bytes;
    private int rows;

    ParallelProbe(JoinProbe probe, ParallelRunner parallel) {
        this.probe = probe;
        this.parallel = parallel;
    }

    @Override
    public boolean accept(Block block) {
        batch.add(block);
        bytes += BlockOps.heapBytes(block);
        rows += block.rows();
        return (bytes < BATCH_BYTES && rows < BATCH_ROWS) || flush();
    }

    /** Joins the blocks that wait, and returns whether the sink wants more. */
    boolean flush() {
        JoinCandidates[] candidates = new JoinCandidates[batch.size()];
        AtomicInteger next = new AtomicInteger();
        parallel.run(
                Math.max(1, Math.min(ParallelRunner.MAX_WORKERS, candidates.length)),
                worker -> {
                    for (int i = next.getAndIncrement(); i < candidates.length; i = next.getAndIncrement()) {
                        candidates[i] = probe.candidatesOf(batch.get(i));
                    }
                },
                () -> next.set(candidates.length));
        for (int i = 0; i < candidates.length; i++) {
            if (!probe.probe(batch.get(i), candidates[i])) {
                return false;
            }
        }
        batch.clear();
        bytes = 0;
        rows = 0;
        return true;
    }
}
