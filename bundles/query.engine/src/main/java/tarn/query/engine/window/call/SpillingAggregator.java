package tarn.query.engine.window.call;

import java.util.List;
import java.util.Objects;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;
import tarn.api.command.Cancellation;
import tarn.api.data.Vector;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.columns.aggregate.SpillingAggregation;
import tarn.columns.vector.BlockOps;
import tarn.query.engine.window.frame.PageCursor;
import tarn.query.engine.window.frame.WindowRows;

/** Aggregates long frames that share no rows, as whole partitions are. A state that outgrows memory goes to disk. */
final class SpillingAggregator implements FrameAggregator {
    private final Fragment.Group shape;
    private final PageCursor pages;
    private final Cancellation cancellation;
    private @Nullable Vector value;
    private long end;

    SpillingAggregator(Aggregate aggregate, WindowRows.Sorted input) {
        cancellation = input.cancellation();
        pages = new PageCursor(input, aggregate.inputs());
        Aggregate overPages = aggregate.mapInputs(argument -> argument instanceof Expr.Literal
                ? argument
                : new Expr.Ref(Integer.toString(aggregate.inputs().indexOf(argument)), argument.type()));
        shape = new Fragment.Group(List.of(), List.of(overPages));
    }

    @Override
    public void aggregate(long[] starts, long[] ends, int count, ObjIntConsumer<Vector> results) {
        for (int frame = 0; frame < count; frame++) {
            if (ends[frame] != end) {
                end = ends[frame];
                try (SpillingAggregation aggregation = new SpillingAggregation(shape, cancellation)) {
                    pages.read(
                            starts[frame],
                            end,
                            (inputs, from, to) -> aggregation.add(BlockOps.slice(BlockOps.of(to, inputs), from, to)));
                    aggregation.pushResults(block -> {
                        value = block.vectors().get(0);
                        return true;
                    });
                }
            }
            results.accept(Objects.requireNonNull(value), 1);
        }
    }

    @Override
    public void close() {}
}
