package tarn.query.engine.join.asof;

import java.util.Iterator;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.Vector;
import tarn.api.plan.AsOfJoinNode;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.columns.filter.RowFilter;
import tarn.columns.hash.KeyLookup;
import tarn.columns.vector.BlockOps;
import tarn.query.engine.join.side.BuildWindow;
import tarn.query.engine.join.side.ColumnSubset;
import tarn.query.engine.join.side.JoinBlocks;
import tarn.query.engine.operator.OperatorContext;

/**
 * Gives left blocks their matches as it reads the right rows alongside. It holds a window of those, whose size depends
 * only on the number of keys. If that outgrows the budget, a {@link PartitionedAsOfJoin} takes over.
 */
final class AsOfMerge implements BlockSink, AutoCloseable {
    private final AsOfJoinNode node;
    private final BuildWindow right;
    private final int depth;
    private final OperatorContext context;
    private final BlockSink sink;
    private final AsOfTimeOrder order;
    private final ColumnSubset leftOutput;
    private final Expr leftTime;
    private AsOfWindow window;

    private @Nullable PartitionedAsOfJoin overflow;

    /** @param depth how often these rows have been partitioned */
    AsOfMerge(AsOfJoinNode node, Iterator<Block> right, int depth, OperatorContext context, BlockSink sink) {
        this.node = node;
        this.depth = depth;
        this.context = context;
        this.sink = sink;
        order = new AsOfTimeOrder(node.comparison());
        leftOutput = ColumnSubset.without(node.left(), node.omitted());
        leftTime = AsOfTimeOrder.comparable(node.leftTime(), node.rightTime());
        Expr rightTime = AsOfTimeOrder.comparable(node.rightTime(), node.leftTime());
        RowFilter hasTime = new RowFilter(Expr.test(Op.NOT, Expr.test(Op.IS_NULL, rightTime)));
        Iterator<Block> timed = StreamSupport.stream(
                        Spliterators.spliteratorUnknownSize(right, Spliterator.ORDERED), false)
                .map(hasTime::apply)
                .filter(block -> block.rows() > 0)
                .iterator();
        this.right =
                new BuildWindow(node.right().columns(), timed, (node.keys().size() + 1L) * KeyLookup.BYTES_PER_KEY);
        window = new AsOfWindow(node, this.right.rows());
    }

    @Override
    public boolean accept(Block left) {
        Vector times = ExpressionEvaluator.evaluate(leftTime, left);
        int[] counts = new int[left.rows()];
        int from = 0;
        while (from < left.rows()) {
            context.cancellation().check();
            if (overflow != null) {
                overflow.addLeft(BlockOps.slice(left, from, left.rows()));
                return true;
            }
            int to = window.countQualifying(order, times, from, counts, right.isComplete());
            if (to > from && !push(BlockOps.slice(left, from, to), counts, from)) {
                return false;
            }
            if (to < left.rows()) {
                moveWindow();
            }
            from = to;
        }
        return true;
    }

    /** Follows the last left block. Returns whether the sink wanted all rows. */
    boolean finish() {
        return overflow == null || overflow.finish(sink);
    }

    private boolean push(Block left, int[] counts, int offset) {
        int[] matches = window.match(left, counts, offset);
        Block kept = node.outer() ? leftOutput.of(left) : JoinBlocks.dropUnmatched(leftOutput.of(left), matches);
        return kept.rows() == 0
                || sink.accept(JoinBlocks.sideBySide(kept, window.output().take(matches, kept.rows())));
    }

    private void moveWindow() {
        boolean fits = right.advance(window.lastRows());
        window = new AsOfWindow(node, right.rows());
        if (!fits) {
            PartitionedAsOfJoin partitions = new PartitionedAsOfJoin(node, depth, context);
            overflow = partitions;
            right.rest().pushTo(partitions::addRight);
        }
    }

    @Override
    public void close() {
        right.close();
        if (overflow != null) {
            overflow.close();
        }
    }
}
