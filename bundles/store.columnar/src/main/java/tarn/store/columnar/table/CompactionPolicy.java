package tarn.store.columnar.table;

import java.util.List;
import java.util.Set;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.metadata.DecodedSize;

/**
 * Chooses the chunks to compact next, so that few stay unsealed and each row is rewritten only a few times. Damaged
 * chunks are never chosen.
 */
final class CompactionPolicy {
    /** While a table is being written, a merge needs at least this many chunks. */
    static final int BUSY_MERGE_CHUNKS = 32;

    private static final int IDLE_MERGE_CHUNKS = 3;

    /** A merge starts at a chunk only if the chunks after it have this many times its rows. */
    private static final double BUSY_GROWTH = 4;

    private static final double IDLE_GROWTH = 1.0 / 16;

    /** More than two chunks' worth of rows always contain a whole cell of the time grid. */
    private static final double SEAL_THRESHOLD_CHUNKS = 3;

    /** Sealed neighbours that deletes have left below this fraction of a chunk are merged, up to half a chunk. */
    private static final double LEFTOVER_CHUNKS = 1.0 / 16;

    private CompactionPolicy() {}

    /** Consecutive small sealed chunks to merge into one; empty if there are none. */
    static List<Chunk> leftoversToMerge(TableState state, Set<Chunk> damaged) {
        List<Chunk> sealed = state.sealed();
        for (int from = 0; from < sealed.size(); from++) {
            double total = 0;
            int to = from;
            for (; to < sealed.size() && total < 0.5 && !damaged.contains(sealed.get(to)); to++) {
                double size = sealed.get(to).stats().size().inChunks(state.columnCount());
                if (size >= LEFTOVER_CHUNKS) {
                    break;
                }
                total += size;
            }
            if (to - from > 1) {
                return sealed.subList(from, to);
            }
        }
        return List.of();
    }

    /** Consecutive unsealed chunks to merge into one; empty if there are none. */
    static List<Chunk> toMerge(TableState state, boolean idle, Set<Chunk> damaged) {
        List<Chunk> unsealed = state.unsealed();
        int minChunks = idle ? IDLE_MERGE_CHUNKS : BUSY_MERGE_CHUNKS;
        for (int from = 0; from + minChunks <= unsealed.size(); from++) {
            DecodedSize size = DecodedSize.ZERO;
            int to = from;
            while (to < unsealed.size()
                    && !damaged.contains(unsealed.get(to))
                    && size.plus(unsealed.get(to).stats().size()).inChunks(state.columnCount()) <= 1) {
                size = size.plus(unsealed.get(to++).stats().size());
            }
            int first = unsealed.get(from).rows();
            if (to - from >= minChunks && size.rows() - first >= first * (idle ? IDLE_GROWTH : BUSY_GROWTH)) {
                return unsealed.subList(from, to);
            }
        }
        return List.of();
    }

    /** The first unsealed chunks, if they have enough rows to be split on time boundaries; otherwise empty. */
    static List<Chunk> toSeal(TableState state, Set<Chunk> damaged) {
        DecodedSize size = DecodedSize.ZERO;
        for (int i = 0;
                i < state.unsealed().size()
                        && !damaged.contains(state.unsealed().get(i));
                i++) {
            size = size.plus(state.unsealed().get(i).stats().size());
            if (size.inChunks(state.columnCount()) >= SEAL_THRESHOLD_CHUNKS) {
                return state.unsealed().subList(0, i + 1);
            }
        }
        return List.of();
    }

    /**
     * The next run that needs a rollup; empty if there is none. A run that is still growing waits until the table is
     * idle.
     */
    static List<Chunk> toRollUp(TableState state, boolean idle, Set<Chunk> damaged) {
        List<Chunk> sealed = state.sealed();
        return state.rollupIndex().missing().stream()
                .filter(run -> idle || !run.get(run.size() - 1).equals(sealed.get(sealed.size() - 1)))
                .filter(run -> damaged.isEmpty() || run.stream().noneMatch(damaged::contains))
                .findFirst()
                .orElse(List.of());
    }

    static DecodedSize totalSize(List<Chunk> chunks) {
        return chunks.stream().map(chunk -> chunk.stats().size()).reduce(DecodedSize.ZERO, DecodedSize::plus);
    }
}
