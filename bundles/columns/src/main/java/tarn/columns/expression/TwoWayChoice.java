package tarn.columns.expression;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.vector.RowSelection;
import tarn.columns.vector.VectorOps;

/**
 * Evaluates a CASE that chooses between two numeric columns or constants, as an aggregate's FILTER does. Reading those
 * cannot fail, so it reads both for all rows and picks without a branch.
 */
final class TwoWayChoice {
    private TwoWayChoice() {}

    static boolean suits(Expr.Call call) {
        return call.op() == Op.CASE
                && call.arguments().size() == 3
                && !call.type().text()
                && call.arguments().stream()
                        .skip(1)
                        .allMatch(value -> value.type() == call.type()
                                && (value instanceof Expr.Ref || value instanceof Expr.Literal));
    }

    static Vector evaluate(Expr.Call call, Block block, RowSelection selection) {
        int rows = selection.count();
        List<Vector> operands =
                ExpressionEvaluator.project(call.arguments(), block, selection).vectors();
        long[] chosen = VectorOps.longs(VectorOps.convert(operands.get(0), rows, ColumnType.BOOL));
        Vector then = operands.get(1);
        Vector otherwise = operands.get(2);
        boolean[] nulls = pickNulls(chosen, then.nulls(), otherwise.nulls(), rows);
        if (then instanceof Vector.Doubles floats) {
            boolean onlyThen = call.arguments().get(2) instanceof Expr.Literal literal && literal.value() == null;
            return new Vector.Doubles(
                    pick(chosen, floats.values(), VectorOps.doubles(otherwise), rows),
                    nulls,
                    onlyThen ? floats.scale() : Vector.Doubles.NO_SCALE);
        }
        return new Vector.Longs(
                call.type(), pick(chosen, VectorOps.longs(then), VectorOps.longs(otherwise), rows), nulls);
    }

    private static long pick(long chosen, long then, long otherwise) {
        return otherwise ^ ((then ^ otherwise) & ((chosen | -chosen) >> 63));
    }

    private static long[] pick(long[] chosen, long[] then, long[] otherwise, int rows) {
        long[] picked = new long[rows];
        for (int row = 0; row < rows; row++) {
            picked[row] = pick(chosen[row], then[row], otherwise[row]);
        }
        return picked;
    }

    private static double[] pick(long[] chosen, double[] then, double[] otherwise, int rows) {
        double[] picked = new double[rows];
        for (int row = 0; row < rows; row++) {
            picked[row] = Double.longBitsToDouble(pick(
                    chosen[row], Double.doubleToRawLongBits(then[row]), Double.doubleToRawLongBits(otherwise[row])));
        }
        return picked;
    }

    private static boolean @Nullable [] pickNulls(
            long[] chosen, boolean @Nullable [] then, boolean @Nullable [] otherwise, int rows) {
        if (then == null && otherwise == null) {
            return null;
        }
        boolean[] first = then == null ? new boolean[rows] : then;
        boolean[] second = otherwise == null ? new boolean[rows] : otherwise;
        boolean[] picked = new boolean[rows];
        for (int row = 0; row < rows; row++) {
            picked[row] = pick(chosen[row], first[row] ? 1 : 0, second[row] ? 1 : 0) != 0;
        }
        return VectorOps.anyTrue(picked, 0, rows) ? picked : null;
    }
}
