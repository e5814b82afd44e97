package tarn.store.columnar.table;

import java.util.List;
import java.util.Set;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.chunk.Size;

/**
 * Decides which loose chunks to rewrite next, so that they stay few and each row is rewritten only a few times. Damaged
 * chunks are left as they are.
 */
final class CompactionPolicy {
    /** While commits keep coming, this many are merged at once. */
    static final int BUSY_RUN = 32;

    private static final int QUIET_RUN = 3;

    /** A chunk joins a merge only if the chunks after it hold this many rows for each of its own. */
    private static final double BUSY_GROWTH = 4;

    private static final double QUIET_GROWTH = 1.0 / 16;

    /** With more than two chunks' worth of rows in sight, some cell of the time grid is seen from end to end. */
    private static final double ENOUGH_TO_SETTLE = 3;

    private CompactionPolicy() {}

    /** Neighbours to join into one chunk; empty if there are none. */
    static List<Chunk> toMerge(TableState state, boolean quiet, Set<Chunk> damaged) {
        List<Chunk> loose = state.loose();
        int shortest = quiet ? QUIET_RUN : BUSY_RUN;
        for (int from = 0; from + shortest <= loose.size(); from++) {
            Size size = Size.ZERO;
            int to = from;
            while (to < loose.size()
                    && !damaged.contains(loose.get(to))
                    && size.plus(loose.get(to).outline().size()).chunks(state.width()) <= 1) {
                size = size.plus(loose.get(to++).outline().size());
            }
            int first = loose.get(from).rows();
            if (to - from >= shortest && size.rows() - first >= first * (quiet ? QUIET_GROWTH : BUSY_GROWTH)) {
                return loose.subList(from, to);
            }
        }
        return List.of();
    }

    /** The first loose chunks, if they hold enough rows to be cut on time boundaries; otherwise empty. */
    static List<Chunk> toSettle(TableState state, Set<Chunk> damaged) {
        Size size = Size.ZERO;
        for (int i = 0;
                i < state.loose().size() && !damaged.contains(state.loose().get(i));
                i++) {
            size = size.plus(state.loose().get(i).outline().size());
            if (size.chunks(state.width()) >= ENOUGH_TO_SETTLE) {
                return state.loose().subList(0, i + 1);
            }
        }
        return List.of();
    }

    /**
     * The next run that needs a rollup; empty if there is none. One that is still growing waits for the table to be
     * quiet.
     */
    static List<Chunk> toRollUp(TableState state, boolean quiet, Set<Chunk> damaged) {
        List<Chunk> settled = state.settled();
        return state.rollups().missing().stream()
                .filter(run -> quiet || !run.get(run.size() - 1).equals(settled.get(settled.size() - 1)))
                .filter(run -> damaged.isEmpty() || run.stream().noneMatch(damaged::contains))
                .findFirst()
                .orElse(List.of());
    }

    static Size size(List<Chunk> chunks) {
        return chunks.stream().map(chunk -> chunk.outline().size()).reduce(Size.ZERO, Size::plus);
    }
}
