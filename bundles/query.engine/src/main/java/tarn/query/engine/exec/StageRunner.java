package tarn.query.engine.exec;

import java.util.ArrayList;
import java.util.List;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.query.Fragment;
import tarn.api.query.QueryPlan;
import tarn.columns.aggregate.HashAggregation;
import tarn.columns.fragment.FragmentRunner;
import tarn.query.engine.fanout.QueryFanout;

/**
 * Runs a plan's stages. Stage 0 is the fragment that the sites run; each later stage reads the rows of the one before
 * it.
 */
final class StageRunner {
    private final QueryPlan plan;
    private final QueryFanout fanout;
    private final Cancellation cancellation;

    StageRunner(QueryPlan plan, QueryFanout fanout, Cancellation cancellation) {
        this.plan = plan;
        this.fanout = fanout;
        this.cancellation = cancellation;
    }

    void run(BlockSink sink) {
        runStageAndMerge(plan.steps().size(), sink);
    }

    /** The last stage's row limit. The caller must apply it, because the merged rows of several sites can exceed it. */
    long limit() {
        return QueryFanout.rowLimit(stage(plan.steps().size()));
    }

    private Fragment stage(int stageIndex) {
        return stageIndex == 0 ? plan.fragment() : plan.steps().get(stageIndex - 1);
    }

    /** Pushes a stage's rows, with partial groups merged. */
    private void runStageAndMerge(int stageIndex, BlockSink sink) {
        if (!(stage(stageIndex).shape() instanceof Fragment.Group group)) {
            runStage(stageIndex, sink);
            return;
        }
        try (HashAggregation merge = new HashAggregation(group)) {
            runStage(stageIndex, block -> {
                cancellation.check();
                merge.merge(block);
                return true;
            });
            merge.pushResults(sink);
        }
    }

    private void runStage(int stageIndex, BlockSink sink) {
        if (stageIndex == 0) {
            fanout.run(plan.fragment(), sink);
            return;
        }
        List<String> names = new ArrayList<>();
        try (FragmentRunner step = new FragmentRunner(stage(stageIndex), sink)) {
            runStageAndMerge(stageIndex - 1, block -> {
                cancellation.check();
                while (names.size() < block.vectors().size()) {
                    names.add(QueryPlan.columnAt(names.size()));
                }
                return step.accept(new Block(block.rows(), names, block.vectors()));
            });
            step.finish();
        }
    }
}
