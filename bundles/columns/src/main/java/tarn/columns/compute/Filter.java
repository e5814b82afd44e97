package tarn.columns.compute;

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

/**
 * Finds the rows for which a condition is true. Each part of an AND looks only at the rows that the earlier parts kept.
 * For one thread.
 */
public final class Filter {
    /** Up to this many comparisons are cheaper than a search of the candidates. */
    private static final int SHORT_LIST = 4;

    private final Step step;
    private final Selection selection = new Selection();

    /** A null condition keeps every row. */
    public Filter(@Nullable Expr condition) {
        step = condition == null ? new Every(List.of()) : compile(condition, true);
    }

    public Selection select(Block block) {
        selection.reset(block.rows());
        step.narrow(block, selection);
        return selection;
    }

    /** Tests only the rows that are set in a bitmap. */
    public Selection select(Block block, long[] among) {
        selection.reset(block.rows());
        selection.keepSet(among);
        step.narrow(block, selection);
        return selection;
    }

    /** The rows that pass, as a block. */
    public Block apply(Block block) {
        Selection kept = select(block);
        return kept.whole() ? Blocks.slice(block, 0, kept.count()) : Blocks.take(block, kept.rows(), kept.count());
    }

    /** A step that keeps the rows for which a condition has a value. Nulls have neither, which is how NOT is right. */
    private static Step compile(Expr condition, boolean wanted) {
        Step general = new Computed(condition, wanted);
        if (!(condition instanceof Expr.Call call)) {
            return condition instanceof Expr.Ref ref && ref.type() == ColumnType.BOOL
                    ? new InRange(ref, new KeyRange(0, 0, wanted))
                    : general;
        }
        List<Expr> arguments = call.arguments();
        if (call.op() == Op.NOT) {
            return compile(arguments.get(0), !wanted);
        }
        if (call.op() == Op.IS_NULL && arguments.get(0) instanceof Expr.Ref ref) {
            return new NullTest(ref, wanted);
        }
        Set<Expr.Ref> columns = Evaluator.columns(call);
        if (columns.size() == 1 && columns.iterator().next().type().text()) {
            return new DictionaryLookup(columns.iterator().next(), call, wanted, general);
        }
        if (call.op() == Op.AND || call.op() == Op.OR) {
            List<Step> steps =
                    arguments.stream().map(part -> compile(part, wanted)).toList();
            return (call.op() == Op.AND) == wanted ? Every.of(steps) : new Any(steps);
        }
        if (call.op() == Op.IN && arguments.size() <= SHORT_LIST + 1 && arguments.get(0) instanceof Expr.Ref ref) {
            Expr[] tests = arguments.stream()
                    .skip(1)
                    .map(candidate -> Expr.test(Op.EQUAL, ref, candidate))
                    .toArray(Expr[]::new);
            return compile(tests.length == 1 ? tests[0] : Expr.test(Op.OR, tests), wanted);
        }
        if (Comparisons.outcomes(call.op()) == 0) {
            return general;
        }
        int outcomes = Comparisons.outcomes(call.op()) ^ (wanted ? 0 : 0b111);
        int mirrored = Integer.reverse(outcomes) >>> (Integer.SIZE - 3);
        return range(arguments.get(0), outcomes, arguments.get(1))
                .or(() -> range(arguments.get(1), mirrored, arguments.get(0)))
                .orElse(general);
    }

    private static Optional<Step> range(Expr subject, int outcomes, Expr other) {
        if (subject instanceof Expr.Ref ref
                && !ref.type().text()
                && other instanceof Expr.Literal literal
                && !literal.type().text()
                && literal.value() != null) {
            return Optional.of(new InRange(ref, KeyRange.of(ref.type(), outcomes, literal.value())));
        }
        return Optional.empty();
    }

    /** One part of a condition. */
    interface Step {
        void narrow(Block block, Selection selection);
    }

    private record Every(List<Step> steps) implements Step {
        /** Joins neighbouring bounds on one column, so that BETWEEN is one pass. */
        static Every of(List<Step> parts) {
            List<Step> steps = new ArrayList<>();
            for (Step part : parts) {
                int last = steps.size() - 1;
                if (last >= 0
                        && steps.get(last) instanceof InRange before
                        && part instanceof InRange next
                        && before.joins(next)) {
                    steps.set(last, new InRange(next.column, before.range.intersect(next.range)));
                } else {
                    steps.add(part);
                }
            }
            return new Every(steps);
        }

        @Override
        public void narrow(Block block, Selection selection) {
            for (int i = 0; i < steps.size() && selection.count() > 0; i++) {
                steps.get(i).narrow(block, selection);
            }
        }
    }

    private static final class Any implements Step {
        private final List<Step> steps;
        private final Selection trial = new Selection();
        private boolean[] passed = {};

        Any(List<Step> steps) {
            this.steps = steps;
        }

        @Override
        public void narrow(Block block, Selection selection) {
            if (passed.length < block.rows()) {
                passed = new boolean[block.rows()];
            }
            Arrays.fill(passed, false);
            for (Step step : steps) {
                trial.copy(selection);
                step.narrow(block, trial);
                int[] rows = trial.rows();
                for (int i = 0; i < trial.count(); i++) {
                    passed[rows[i]] = true;
                }
            }
            selection.keepFlagged(passed, true);
        }
    }

    private record InRange(Expr.Ref column, KeyRange range) implements Step {
        boolean joins(InRange next) {
            return column.equals(next.column) && !range.outside() && !next.range.outside();
        }

        @Override
        public void narrow(Block block, Selection selection) {
            range.narrow(Evaluator.evaluate(column, block), selection);
        }
    }

    private record NullTest(Expr.Ref column, boolean wanted) implements Step {
        @Override
        public void narrow(Block block, Selection selection) {
            boolean[] nulls = Evaluator.evaluate(column, block).nulls();
            if (nulls != null) {
                selection.keepFlagged(nulls, wanted);
            } else if (wanted) {
                selection.keep(0);
            }
        }
    }

    private record Computed(Expr condition, boolean wanted) implements Step {
        @Override
        public void narrow(Block block, Selection selection) {
            int count = selection.count();
            Vector truth = Vectors.convert(Evaluator.evaluate(condition, block, selection), count, ColumnType.BOOL);
            long[] values = Vectors.longs(wanted ? truth : Logic.not(truth, count));
            int[] rows = selection.rows();
            int kept = 0;
            for (int i = 0; i < count; i++) {
                rows[kept] = rows[i];
                kept += (int) values[i];
            }
            selection.keep(kept);
        }
    }
}
