package tarn.query.engine.setop;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import tarn.api.data.BlockSink;
import tarn.api.plan.PlanNode;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.columns.aggregate.SpillingAggregation;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.query.engine.operator.OperatorContext;
import tarn.query.engine.operator.PeekingCursor;
import tarn.query.engine.operator.TimeOrderedRows;

/**
 * Groups the rows of scans by keys that include a stored time. It reads the scans side by side in time order, and
 * finishes the groups of each slice of time before the next, so they stay in the cache and need not spill.
 */
final class TimeSlicedGrouping implements AutoCloseable {
    /** Each scan takes a thread and a few blocks. */
    private static final int MAX_SCANS = 4;

    private final Fragment.Group shape;
    private final OperatorContext context;
    private final List<OrderedInput> inputs = new ArrayList<>();
    private SpillingAggregation groups;

    /** @param values what to group of each row */
    private record OrderedInput(PeekingCursor blocks, Expr time, List<Expr> values) {
        long lastTime() {
            return TimeOrderedRows.timeAt(time, blocks.peek(), blocks.peek().rows() - 1);
        }
    }

    /** @param shape reads the values of each input by position */
    TimeSlicedGrouping(Fragment.Group shape, OperatorContext context) {
        this.shape = shape;
        this.context = context;
        groups = new SpillingAggregation(shape, context.cancellation());
    }

    /** The position of a column by which all these nodes can be read in time order. */
    static OptionalInt findTime(List<PlanNode> nodes) {
        return IntStream.range(
                        0, nodes.size() > MAX_SCANS ? 0 : nodes.get(0).columns().size())
                .filter(column -> nodes.stream()
                        .allMatch(node -> TimeOrderedRows.orderBy(node, column).isPresent()))
                .findFirst();
    }

    void open(PlanNode scan, int time, List<Expr> values) {
        PeekingCursor blocks = new PeekingCursor(
                context.open(TimeOrderedRows.orderBy(scan, time).orElseThrow()));
        inputs.add(new OrderedInput(blocks, scan.columns().get(time), values));
    }

    void pushResults(BlockSink sink) {
        long sliceEnd = Long.MIN_VALUE;
        for (List<OrderedInput> open = unfinished(); !open.isEmpty(); open = unfinished()) {
            // Every row before the earliest end of a block has arrived.
            OrderedInput earliest = Collections.min(open, Comparator.comparingLong(OrderedInput::lastTime));
            long end = earliest.lastTime();
            if (end > sliceEnd) {
                open.forEach(input -> add(input, TimeOrderedRows.countBefore(input.time, input.blocks.peek(), end)));
                if (!finishSlice(sink)) {
                    return;
                }
                sliceEnd = end;
            }
            add(earliest, earliest.blocks.peek().rows());
        }
        finishSlice(sink);
    }

    private List<OrderedInput> unfinished() {
        return inputs.stream().filter(input -> input.blocks.hasNext()).toList();
    }

    private void add(OrderedInput input, int rows) {
        if (rows > 0) {
            groups.add(ExpressionEvaluator.project(input.values, input.blocks.take(rows)));
        }
    }

    private boolean finishSlice(BlockSink sink) {
        context.cancellation().check();
        boolean wanted = groups.pushResults(sink);
        groups.close();
        groups = new SpillingAggregation(shape, context.cancellation());
        return wanted;
    }

    @Override
    public void close() {
        inputs.forEach(input -> input.blocks.close());
        groups.close();
    }
}
