package tarn.columns.expression;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static tarn.columns.testing.TestBlocks.column;
import static tarn.columns.testing.TestBlocks.run;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Op;
import tarn.columns.filter.RowFilter;
import tarn.columns.testing.NaiveModel;

class ExpressionEvaluatorTest {
    private static final List<Object> EDGES = List.of(
            Long.MIN_VALUE,
            Long.MIN_VALUE + 1,
            -1L,
            0L,
            1L,
            (1L << 53) + 1,
            Long.MAX_VALUE - 1,
            Long.MAX_VALUE,
            -Double.MAX_VALUE,
            -0x1p63,
            -1.5,
            -Double.MIN_VALUE,
            -0.0,
            0.0,
            0.5,
            1.0,
            0x1p53,
            0x1p63,
            Double.MAX_VALUE);

    @ParameterizedTest
    @EnumSource(names = {"EQUAL", "NOT_EQUAL", "LESS", "LESS_OR_EQUAL", "GREATER", "GREATER_OR_EQUAL", "IN"})
    void integersAndFloatsCompareExactlyAtTheirEdges(Op op) {
        for (ColumnType type : List.of(ColumnType.INT, ColumnType.FLOAT)) {
            Block block = column(
                    type, EDGES.stream().filter(edge -> typeOf(edge) == type).toArray());
            for (Object edge : EDGES) {
                Expr ref = new Expr.Ref("x", type);
                Expr test = Expr.test(op, ref, new Expr.Literal(typeOf(edge), edge));
                for (Expr condition : List.of(test, Expr.test(Op.NOT, test))) {
                    Fragment fragment = new Fragment(
                            "t", condition, new Fragment.Select(List.of(ref, test), List.of(), Fragment.Select.ALL));
                    NaiveModel.check(fragment, List.of(block), run(fragment, List.of(block)));
                }
            }
        }
    }

    @Test
    void overflowIsAnErrorOnlyInRowsThatAreComputed() {
        Block block = column(ColumnType.INT, 1L, Long.MAX_VALUE);
        Expr x = new Expr.Ref("x", ColumnType.INT);
        Expr doubled = new Expr.Call(Op.ADD, ColumnType.INT, List.of(x, x));
        Expr small = Expr.test(Op.LESS, x, new Expr.Literal(ColumnType.INT, 9L));

        assertEquals(
                ErrorCode.SQL_FAILURE,
                assertThrows(TarnException.class, () -> ExpressionEvaluator.evaluate(doubled, block))
                        .code());
        Vector guarded =
                ExpressionEvaluator.evaluate(new Expr.Call(Op.CASE, ColumnType.INT, List.of(small, doubled, x)), block);
        assertEquals(List.of(2L, Long.MAX_VALUE), Arrays.asList(guarded.get(0), guarded.get(1)));
        assertEquals(
                2L,
                ExpressionEvaluator.evaluate(doubled, block, new RowFilter(small).select(block))
                        .get(0));
    }

    @Test
    @Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void likeWithManyWildcardsDoesNotTakeExponentialTime() {
        Expr like = Expr.test(
                Op.LIKE, new Expr.Ref("x", ColumnType.TEXT), new Expr.Literal(ColumnType.TEXT, "%a".repeat(200) + "b"));
        assertEquals(
                false,
                ExpressionEvaluator.evaluate(like, column(ColumnType.TEXT, "a".repeat(5_000)))
                        .get(0));
    }

    private static ColumnType typeOf(Object value) {
        return value instanceof Long ? ColumnType.INT : ColumnType.FLOAT;
    }
}
