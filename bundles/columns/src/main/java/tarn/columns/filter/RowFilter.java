package tarn.columns.filter;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.columns.expression.SortKeyRange;
import tarn.columns.expression.ThreeValuedLogic;
import tarn.columns.expression.VectorComparisons;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.RowSelection;
import tarn.columns.vector.VectorOps;

/**
 * Selects the rows of a block for which a condition is true. Each operand of an AND tests only the rows that the
 * earlier operands kept. A returned selection is valid until the next call. Not thread-safe.
 */
public final class RowFilter {
    /** Up to this many comparisons are cheaper than a search of the IN list. */
    private static final int MAX_EXPANDED_IN_LIST = 4;

    private final FilterStep step;
    private final RowSelection selection = new RowSelection();

    /** A null condition keeps every row. */
    public RowFilter(@Nullable Expr condition) {
        step = condition == null ? new AndStep(List.of()) : compile(condition, true);
    }

    public RowSelection select(Block block) {
        selection.reset(block.rows());
        step.narrow(block, selection);
        return selection;
    }

    /** Tests only the rows that are set in a bitmap. */
    public RowSelection select(Block block, long[] candidates) {
        selection.reset(block.rows());
        selection.keepSetBits(candidates);
        step.narrow(block, selection);
        return selection;
    }

    /** The rows that pass, as a block. */
    public Block apply(Block block) {
        RowSelection kept = select(block);
        return kept.isPrefix()
                ? BlockOps.slice(block, 0, kept.count())
                : BlockOps.take(block, kept.rows(), kept.count());
    }

    /**
     * Compiles a step that keeps the rows for which the condition equals {@code wanted}. A null result equals neither
     * true nor false, so NOT only has to invert {@code wanted}.
     */
    private static FilterStep compile(Expr condition, boolean wanted) {
        FilterStep fallback = new ExpressionStep(condition, wanted);
        if (!(condition instanceof Expr.Call call)) {
            return condition instanceof Expr.Ref ref && ref.type() == ColumnType.BOOL
                    ? new RangeStep(ref, new SortKeyRange(0, 0, wanted))
                    : dictionaryStep(condition, wanted, fallback).orElse(fallback);
        }
        List<Expr> arguments = call.arguments();
        if (call.op() == Op.NOT) {
            return compile(arguments.get(0), !wanted);
        }
        if (call.op() == Op.IS_NULL && arguments.get(0) instanceof Expr.Ref ref) {
            return new IsNullStep(ref, wanted);
        }
        Optional<FilterStep> byEntry = dictionaryStep(call, wanted, fallback);
        if (byEntry.isPresent()) {
            return byEntry.get();
        }
        if (call.op() == Op.AND || call.op() == Op.OR) {
            List<FilterStep> steps =
                    arguments.stream().map(part -> compile(part, wanted)).toList();
            return (call.op() == Op.AND) == wanted ? AndStep.of(steps) : new OrStep(steps);
        }
        if (call.op() == Op.IN
                && arguments.size() <= MAX_EXPANDED_IN_LIST + 1
                && arguments.get(0) instanceof Expr.Ref ref) {
            Expr[] tests = arguments.stream()
                    .skip(1)
                    .map(candidate -> Expr.test(Op.EQUAL, ref, candidate))
                    .toArray(Expr[]::new);
            return compile(tests.length == 1 ? tests[0] : Expr.test(Op.OR, tests), wanted);
        }
        if (VectorComparisons.outcomeMask(call.op()) == 0) {
            return fallback;
        }
        int outcomeMask = VectorComparisons.outcomeMask(call.op()) ^ (wanted ? 0 : 0b111);
        int mirrored = Integer.reverse(outcomeMask) >>> (Integer.SIZE - 3);
        return rangeStep(arguments.get(0), outcomeMask, arguments.get(1))
                .or(() -> rangeStep(arguments.get(1), mirrored, arguments.get(0)))
                .orElse(fallback);
    }

    private static Optional<FilterStep> dictionaryStep(Expr condition, boolean wanted, FilterStep rowByRow) {
        Set<Expr.Ref> columns = ExpressionEvaluator.referencedColumns(condition);
        return columns.size() == 1 && columns.iterator().next().type().text()
                ? Optional.of(new DictionaryFilterStep(columns.iterator().next(), condition, wanted, rowByRow))
                : Optional.empty();
    }

    private static Optional<FilterStep> rangeStep(Expr subject, int outcomeMask, Expr other) {
        if (subject instanceof Expr.Ref ref
                && !ref.type().text()
                && other instanceof Expr.Literal literal
                && !literal.type().text()
                && literal.value() != null) {
            return Optional.of(new RangeStep(ref, SortKeyRange.of(ref.type(), outcomeMask, literal.value())));
        }
        return Optional.empty();
    }

    /** Removes from a selection the rows that fail one part of a condition. */
    interface FilterStep {
        void narrow(Block block, RowSelection selection);
    }

    private record AndStep(List<FilterStep> steps) implements FilterStep {
        /** Merges adjacent ranges on one column, so that BETWEEN takes one pass. */
        static AndStep of(List<FilterStep> parts) {
            List<FilterStep> steps = new ArrayList<>();
            for (FilterStep part : parts) {
                int last = steps.size() - 1;
                if (last >= 0
                        && steps.get(last) instanceof RangeStep before
                        && part instanceof RangeStep next
                        && before.canMergeWith(next)) {
                    steps.set(last, new RangeStep(next.column, before.range.intersect(next.range)));
                } else {
                    steps.add(part);
                }
            }
            return new AndStep(steps);
        }

        @Override
        public void narrow(Block block, RowSelection selection) {
            for (int i = 0; i < steps.size() && selection.count() > 0; i++) {
                steps.get(i).narrow(block, selection);
            }
        }
    }

    private static final class OrStep implements FilterStep {
        private final List<FilterStep> steps;
        private final RowSelection trial = new RowSelection();
        private boolean[] passed = {};

        OrStep(List<FilterStep> steps) {
            this.steps = steps;
        }

        @Override
        public void narrow(Block block, RowSelection selection) {
            if (passed.length < block.rows()) {
                passed = new boolean[block.rows()];
            }
            Arrays.fill(passed, false);
            for (FilterStep step : steps) {
                trial.copyFrom(selection);
                step.narrow(block, trial);
                int[] rows = trial.rows();
                for (int i = 0; i < trial.count(); i++) {
                    passed[rows[i]] = true;
                }
            }
            selection.keepFlagged(passed, true);
        }
    }

    private record RangeStep(Expr.Ref column, SortKeyRange range) implements FilterStep {
        boolean canMergeWith(RangeStep next) {
            return column.equals(next.column) && !range.negated() && !next.range.negated();
        }

        @Override
        public void narrow(Block block, RowSelection selection) {
            range.narrow(ExpressionEvaluator.evaluate(column, block), selection);
        }
    }

    private record IsNullStep(Expr.Ref column, boolean wanted) implements FilterStep {
        @Override
        public void narrow(Block block, RowSelection selection) {
            boolean[] nulls = ExpressionEvaluator.evaluate(column, block).nulls();
            if (nulls != null) {
                selection.keepFlagged(nulls, wanted);
            } else if (wanted) {
                selection.keepCompacted(0);
            }
        }
    }

    private record ExpressionStep(Expr condition, boolean wanted) implements FilterStep {
        @Override
        public void narrow(Block block, RowSelection selection) {
            int count = selection.count();
            Vector truth = VectorOps.convert(
                    ExpressionEvaluator.evaluate(condition, block, selection), count, ColumnType.BOOL);
            long[] values = VectorOps.longs(wanted ? truth : ThreeValuedLogic.not(truth, count));
            int[] rows = selection.rows();
            int kept = 0;
            for (int i = 0; i < count; i++) {
                rows[kept] = rows[i];
                kept += (int) values[i];
            }
            selection.keepCompacted(kept);
        }
    }
}
