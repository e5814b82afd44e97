package tarn.query.engine.series.held;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tarn.api.data.BlockSink;
import tarn.api.plan.FilterNode;
import tarn.api.plan.HeldValuesNode;
import tarn.api.plan.PlanNode;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.columns.fragment.FragmentRunner;
import tarn.columns.spill.BlockBuffer;
import tarn.query.engine.operator.OperatorContext;

/**
 * Runs groupings over the input of held values, any number of times. If the readings come from a {@link JoinedScan},
 * with or without joins, its sites do the work. Any other input is read once into a buffer.
 */
final class ReadingSource implements AutoCloseable {
    private final OperatorContext context;
    private final PlanNode input;
    private final @Nullable JoinedScan scan;
    private @Nullable BlockBuffer buffer;

    ReadingSource(HeldValuesNode node, OperatorContext context) {
        this.context = context;
        input = node.input();
        scan = JoinedScan.find(input, node.time()).orElse(null);
    }

    /** Pushes the partial groups of the rows for which a condition is true. */
    void group(Expr condition, Fragment.Group group, BlockSink sink) {
        if (scan == null) {
            groupHere(
                    new Fragment("", condition, group), rows -> bufferedInput().forEach(rows::accept), sink);
            return;
        }
        Optional<PlanNode> partials = scan.partialGroups(condition, group);
        if (partials.isPresent()) {
            context.run(partials.get(), sink);
        } else {
            groupHere(scan.rows(condition, List.of()), group, sink);
        }
    }

    /** As {@link #group}, but fetches the rows in an order and groups them here. */
    void groupInOrder(Expr condition, Fragment.Group group, List<Expr> order, BlockSink sink) {
        groupHere(
                scan == null ? JoinedScan.sorted(new FilterNode(input, condition), order) : scan.rows(condition, order),
                group,
                sink);
    }

    private void groupHere(PlanNode rows, Fragment.Group group, BlockSink sink) {
        groupHere(new Fragment("", null, group), next -> context.run(rows, next), sink);
    }

    private void groupHere(Fragment fragment, Consumer<BlockSink> rows, BlockSink sink) {
        try (FragmentRunner runner = new FragmentRunner(fragment, sink)) {
            rows.accept(block -> {
                context.cancellation().check();
                return runner.accept(block);
            });
            runner.finish();
        }
    }

    private BlockBuffer bufferedInput() {
        if (buffer == null) {
            BlockBuffer rows = new BlockBuffer();
            buffer = rows;
            context.run(input, block -> {
                rows.add(block);
                return true;
            });
            if (rows.spilledBytes() > 0) {
                context.count("spilled bytes", rows.spilledBytes());
            }
        }
        return buffer;
    }

    @Override
    public void close() {
        if (buffer != null) {
            buffer.close();
        }
    }
}
