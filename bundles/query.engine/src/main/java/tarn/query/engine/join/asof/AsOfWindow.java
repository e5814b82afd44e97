package tarn.query.engine.join.asof;

import java.util.Arrays;
import java.util.List;
import tarn.api.data.Block;
import tarn.api.data.Vector;
import tarn.api.plan.AsOfJoinNode;
import tarn.api.plan.JoinNode;
import tarn.api.query.Expr;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.columns.hash.KeyLookup;
import tarn.query.engine.join.side.BuildRows;
import tarn.query.engine.join.side.ColumnSubset;
import tarn.query.engine.join.side.JoinBlocks;

/**
 * The right rows that an as-of join holds: the latest earlier row of each key, and then the next rows in time order.
 */
final class AsOfWindow {
    private final BuildRows rows;
    private final BuildRows output;
    private final Vector times;
    private final List<Expr> leftKeys;
    private final KeyLookup keys;

    /** By key id plus one, the latest row that has been passed, or -1. */
    private final int[] latest;

    private int passed;

    AsOfWindow(AsOfJoinNode node, BuildRows rows) {
        this.rows = rows;
        output = rows.select(ColumnSubset.without(node.right(), node.omitted()));
        times = ExpressionEvaluator.evaluate(AsOfTimeOrder.comparable(node.rightTime(), node.leftTime()), rows.block());
        leftKeys = node.keys().stream().map(JoinNode.JoinKey::left).toList();
        List<Expr> rightKeys = node.keys().stream().map(JoinNode.JoinKey::right).toList();
        keys = new KeyLookup(
                JoinBlocks.evaluate(rightKeys, rows.block()),
                rows.count(),
                key -> node.keys().get(key).nullsMatch());
        latest = new int[keys.size() + 1];
        Arrays.fill(latest, -1);
    }

    /** The columns that the join returns. */
    BuildRows output() {
        return output;
    }

    /** See {@link AsOfTimeOrder#countQualifying}. */
    int countQualifying(AsOfTimeOrder order, Vector leftTimes, int from, int[] counts, boolean complete) {
        return order.countQualifying(leftTimes, from, counts, times, passed, rows.count(), complete);
    }

    /** Each left row's match, or -1, given the number of rows that qualify for it at {@code counts[offset + row]}. */
    int[] match(Block left, int[] counts, int offset) {
        if (leftKeys.isEmpty()) {
            int[] matches = new int[left.rows()];
            for (int row = 0; row < matches.length; row++) {
                matches[row] = counts[offset + row] - 1;
            }
            passed = Math.max(passed, counts[offset + matches.length - 1]);
            return matches;
        }
        int[] matches = keys.find(JoinBlocks.evaluate(leftKeys, left), left.rows());
        int[] ids = keys.rowIds();
        int next = passed;
        for (int row = 0; row < matches.length; row++) {
            int count = counts[offset + row];
            for (; next < count; next++) {
                latest[ids[next] + 1] = next;
            }
            matches[row] = latest[matches[row] + 1] | ((matches[row] | (count - 1)) >> 31);
        }
        passed = next;
        return matches;
    }

    /** The last row of each key, in time order. */
    Block lastRows() {
        int[] ids = keys.rowIds();
        for (; passed < ids.length; passed++) {
            latest[ids[passed] + 1] = passed;
        }
        int[] last = new int[Math.min(ids.length, keys.size())];
        int count = 0;
        for (int row = 0; row < ids.length; row++) {
            if (ids[row] >= 0 && latest[ids[row] + 1] == row) {
                last[count++] = row;
            }
        }
        return rows.take(last, count);
    }
}
