package tarn.query.engine;

import java.util.ArrayList;
import java.util.List;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.query.Fragment;
import tarn.api.query.Plan;
import tarn.columns.compute.Aggregation;
import tarn.columns.compute.FragmentRunner;
import tarn.query.engine.fanout.Fanout;

/** Runs a plan: its fragment at the sites, and each later step on what the one before it gave. */
final class Steps {
    private final Plan plan;
    private final Fanout fanout;
    private final Cancellation cancellation;

    Steps(Plan plan, Fanout fanout, Cancellation cancellation) {
        this.plan = plan;
        this.fanout = fanout;
        this.cancellation = cancellation;
    }

    void run(BlockSink sink) {
        finished(plan.steps().size(), sink);
    }

    /** The limit of the last step, which the merged rows of several sites may pass. */
    long limit() {
        return stage(plan.steps().size()).shape() instanceof Fragment.Select select
                ? select.limit()
                : Fragment.Select.ALL;
    }

    private Fragment stage(int number) {
        return number == 0 ? plan.fragment() : plan.steps().get(number - 1);
    }

    /** Pushes a stage's rows, with partial groups merged. */
    private void finished(int number, BlockSink sink) {
        if (!(stage(number).shape() instanceof Fragment.Group group)) {
            partial(number, sink);
            return;
        }
        try (Aggregation merge = new Aggregation(group)) {
            partial(number, block -> {
                cancellation.check();
                merge.merge(block);
                return true;
            });
            merge.results(sink);
        }
    }

    private void partial(int number, BlockSink sink) {
        if (number == 0) {
            fanout.run(plan.fragment(), sink);
            return;
        }
        List<String> names = new ArrayList<>();
        try (FragmentRunner step = new FragmentRunner(stage(number), sink)) {
            finished(number - 1, block -> {
                cancellation.check();
                while (names.size() < block.vectors().size()) {
                    names.add(Plan.columnAt(names.size()));
                }
                return step.accept(new Block(block.rows(), names, block.vectors()));
            });
            step.finish();
        }
    }
}
