package tarn.query.engine.operator;

import java.util.List;
import java.util.Optional;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.plan.PlanNode;
import tarn.api.plan.ScanNode;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Sort;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.VectorOps;

/** Has sites send rows in time order, which costs them little, and searches such rows. Nulls come first. */
public final class TimeOrderedRows {
    private TimeOrderedRows() {}

    /** A node in the order of one column, if it is a plain scan and that is a stored time. */
    public static Optional<ScanNode> orderBy(PlanNode node, int column) {
        if (!(node instanceof ScanNode scan && scan.fragment().shape() instanceof Fragment.Select select)
                || !select.isPlain()
                || !(select.outputs().get(column) instanceof Expr.Ref time && time.type() == ColumnType.TIMESTAMP)) {
            return Optional.empty();
        }
        Fragment.Select ordered =
                new Fragment.Select(select.outputs(), List.of(new Sort(column, false, true)), Fragment.Select.ALL);
        Fragment fragment =
                new Fragment(scan.fragment().table(), scan.fragment().filter(), ordered);
        return Optional.of(new ScanNode(scan.source(), fragment, scan.columns()));
    }

    /** How many rows lie before a limit, by a time that rises with their order. */
    public static int countBefore(Expr time, Block rows, long limit) {
        int from = 0;
        int to = rows.rows();
        while (from < to) {
            int middle = (from + to) >>> 1;
            if (timeAt(time, rows, middle) < limit) {
                from = middle + 1;
            } else {
                to = middle;
            }
        }
        return from;
    }

    /** A null counts as the earliest time. */
    public static long timeAt(Expr time, Block rows, int row) {
        Vector result = ExpressionEvaluator.evaluate(time, BlockOps.copyRange(rows, row, row + 1));
        return result.isNull(0) ? Long.MIN_VALUE : VectorOps.longs(result)[0];
    }
}
