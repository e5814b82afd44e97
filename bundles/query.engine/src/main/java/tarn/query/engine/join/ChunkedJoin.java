package tarn.query.engine.join;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.Vector;
import tarn.api.plan.JoinNode;
import tarn.api.query.Expr;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.columns.spill.SpillFile;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.VectorOps;
import tarn.query.engine.join.side.BuildCollector;
import tarn.query.engine.join.side.BuildRows;
import tarn.query.engine.join.side.RowSource;
import tarn.query.engine.operator.OperatorContext;

/**
 * Joins right rows that neither fit in memory nor can be split by their keys. It takes as many at a time as fit, and
 * reads the left rows again for each such chunk. In a join by ranges it skips the stretches of left rows that lie
 * outside the chunk's, so two tables in time order are read about once.
 */
final class ChunkedJoin {
    private static final int STRETCH_ROWS = 4 * BlockOps.MAX_ROWS;

    private final JoinNode node;
    private final JoinCriteria criteria;
    private final OperatorContext context;
    private final BlockSink sink;
    private final List<LeftStretch> stretches = new ArrayList<>();

    /** Consecutive left rows, and one bit for each that says whether it has matched. */
    private static final class LeftStretch {
        final SpillFile blocks = new SpillFile();
        final BitSet matched = new BitSet(0);
        long maxLow = Long.MIN_VALUE;
        long minHigh = Long.MAX_VALUE;
    }

    ChunkedJoin(JoinNode node, JoinCriteria criteria, OperatorContext context, BlockSink sink) {
        this.node = node;
        this.criteria = criteria;
        this.context = context;
        this.sink = sink;
    }

    /** Returns whether the sink wanted all rows. */
    boolean run(RowSource left, Iterable<Block> right) {
        try (BuildCollector chunk = new BuildCollector(JoinIndex.bytesPerRow(criteria))) {
            left.pushTo(this::addLeft);
            stretches.forEach(stretch -> context.count("spilled bytes", stretch.blocks.bytes()));
            for (Block block : right) {
                while (!chunk.tryAdd(block)) {
                    if (!joinChunk(chunk, false)) {
                        return false;
                    }
                }
            }
            return joinChunk(chunk, true);
        } finally {
            stretches.forEach(stretch -> stretch.blocks.close());
        }
    }

    private boolean addLeft(Block block) {
        context.cancellation().check();
        if (stretches.isEmpty() || stretches.get(stretches.size() - 1).blocks.rows() >= STRETCH_ROWS) {
            stretches.add(new LeftStretch());
        }
        LeftStretch stretch = stretches.get(stretches.size() - 1);
        stretch.blocks.write(block);
        stretch.maxLow = Math.max(
                stretch.maxLow,
                range(criteria.low(), JoinComparison::left, block).getMax());
        stretch.minHigh = Math.min(
                stretch.minHigh,
                range(criteria.high(), JoinComparison::left, block).getMin());
        return true;
    }

    /** The sort keys of one side of a bound. A missing bound has 0 on both sides, and so excludes nothing. */
    private static LongSummaryStatistics range(
            @Nullable JoinComparison bound, Function<JoinComparison, Expr> side, Block rows) {
        if (bound == null) {
            return LongStream.of(0).summaryStatistics();
        }
        Vector values = ExpressionEvaluator.evaluate(side.apply(bound), rows);
        return IntStream.range(0, rows.rows())
                .filter(row -> !values.isNull(row))
                .mapToLong(row -> VectorOps.sortKey(values, row))
                .summaryStatistics();
    }

    private boolean joinChunk(BuildCollector chunk, boolean last) {
        context.count("passes", 1);
        BuildRows build = chunk.build(node.right().columns());
        JoinProbe probe = new JoinProbe(node, criteria, build, context.cancellation(), sink);
        long minLow =
                range(criteria.low(), JoinComparison::right, build.block()).getMin();
        long maxHigh =
                range(criteria.high(), JoinComparison::right, build.block()).getMax();
        for (LeftStretch stretch : stretches) {
            boolean overlaps = stretch.maxLow >= minLow && stretch.minHigh <= maxHigh;
            if ((overlaps || last) && !joinStretch(stretch, probe, last)) {
                return false;
            }
        }
        boolean wanted = probe.finishRight(build.count());
        chunk.close();
        return wanted;
    }

    private boolean joinStretch(LeftStretch stretch, JoinProbe probe, boolean last) {
        int first = 0;
        for (Block block : stretch.blocks) {
            context.cancellation().check();
            boolean[] matched = new boolean[block.rows()];
            for (int row = 0; row < matched.length; row++) {
                matched[row] = stretch.matched.get(first + row);
            }
            if (!probe.probePart(block, matched) || (last && !probe.finishLeft(block, matched))) {
                return false;
            }
            for (int row = 0; row < matched.length; row++) {
                stretch.matched.set(first + row, matched[row]);
            }
            first += matched.length;
        }
        return true;
    }
}
