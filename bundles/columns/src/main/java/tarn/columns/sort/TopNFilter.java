package tarn.columns.sort;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.Vector;
import tarn.api.query.Sort;
import tarn.columns.vector.BlockOps;

/** Drops the rows that cannot be among the first few of a sort. */
final class TopNFilter {
    private final List<Sort> order;
    private final long limit;

    /** The last of the top rows, once there are enough of them. A new row is kept only if it sorts earlier. */
    private @Nullable BlockSortKeys cutoff;

    TopNFilter(List<Sort> order, long limit) {
        this.order = order;
        this.limit = limit;
    }

    boolean hasCutoff() {
        return cutoff != null;
    }

    /** Takes the block that ends the top rows so far. */
    void cutOffAfter(Block last) {
        cutoff = new BlockSortKeys(BlockOps.take(last, new int[] {last.rows() - 1}, 1), order);
    }

    Block candidates(Block block) {
        int rows = block.rows();
        if (cutoff == null && limit > rows / 4) {
            return block;
        }
        BlockSortKeys keys = new BlockSortKeys(block, order);
        BlockSortKeys bound = cutoff;
        int boundRow = 0;
        // Ties with the cutoff came later than it, but ties with a row of this block may have come earlier.
        int maxOrder = -1;
        if (limit <= rows / 4) {
            int estimate = estimateCutoffRow(keys, (int) limit);
            if (bound == null || keys.compare(estimate, bound, 0) < 0) {
                bound = keys;
                boundRow = estimate;
                maxOrder = 0;
            }
        }
        int[] kept = new int[rows];
        int count = select(keys, Objects.requireNonNull(bound), boundRow, maxOrder, kept);
        return count == rows ? block : BlockOps.take(block, kept, count);
    }

    private int select(BlockSortKeys keys, BlockSortKeys bound, int boundRow, int maxOrder, int[] kept) {
        Sort first = order.get(0);
        Vector vector = keys.block().vectors().get(first.column());
        Vector boundVector = bound.block().vectors().get(first.column());
        // Each text of the first key is compared once. Its sign is kept plus 2, so that 0 means not yet compared.
        Vector.Texts texts = vector instanceof Vector.Texts all && all.dictionary().length <= kept.length ? all : null;
        byte[] signs = new byte[texts == null ? 0 : texts.dictionary().length];
        int count = 0;
        for (int row = 0; row < kept.length; row++) {
            int sign = 0;
            if (texts != null && !texts.isNull(row)) {
                int code = texts.codes()[row];
                if (signs[code] == 0) {
                    signs[code] = (byte)
                            (2 + Integer.signum(BlockSortKeys.compare(first, texts, row, boundVector, boundRow)));
                }
                sign = signs[code] - 2;
            }
            if ((sign != 0 ? sign : keys.compare(row, bound, boundRow)) <= maxOrder) {
                kept[count++] = row;
            }
        }
        return count;
    }

    /**
     * Returns a row that at least {@code wanted} rows sort before or equal to. Rows arrive in time order, so it
     * examines only the better end of the block.
     */
    private static int estimateCutoffRow(BlockSortKeys keys, int wanted) {
        int rows = keys.block().rows();
        int from = keys.compare(0, keys, rows - 1) <= 0 ? 0 : rows - wanted;
        int worst = from;
        for (int row = from + 1; row < from + wanted; row++) {
            worst = keys.compare(row, keys, worst) > 0 ? row : worst;
        }
        return worst;
    }
}
