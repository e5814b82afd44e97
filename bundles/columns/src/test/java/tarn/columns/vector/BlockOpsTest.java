package tarn.columns.vector;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static tarn.columns.testing.TestBlocks.column;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.columns.testing.NaiveModel;

class BlockOpsTest {
    @Test
    void joinedBlocksTakeTheWiderTypeAndFillGapsWithNull() {
        Block other = new Block(1, List.of("y"), List.of(VectorOps.constant(ColumnType.BOOL, true, 1)));
        Block numbers = BlockOps.concat(List.of(column(ColumnType.INT, 1L), other, column(ColumnType.FLOAT, 1e10)));

        assertEquals(
                "[[1.0, null], [null, true], [1.0E10, null]]",
                NaiveModel.rows(List.of(numbers)).toString());
        assertEquals(
                "[[null, true], [10000000000, null], [a, null]]",
                NaiveModel.rows(List.of(
                                BlockOps.concat(List.of(BlockOps.slice(numbers, 1, 3), column(ColumnType.TEXT, "a")))))
                        .toString());
    }

    @Test
    void longTextsComeInSlicesThatKeepOnlyTheirOwn() {
        VectorBuilder texts = new VectorBuilder(ColumnType.TEXT);
        List<@Nullable Object> expected = new ArrayList<>();
        for (int row = 0; row < 1_000; row++) {
            expected.add(row % 7 == 0 ? null : row + "x".repeat(row < 500 ? 1 : 10_000));
            texts.add(expected.get(row));
        }
        List<@Nullable Object> sliced = new ArrayList<>();
        BlockOps.pushInSlices(BlockOps.of(1_000, List.of(texts.build())), slice -> {
            assertTrue(BlockOps.heapBytes(slice) < 600_000);
            for (int row = 0; row < slice.rows(); row++) {
                sliced.add(slice.vectors().get(0).get(row));
            }
            return true;
        });
        assertEquals(expected, sliced);
    }
}
