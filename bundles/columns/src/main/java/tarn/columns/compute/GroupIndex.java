package tarn.columns.compute;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import tarn.api.data.Vector;
import tarn.api.query.Expr;

/**
 * Numbers groups from 0. Each key has its own index, and the keys are then joined two at a time. A time bucket goes first,
 * since it changes least from row to row.
 */
final class GroupIndex {
    private final MemoryBudget.Reservation memory;
    private final List<Level> levels = new ArrayList<>();
    private int[] valueIds = {};

    GroupIndex(List<Expr> keys, MemoryBudget.Reservation memory) {
        this.memory = memory;
        for (int position = 0; position < keys.size(); position++) {
            Expr key = keys.get(position);
            levels.add(
                    key instanceof Expr.Bucket ? 0 : position, new Level(position, ValueIndex.of(key.type(), memory)));
        }
    }

    /** Without keys there is always one group. */
    int size() {
        return levels.isEmpty() ? 1 : size(levels.size() - 1);
    }

    private int size(int depth) {
        return depth == 0
                ? levels.get(0).values.size()
                : levels.get(depth).pairs.size();
    }

    /** The position among the keys of the one that goes first. */
    int leadingKey() {
        return levels.get(0).position;
    }

    /** The id of a value of the leading key, which must be a time. With no other key, that is its group. */
    int leadingId(long time) {
        return ((NumberIndex) levels.get(0).values).id(time);
    }

    /** Writes each row's group, given a vector for each key. */
    void identify(IntFunction<Vector> keys, int rows, int[] groups) {
        if (levels.isEmpty()) {
            Arrays.fill(groups, 0, rows, 0);
        } else {
            levels.get(0).values.identify(keys.apply(leadingKey()), 0, rows, groups);
            refine(keys, rows, groups);
        }
    }

    /** Turns ids of the leading key into groups. */
    void refine(IntFunction<Vector> keys, int rows, int[] groups) {
        for (Level level : levels.subList(1, levels.size())) {
            if (valueIds.length < rows) {
                valueIds = memory.resize(valueIds, rows);
            }
            level.values.identify(keys.apply(level.position), 0, rows, valueIds);
            level.join(groups, valueIds, rows);
        }
    }

    /** The keys of the first {@code count} of some groups. */
    List<Vector> keys(int[] groups, int count) {
        Vector[] keys = new Vector[levels.size()];
        int[] outer = Arrays.copyOf(groups, count);
        int[] inner = new int[count];
        for (int depth = levels.size() - 1; depth >= 0; depth--) {
            Level level = levels.get(depth);
            for (int i = 0; depth > 0 && i < count; i++) {
                inner[i] = level.pairs.right(outer[i]);
                outer[i] = level.pairs.left(outer[i]);
            }
            keys[level.position] = level.values.values(depth > 0 ? inner : outer, count);
        }
        return Arrays.asList(keys);
    }

    /** One key, and the pairs that its values make with the groups of the keys before it. */
    private final class Level {
        private final int position;
        private final ValueIndex values;
        private final LongIndex pairs = new LongIndex(memory);

        /** For each value: the outer group that it last met, plus one, and the id of that pair. */
        private long[] recent = {};

        Level(int position, ValueIndex values) {
            this.position = position;
            this.values = values;
        }

        void join(int[] groups, int[] ids, int rows) {
            if (recent.length < values.size()) {
                recent = memory.resize(recent, Math.max(values.size(), recent.length * 3 / 2));
            }
            for (int row = joinRecent(groups, ids, 0, rows); row < rows; row = joinRecent(groups, ids, row + 1, rows)) {
                int pair = pairs.id(LongIndex.pair(groups[row], ids[row]));
                recent[ids[row]] = LongIndex.pair(groups[row] + 1, pair);
                groups[row] = pair;
            }
        }

        /** Stops at the first row whose value last met another outer group. */
        private int joinRecent(int[] groups, int[] ids, int from, int to) {
            long[] known = recent;
            for (int row = from; row < to; row++) {
                long met = known[ids[row]];
                if ((int) (met >>> 32) != groups[row] + 1) {
                    return row;
                }
                groups[row] = (int) met;
            }
            return to;
        }
    }
}
