package tarn.columns.hash;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import tarn.api.data.Vector;
import tarn.api.query.Expr;
import tarn.columns.memory.MemoryBudget;

/**
 * Assigns ids, counted from 0, to the distinct combinations of GROUP BY keys. Each key has its own
 * {@link ValueIdTable}, and the ids are then combined two at a time. A time bucket is the leading key, because it
 * changes least from row to row.
 */
public final class GroupIdTable {
    private final MemoryBudget.Reservation memory;
    private final List<GroupKeyLevel> levels = new ArrayList<>();
    private int[] valueIds = {};

    public GroupIdTable(List<Expr> keys, MemoryBudget.Reservation memory) {
        this.memory = memory;
        for (int position = 0; position < keys.size(); position++) {
            Expr key = keys.get(position);
            levels.add(
                    key instanceof Expr.Bucket ? 0 : position,
                    new GroupKeyLevel(position, ValueIdTable.of(key.type(), memory), new PairIdTable(memory)));
        }
    }

    /** Without keys there is always one group. */
    public int size() {
        return levels.isEmpty() ? 1 : size(levels.size() - 1);
    }

    private int size(int depth) {
        return depth == 0
                ? levels.get(0).values.size()
                : levels.get(depth).pairs.size();
    }

    /** The position of the leading key in the list of keys. */
    public int leadingKey() {
        return levels.get(0).position;
    }

    /**
     * The id of a value of the leading key, which must be a timestamp. If there is no other key, it is the group id.
     */
    public int leadingId(long time) {
        return ((NumberIdTable) levels.get(0).values).idOf(time);
    }

    /** Writes each row's group, given a vector for each key. */
    public void assignGroups(IntFunction<Vector> keys, int rows, int[] groups) {
        if (levels.isEmpty()) {
            Arrays.fill(groups, 0, rows, 0);
        } else {
            levels.get(0).values.assignIds(keys.apply(leadingKey()), 0, rows, groups);
            refineGroups(keys, rows, groups);
        }
    }

    /** Replaces the leading key's ids in {@code groups} with group ids. */
    public void refineGroups(IntFunction<Vector> keys, int rows, int[] groups) {
        for (int depth = 1; depth < levels.size(); depth++) {
            GroupKeyLevel level = levels.get(depth);
            if (valueIds.length < rows) {
                valueIds = memory.resize(valueIds, rows);
            }
            level.values.assignIds(keys.apply(level.position), 0, rows, valueIds);
            level.pairs.assignIds(groups, size(depth - 1), valueIds, level.values.size(), rows);
        }
    }

    /** The key vectors of the first {@code count} groups. */
    public List<Vector> keysOf(int[] groups, int count) {
        Vector[] keys = new Vector[levels.size()];
        int[] outer = Arrays.copyOf(groups, count);
        int[] inner = new int[count];
        for (int depth = levels.size() - 1; depth >= 0; depth--) {
            GroupKeyLevel level = levels.get(depth);
            for (int i = 0; depth > 0 && i < count; i++) {
                long pair = level.pairs.pair(outer[i]);
                inner[i] = (int) pair;
                outer[i] = (int) (pair >>> 32);
            }
            keys[level.position] = level.values.valuesOf(depth > 0 ? inner : outer, count);
        }
        return Arrays.asList(keys);
    }

    /** One key's value ids, and the ids of their pairs with the groups formed by the preceding keys. */
    private record GroupKeyLevel(int position, ValueIdTable values, PairIdTable pairs) {}
}
