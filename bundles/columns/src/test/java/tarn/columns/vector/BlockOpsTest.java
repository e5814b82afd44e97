package tarn.columns.vector;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static tarn.columns.testing.TestBlocks.column;

import java.util.List;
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
}
