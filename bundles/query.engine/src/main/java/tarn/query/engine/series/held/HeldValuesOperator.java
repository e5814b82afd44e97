package tarn.query.engine.series.held;

import java.util.ArrayList;
import java.util.List;
import tarn.api.data.BlockSink;
import tarn.api.plan.FilterNode;
import tarn.api.plan.HeldValuesNode;
import tarn.api.plan.PlanNode;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.columns.expression.Expressions;
import tarn.columns.expression.TimeBoundSolver;
import tarn.query.engine.operator.Operator;
import tarn.query.engine.operator.OperatorContext;

/**
 * Computes held values from {@linkplain SpanColumns spans}. If spans of a series overlap, it reads everything again,
 * with the rows of the overlaps kept apart; if that is too many rows or new ones overlap, it fetches all rows in time
 * order. The result is that of the last pass alone, so rows that arrive between passes cannot spoil it.
 */
public record HeldValuesOperator(HeldValuesNode node, OperatorContext context) implements Operator {
    public HeldValuesOperator {
        node = withSolvedBounds(node);
    }

    @Override
    public void run(BlockSink sink) {
        try (ReadingSource source = new ReadingSource(node, context)) {
            HeldValuesLayout layout = new HeldValuesLayout(node);
            SpanOverlaps none = new SpanOverlaps(layout.series());
            SpanOverlaps overlaps = runPass(layout, source, none, false, sink);
            if (!overlaps.isEmpty() && overlaps.isSparse()) {
                overlaps = runPass(layout, source, overlaps, false, sink);
            }
            if (!overlaps.isEmpty()) {
                overlaps = runPass(layout, source, none, true, sink);
            }
            if (!overlaps.isEmpty()) {
                throw new IllegalStateException("Readings that were fetched in time order overlap.");
            }
        }
    }

    /** For EXPLAIN: what the first pass runs to read the rows within the bounds. */
    public static PlanNode plannedInput(HeldValuesNode planned) {
        HeldValuesNode node = withSolvedBounds(planned);
        HeldValuesLayout layout = new HeldValuesLayout(node);
        Fragment.Group group = layout.partials(SpanFunction.call(layout, new SpanOverlaps(layout.series())));
        return JoinedScan.find(node.input(), node.time())
                .flatMap(scan -> scan.partialGroups(layout.isInside(), group))
                .orElse(node.input());
    }

    /** A bound such as {@code date(t) = day} has its value by now. One that still cannot be solved only removes rows. */
    private static HeldValuesNode withSolvedBounds(HeldValuesNode node) {
        Expr time = node.time();
        List<Expr> bounds = new ArrayList<>();
        PlanNode input = node.input();
        for (Expr written : node.bounds()) {
            for (Expr bound : TimeBoundSolver.solve(written, time)) {
                if (Expressions.isComparison(bound) && !bound.operands().contains(time)) {
                    input = new FilterNode(input, bound);
                } else {
                    bounds.add(bound);
                }
            }
        }
        return new HeldValuesNode(
                input, node.keys(), time, node.arrival(), bounds, node.aggregates(), node.values(), node.columns());
    }

    private SpanOverlaps runPass(
            HeldValuesLayout layout, ReadingSource source, SpanOverlaps known, boolean inOrder, BlockSink sink) {
        context.count("passes", 1);
        try (HeldValuesPass pass =
                new HeldValuesPass(layout, source, SpanFunction.call(layout, known), inOrder, context)) {
            return pass.run(sink);
        }
    }
}
