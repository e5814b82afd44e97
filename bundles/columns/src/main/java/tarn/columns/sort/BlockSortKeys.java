package tarn.columns.sort;

import java.util.Arrays;
import java.util.List;
import tarn.api.data.Block;
import tarn.api.data.Vector;
import tarn.api.query.Sort;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.TextOrder;
import tarn.columns.vector.VectorOps;

/** A block's sort keys, for comparing single rows with those of any block that has the same columns. */
final class BlockSortKeys {
    static final BlockSortKeys EMPTY = new BlockSortKeys(BlockOps.of(0, List.of()), List.of());

    private final Block block;
    private final Sort[] order;
    private final Vector[] keys;

    BlockSortKeys(Block block, List<Sort> order) {
        this.block = block;
        this.order = order.toArray(Sort[]::new);
        keys = new Vector[order.size()];
        Arrays.setAll(keys, i -> block.vectors().get(order.get(i).column()));
    }

    Block block() {
        return block;
    }

    int compare(int row, BlockSortKeys other, int otherRow) {
        for (int i = 0; i < keys.length; i++) {
            int result = compare(order[i], keys[i], row, other.keys[i], otherRow);
            if (result != 0) {
                return result;
            }
        }
        return 0;
    }

    static int compare(Sort sort, Vector left, int leftRow, Vector right, int rightRow) {
        boolean leftIsNull = left.isNull(leftRow);
        boolean rightIsNull = right.isNull(rightRow);
        if (leftIsNull || rightIsNull) {
            return leftIsNull == rightIsNull ? 0 : leftIsNull == sort.nullsFirst() ? -1 : 1;
        }
        int result = left instanceof Vector.Texts
                ? TextOrder.compare(VectorOps.text(left, leftRow), VectorOps.text(right, rightRow))
                : Long.compare(VectorOps.sortKey(left, leftRow), VectorOps.sortKey(right, rightRow));
        return sort.descending() ? -result : result;
    }
}
