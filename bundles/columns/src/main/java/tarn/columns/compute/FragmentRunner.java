package tarn.columns.compute;

import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.query.Fragment;

/**
 * Runs a fragment over a table's blocks as they are pushed, and pushes its result on. For one thread; closing it returns its
 * memory to the budget.
 */
public final class FragmentRunner implements BlockSink, AutoCloseable {
    /** Groups are passed on early once they hold this share of the budget, which leaves the merge its room. */
    private static final int SHARE_OF_BUDGET = 8;

    private final Fragment.Shape shape;
    private final Filter filter;
    private final BlockSink sink;
    private final @Nullable Sorter sorter;
    private @Nullable Aggregation aggregation;
    private long remaining;

    public FragmentRunner(Fragment fragment, BlockSink sink) {
        shape = fragment.shape();
        filter = new Filter(fragment.filter());
        this.sink = sink;
        remaining = shape instanceof Fragment.Select select ? select.limit() : Fragment.Select.ALL;
        sorter = shape instanceof Fragment.Select select && !select.order().isEmpty()
                ? new Sorter(select.order(), select.limit())
                : null;
    }

    @Override
    public boolean accept(Block block) {
        if (remaining == 0) {
            return false;
        }
        Selection selection = filter.select(block);
        if (selection.count() > 0 && shape instanceof Fragment.Select select) {
            select(select, block, selection);
        } else if (selection.count() > 0) {
            group((Fragment.Group) shape, block, selection);
        }
        return remaining > 0;
    }

    /** Pushes what could not be pushed before the last block. */
    public void finish() {
        if (sorter != null) {
            sorter.finish(sink);
        }
        passGroupsOn();
    }

    @Override
    public void close() {
        if (sorter != null) {
            sorter.close();
        }
        if (aggregation != null) {
            aggregation.close();
        }
    }

    private void select(Fragment.Select select, Block block, Selection selection) {
        if (sorter != null) {
            sorter.add(Evaluator.project(select.outputs(), block, selection));
            return;
        }
        selection.truncate((int) Math.min(remaining, selection.count()));
        remaining =
                sink.accept(Evaluator.project(select.outputs(), block, selection)) ? remaining - selection.count() : 0;
    }

    private void group(Fragment.Group group, Block block, Selection selection) {
        if (aggregation == null) {
            aggregation = new Aggregation(group);
        }
        aggregation.add(block, selection);
        if (aggregation.bytes() > MemoryBudget.limit() / SHARE_OF_BUDGET) {
            passGroupsOn();
        }
    }

    private void passGroupsOn() {
        if (aggregation != null) {
            try (Aggregation full = aggregation) {
                aggregation = null;
                remaining = full.partials(sink) ? remaining : 0;
            }
        }
    }
}
