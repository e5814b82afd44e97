package tarn.query.engine.join;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.plan.JoinNode;
import tarn.api.query.Fragment;
import tarn.query.engine.join.side.BuildCollector;
import tarn.query.engine.join.side.BuildRows;
import tarn.query.engine.join.side.KeyPartitions;
import tarn.query.engine.join.side.RowSource;
import tarn.query.engine.operator.OperatorContext;
import tarn.query.engine.operator.RowRangeSink;

/**
 * Indexes the right rows and streams the left ones past them. If the right rows outgrow the budget, both sides are
 * split by their keys into files, and each pair of files is joined in the same way. A mark says only whether a row has
 * a match; {@link MarkJoin} adds the test.
 */
final class HashJoin {
    private final JoinNode node;
    private final JoinCriteria criteria;
    private final OperatorContext context;
    private final BlockSink sink;

    HashJoin(JoinNode node, OperatorContext context, BlockSink sink) {
        this.node = node;
        this.criteria = JoinCriteria.of(node);
        this.context = context;
        this.sink = sink;
    }

    /** Returns whether the sink wanted all rows. */
    boolean run(ProbeSide left, RowSource right) {
        long limit = criteria.keys().isEmpty() && criteria.onlyKeysReadRight()
                ? node.kind().decidingRows()
                : Fragment.Select.ALL;
        return join(left, rows -> right.pushTo(new RowRangeSink(0, limit, rows)), 0);
    }

    private boolean join(ProbeSide left, RowSource right, int depth) {
        try (BuildSide build = new BuildSide(criteria, depth)) {
            right.pushTo(build);
            return build.spilled == null
                    ? joinInMemory(left, build.collector.build(node.right().columns()))
                    : joinPartitions(left, build.spilled, depth);
        }
    }

    private boolean joinInMemory(ProbeSide left, BuildRows build) {
        boolean onlyMatches = !node.kind().keepsUnmatchedLeft();
        if (onlyMatches && build.count() == 0) {
            return true;
        }
        RowSource rows = left.rows(() -> onlyMatches ? criteria.filtersFrom(build.block()) : List.of());
        JoinProbe probe = new JoinProbe(node, criteria, build, context.cancellation(), sink);
        if (build.count() < ParallelProbe.MIN_BUILD_ROWS) {
            return rows.pushTo(block -> probe.probe(block, probe.candidatesOf(block)))
                    && probe.finishRight(build.count());
        }
        try (ParallelProbe ahead = new ParallelProbe(context.parallel())) {
            return rows.pushTo(block -> ahead.add(probe, 0, block))
                    && ahead.flush()
                    && probe.finishRight(build.count());
        }
    }

    private boolean joinPartitions(ProbeSide left, KeyPartitions right, int depth) {
        right.finish(context);
        if (right.count() == 1) {
            return new ChunkedJoin(node, criteria, context, sink).run(left.rows(List::of), right.blocks(0));
        }
        try (KeyPartitions leftParts = new KeyPartitions(criteria.leftKeys(), depth)) {
            left.rows(List::of).pushTo(block -> {
                context.cancellation().check();
                leftParts.add(block);
                return true;
            });
            leftParts.finish(context);
            for (int part = 0; part < right.count(); part++) {
                if (!joinPartition(leftParts, right, part, depth)) {
                    return false;
                }
                leftParts.delete(part);
                right.delete(part);
            }
            return true;
        }
    }

    private boolean joinPartition(KeyPartitions left, KeyPartitions right, int part, int depth) {
        context.cancellation().check();
        if (left.rows(part) == 0 && !node.kind().keepsUnmatchedRight()) {
            return true;
        }
        // Splitting again would not help a part that is mostly one key.
        if (right.rows(part) > right.rows() / 2) {
            return new ChunkedJoin(node, criteria, context, sink)
                    .run(RowSource.of(left.blocks(part)), right.blocks(part));
        }
        return join(ProbeSide.of(RowSource.of(left.blocks(part))), RowSource.of(right.blocks(part)), depth + 1);
    }

    /** Takes the right rows: in memory, and once that is full on disk. */
    private static final class BuildSide implements BlockSink, AutoCloseable {
        private final JoinCriteria criteria;
        private final int depth;
        private final BuildCollector collector;
        private @Nullable KeyPartitions spilled;

        BuildSide(JoinCriteria criteria, int depth) {
            this.criteria = criteria;
            this.depth = depth;
            collector = new BuildCollector(JoinIndex.bytesPerRow(criteria));
        }

        @Override
        public boolean accept(Block block) {
            if (spilled == null && !collector.tryAdd(block)) {
                spilled = new KeyPartitions(criteria.rightKeys(), depth);
                collector.drainTo(this);
            }
            if (spilled != null) {
                spilled.add(block);
            }
            return true;
        }

        @Override
        public void close() {
            collector.close();
            if (spilled != null) {
                spilled.close();
            }
        }
    }
}
