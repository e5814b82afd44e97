package tarn.query.engine.join;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.plan.JoinNode;
import tarn.api.plan.JoinNode.JoinKind;
import tarn.api.plan.PlanNode;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.vector.BlockOps;
import tarn.query.engine.join.side.BuildWindow;
import tarn.query.engine.join.side.RowSource;
import tarn.query.engine.operator.OperatorContext;
import tarn.query.engine.operator.PeekingCursor;

/**
 * Joins two large tables whose matches lie near each other in time. It reads both in time order, and indexes only a
 * window of the right rows, so it needs little memory, stays in the cache and returns its first rows at once. If the
 * window outgrows the budget, a {@link HashJoin} takes the rest.
 */
final class TimeMergeJoin {
    /** With fewer right rows, one index of them all is as quick. */
    static final int MIN_RIGHT_ROWS = 300_000;

    private final JoinNode node;
    private final JoinCriteria criteria;
    private final TimeBand band;
    private final OperatorContext context;
    private final BlockSink sink;

    /** The window's index, once something has needed it. */
    private @Nullable JoinProbe probe;

    TimeMergeJoin(JoinNode node, TimeBand band, OperatorContext context, BlockSink sink) {
        this.node = node;
        this.criteria = JoinCriteria.of(node);
        this.band = band;
        this.context = context;
        this.sink = sink;
    }

    /** A side whose unmatched rows are dropped begins where the other does. */
    void run() {
        if (node.kind() == JoinKind.RIGHT) {
            try (PeekingCursor right = open(band.right());
                    PeekingCursor left = open(right.hasNext() ? band.leftFrom(right.peek()) : band.left())) {
                merge(left, right);
            }
            return;
        }
        try (PeekingCursor left = open(node.kind().keepsUnmatchedLeft() ? band.left() : leftFromFirstRight())) {
            boolean allRight = node.kind().keepsUnmatchedRight();
            if (allRight || left.hasNext()) {
                try (PeekingCursor right = open(allRight ? band.right() : band.rightFrom(left.peek()))) {
                    merge(left, right);
                }
            }
        }
    }

    private PlanNode leftFromFirstRight() {
        List<Block> first = new ArrayList<>();
        context.run(band.right(), block -> !first.add(block));
        return first.isEmpty() ? band.left() : band.leftFrom(first.get(0));
    }

    private PeekingCursor open(PlanNode side) {
        return new PeekingCursor(context.open(side));
    }

    private void merge(PeekingCursor left, Iterator<Block> right) {
        try (BuildWindow window = new BuildWindow(node.right().columns(), right, JoinIndex.bytesPerRow(criteria));
                ParallelProbe ahead = new ParallelProbe(context.parallel())) {
            while (left.hasNext()) {
                Block rows = left.peek();
                Block held = window.rows().block();
                int decided = window.isComplete() ? rows.rows() : band.countDecided(rows, held);
                int passed = band.countPassed(held, rows);
                if (window.isComplete() && passed == held.rows() && !node.kind().keepsUnmatchedLeft()) {
                    break;
                }
                boolean goesOn = decided > 0
                        ? ahead.add(probeOf(window), window.bytes(), left.take(decided))
                        : advance(window, passed, ahead, left);
                if (!goesOn) {
                    return;
                }
            }
            boolean wanted = ahead.flush() && node.kind().keepsUnmatchedRight();
            while (wanted && !window.isComplete()) {
                wanted = advance(window, window.rows().count(), ahead, left);
            }
            if (wanted) {
                probeOf(window).finishRight(window.rows().count());
            }
        }
    }

    /** Drops the window's first rows, and reads more. Returns whether the merge goes on. */
    private boolean advance(BuildWindow window, int passed, ParallelProbe ahead, Iterator<Block> left) {
        context.cancellation().check();
        context.count("windows", 1);
        Block held = window.rows().block();
        boolean keepsUnmatched = node.kind().keepsUnmatchedRight();
        // Blocks that wait would keep a large window in memory beside the next.
        if (((keepsUnmatched || MemoryBudget.isLarge(held)) && !ahead.flush())
                || (keepsUnmatched && !probeOf(window).finishRight(passed))) {
            return false;
        }
        probe = null;
        if (window.advance(BlockOps.copyRange(held, passed, held.rows()))) {
            return true;
        }
        if (ahead.flush()) {
            new HashJoin(node, context, sink).run(ProbeSide.of(RowSource.of(() -> left)), window.rest());
        }
        return false;
    }

    private JoinProbe probeOf(BuildWindow window) {
        if (probe == null) {
            probe = new JoinProbe(node, criteria, window.rows(), context.cancellation(), sink);
        }
        return probe;
    }
}
