package tarn.columns.expression;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.vector.RowSelection;
import tarn.columns.vector.VectorBuilder;
import tarn.columns.vector.VectorOps;

/** Evaluates CASE and COALESCE. Each branch is evaluated only for the rows that reach it. */
final class ConditionalEvaluator {
    private final Block block;
    private final VectorBuilder results;

    /** The rows for which no branch has produced a result yet. */
    private final RowSelection undecided = new RowSelection();

    /** For each row of the block, the position of its result in {@link #results}. */
    private final int[] resultPositions;

    private ConditionalEvaluator(ColumnType type, Block block, RowSelection selection) {
        this.block = block;
        results = new VectorBuilder(type, selection.count());
        resultPositions = new int[block.rows()];
        undecided.copyFrom(selection);
    }

    static Vector evaluate(Expr.Call call, Block block, RowSelection selection) {
        if (TwoWayChoice.suits(call)) {
            return TwoWayChoice.evaluate(call, block, selection);
        }
        ConditionalEvaluator evaluator = new ConditionalEvaluator(call.type(), block, selection);
        List<Expr> arguments = call.arguments();
        int at = 0;
        while (at < arguments.size() - 1) {
            if (call.op() == Op.CASE) {
                evaluator.applyWhen(arguments.get(at++), arguments.get(at++));
            } else {
                evaluator.applyCoalesce(arguments.get(at++));
            }
        }
        Expr otherwise = at < arguments.size() ? arguments.get(at) : new Expr.Literal(call.type(), null);
        evaluator.storeResults(
                evaluator.undecided, ExpressionEvaluator.evaluate(otherwise, block, evaluator.undecided));

        int[] rows = selection.rows();
        int[] positions = new int[selection.count()];
        Arrays.setAll(positions, i -> evaluator.resultPositions[rows[i]]);
        return VectorOps.take(evaluator.results.build(), positions, positions.length);
    }

    private void applyWhen(Expr condition, Expr result) {
        Vector truth = VectorOps.convert(
                ExpressionEvaluator.evaluate(condition, block, undecided), undecided.count(), ColumnType.BOOL);
        long[] values = VectorOps.longs(truth);
        RowSelection taken = new RowSelection();
        taken.copyFrom(undecided);
        retain(taken, i -> values[i] != 0);
        retain(undecided, i -> values[i] == 0);
        storeResults(taken, ExpressionEvaluator.evaluate(result, block, taken));
    }

    private void applyCoalesce(Expr candidate) {
        Vector values = ExpressionEvaluator.evaluate(candidate, block, undecided);
        storeResults(undecided, values);
        retain(undecided, values::isNull);
    }

    private void storeResults(RowSelection decided, Vector values) {
        int[] rows = decided.rows();
        for (int i = 0; i < decided.count(); i++) {
            resultPositions[rows[i]] = results.size() + i;
        }
        results.addAll(values, 0, decided.count());
    }

    private static void retain(RowSelection selection, IntPredicate byPosition) {
        int[] rows = selection.rows();
        int kept = 0;
        for (int i = 0; i < selection.count(); i++) {
            rows[kept] = rows[i];
            kept += byPosition.test(i) ? 1 : 0;
        }
        selection.keepCompacted(kept);
    }
}
