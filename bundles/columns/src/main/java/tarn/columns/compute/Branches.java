package tarn.columns.compute;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.query.Expr;
import tarn.api.query.Op;

/** CASE and COALESCE. Each branch is computed only for the rows that reach it. */
final class Branches {
    private final Block block;
    private final VectorBuilder results;

    /** The rows that no branch has settled yet. */
    private final Selection open = new Selection();

    /** For each row of the block, where its result is. */
    private final int[] resultAt;

    private Branches(ColumnType type, Block block, Selection selection) {
        this.block = block;
        results = new VectorBuilder(type, selection.count());
        resultAt = new int[block.rows()];
        open.copy(selection);
    }

    static Vector choose(Expr.Call call, Block block, Selection selection) {
        Branches branches = new Branches(call.type(), block, selection);
        List<Expr> arguments = call.arguments();
        int at = 0;
        while (at < arguments.size() - 1) {
            if (call.op() == Op.CASE) {
                branches.when(arguments.get(at++), arguments.get(at++));
            } else {
                branches.unlessNull(arguments.get(at++));
            }
        }
        Expr otherwise = at < arguments.size() ? arguments.get(at) : new Expr.Literal(call.type(), null);
        branches.settle(branches.open, Evaluator.evaluate(otherwise, block, branches.open));

        int[] rows = selection.rows();
        int[] positions = new int[selection.count()];
        Arrays.setAll(positions, i -> branches.resultAt[rows[i]]);
        return Vectors.take(branches.results.build(), positions, positions.length);
    }

    private void when(Expr condition, Expr result) {
        Vector truth = Vectors.convert(Evaluator.evaluate(condition, block, open), open.count(), ColumnType.BOOL);
        long[] values = Vectors.longs(truth);
        Selection taken = new Selection();
        taken.copy(open);
        keep(taken, i -> values[i] != 0);
        keep(open, i -> values[i] == 0);
        settle(taken, Evaluator.evaluate(result, block, taken));
    }

    private void unlessNull(Expr candidate) {
        Vector values = Evaluator.evaluate(candidate, block, open);
        settle(open, values);
        keep(open, values::isNull);
    }

    private void settle(Selection settled, Vector values) {
        int[] rows = settled.rows();
        for (int i = 0; i < settled.count(); i++) {
            resultAt[rows[i]] = results.size() + i;
        }
        results.addAll(values, 0, settled.count());
    }

    private static void keep(Selection selection, IntPredicate byPlace) {
        int[] rows = selection.rows();
        int kept = 0;
        for (int i = 0; i < selection.count(); i++) {
            rows[kept] = rows[i];
            kept += byPlace.test(i) ? 1 : 0;
        }
        selection.keep(kept);
    }
}
