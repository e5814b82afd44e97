package tarn.columns.top;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.query.GroupLimit;
import tarn.api.query.Sort;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.vector.ScalarValues;
import tarn.columns.vector.VectorOps;

/**
 * For each group, the first sort key beyond which a row cannot be among its first. Keys are held as ranks, in which
 * lower comes first. The order's other keys, and all text, are left to an exact sort.
 */
final class GroupCutoffs {
    /** Up to this limit a cutoff follows every row. Beyond, it moves only when the group's rows are sorted. */
    private static final int MAX_LISTED = 16;

    private final @Nullable Sort first;
    private final boolean keepsTies;
    private final boolean usable;
    private final long limit;
    private final int width;
    private final MemoryBudget.Reservation memory;

    /** The best ranks of each group, worst first. */
    private long[] best = {};

    private long[] ranks = {};

    GroupCutoffs(GroupLimit top, List<ColumnType> types, MemoryBudget.Reservation memory) {
        first = top.order().isEmpty() ? null : top.order().get(0);
        keepsTies = top.withTies() || top.order().size() > 1;
        usable = first == null || !types.get(first.column()).text();
        limit = top.limit();
        width = limit <= MAX_LISTED ? (int) limit : 1;
        this.memory = memory;
    }

    /**
     * Lists the rows of a range that may reach the cutoff of their tag, and returns their number. Nearly all rows end
     * here, so it reads the tags' codes and the keys as they are.
     */
    int screen(Block block, int from, int to, int[] codes, int[] groupOfCode, int[] candidates) {
        Vector key = first == null || !usable ? null : block.vectors().get(first.column());
        long flip = first != null && first.descending() ? -1 : 0;
        long[] cutoffs = new long[groupOfCode.length];
        Arrays.setAll(
                cutoffs,
                code -> groupOfCode[code] * width < best.length ? best[groupOfCode[code] * width] : Long.MAX_VALUE);
        int count = 0;
        if (key instanceof Vector.Doubles doubles && key.nulls() == null) {
            double[] values = doubles.values();
            double sign = flip == 0 ? 1 : -1;
            double[] bounds = new double[cutoffs.length];
            Arrays.setAll(
                    bounds,
                    code -> cutoffs[code] == Long.MAX_VALUE || cutoffs[code] == Long.MIN_VALUE
                            ? (double) cutoffs[code] * Double.POSITIVE_INFINITY
                            : sign * ScalarValues.fromSortKey(cutoffs[code] ^ flip));
            for (int row = from; row < to; row++) {
                if (sign * values[row] <= bounds[codes[row]]) {
                    candidates[count++] = row;
                }
            }
            return count;
        }
        long[] values = key instanceof Vector.Longs longs && key.nulls() == null ? longs.values() : null;
        for (int row = from; row < to; row++) {
            if (values == null || (values[row] ^ flip) <= cutoffs[codes[row]]) {
                candidates[count++] = row;
            }
        }
        return count;
    }

    /** Takes in a block's rows. Lists those that may be among the first, and returns their number. */
    int offer(Block block, int[] groups, int groupCount, int[] candidates) {
        if (!usable) {
            return retain(block, groups, candidates);
        }
        if (best.length < groupCount * width) {
            int before = best.length;
            best = memory.resize(best, Math.max(groupCount * width, before / width * 3 / 2 * width));
            Arrays.fill(best, before, best.length, Long.MAX_VALUE);
        }
        if (width < limit) {
            return retain(block, groups, candidates);
        }
        int rows = block.rows();
        rank(block);
        // Rows mostly come in time order. Starting at the wanted end means that few of them replace another.
        boolean backward = ranks[rows - 1] < ranks[0];
        int count = 0;
        for (int i = 0; i < rows; i++) {
            int row = backward ? rows - 1 - i : i;
            if (ranks[row] <= best[groups[row] * width] && insert(groups[row] * width, ranks[row])) {
                candidates[count++] = row;
            }
        }
        int kept = 0;
        for (int i = 0; i < count; i++) {
            int row = candidates[i];
            candidates[kept] = row;
            kept += ranks[row] <= best[groups[row] * width] ? 1 : 0;
        }
        return kept;
    }

    /** Lists the rows of a block offered earlier that may still be among the first, and returns their number. */
    int retain(Block block, int[] groups, int[] candidates) {
        if (usable) {
            rank(block);
        }
        int kept = 0;
        for (int row = 0; row < block.rows(); row++) {
            candidates[kept] = row;
            kept += !usable || ranks[row] <= best[groups[row] * width] ? 1 : 0;
        }
        return kept;
    }

    /** Takes in rows that come in order within their groups, and counts them in {@code sizes}. */
    void tighten(Block block, int[] groups, int[] sizes) {
        if (usable && width < limit) {
            rank(block);
            for (int row = 0; row < block.rows(); row++) {
                if (++sizes[groups[row]] == limit) {
                    best[groups[row]] = ranks[row];
                }
            }
        }
    }

    private boolean insert(int start, long rank) {
        if (rank == best[start]) {
            // The extreme ranks also stand for null and for no row, so a tie in them may not be one.
            return keepsTies || rank == Long.MAX_VALUE || rank == Long.MIN_VALUE;
        }
        int at = start;
        for (; at + 1 < start + width && best[at + 1] > rank; at++) {
            best[at] = best[at + 1];
        }
        best[at] = rank;
        return true;
    }

    private void rank(Block block) {
        int rows = block.rows();
        ranks = ranks.length < rows ? new long[rows] : ranks;
        if (first == null) {
            return;
        }
        Vector key = block.vectors().get(first.column());
        long flip = first.descending() ? -1 : 0;
        if (key instanceof Vector.Doubles doubles) {
            for (int row = 0; row < rows; row++) {
                ranks[row] = ScalarValues.equalityKey(doubles.values()[row]) ^ flip;
            }
        } else {
            long[] values = VectorOps.longs(key);
            for (int row = 0; row < rows; row++) {
                ranks[row] = values[row] ^ flip;
            }
        }
        for (int row = 0; key.nulls() != null && row < rows; row++) {
            if (key.isNull(row)) {
                ranks[row] = first.nullsFirst() ? Long.MIN_VALUE : Long.MAX_VALUE;
            }
        }
    }
}
