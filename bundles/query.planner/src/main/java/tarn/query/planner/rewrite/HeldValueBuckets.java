package tarn.query.planner.rewrite;

import java.math.BigInteger;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import tarn.api.plan.HeldValuesNode;
import tarn.api.plan.PlanNode;
import tarn.api.plan.ProjectNode;
import tarn.api.query.Expr;
import tarn.api.query.Interval;
import tarn.api.query.Op;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.columns.expression.Expressions;
import tarn.columns.time.TimeBuckets;
import tarn.columns.time.Timestamps;

/**
 * Spells out the buckets in the keys of held values, whose stretches are split at their edges. So {@code extract(hour from t)} works as a key.
 */
public final class HeldValueBuckets {
    /** Each projection that is followed can multiply the size of an expression. */
    private static final int MAX_COMPUTED_LEVELS = 4;

    /** Zones differ by whole quarters of an hour, and their clocks change at one. */
    private static final long QUARTER_HOUR = 15 * Timestamps.MINUTE;

    private HeldValueBuckets() {}

    public static PlanNode spellOut(PlanNode plan) {
        return Plans.rewriteUp(plan, node -> node instanceof HeldValuesNode held ? spellOut(held) : node);
    }

    private static HeldValuesNode spellOut(HeldValuesNode held) {
        Set<Expr.Ref> timeColumns = ExpressionEvaluator.referencedColumns(held.time());
        List<Expr> keys = Expressions.map(held.keys(), key -> {
            Expr direct = key.replaceColumns(column -> overTime(column, held));
            return Expressions.reads(direct, timeColumns)
                    ? overEvenSteps(BucketSpellings.recognise(direct), held.time())
                    : key;
        });
        return new HeldValuesNode(
                held.input(),
                keys,
                held.time(),
                held.arrival(),
                held.bounds(),
                held.aggregates(),
                held.values(),
                held.columns());
    }

    /** Has each bucket of a moved time, as in {@code date(t - interval '6 hours')}, read a bucket that fits within it. */
    private static Expr overEvenSteps(Expr key, Expr time) {
        long step = key instanceof Expr.Bucket bucket && !bucket.time().equals(time) ? commonStep(key, time) : 0;
        return step == 0
                ? Expressions.mapOperands(key, operand -> overEvenSteps(operand, time))
                : Expressions.replace(
                        key, time, TimeBuckets.canonical(time, new Interval(0, step), ZoneOffset.UTC, Interval.ZERO));
    }

    /** A length that all shifts, widths and offsets in a value are multiples of; 0 if it reads the time in another way. */
    private static long commonStep(Expr value, Expr time) {
        if (value.equals(time)) {
            return QUARTER_HOUR;
        }
        List<Expr> operands = value.operands();
        if (value instanceof Expr.Bucket bucket) {
            long unit = Math.min(
                    Timestamps.DAY, TimeUnit.MICROSECONDS.convert(bucket.unit().getDuration()));
            return divisor(
                    divisor(commonStep(bucket.time(), time), unit * bucket.count()),
                    bucket.offset().micros());
        }
        if (operands.isEmpty() || !operands.stream().skip(1).allMatch(Expr.Literal.class::isInstance)) {
            return 0;
        }
        if (Expressions.isCall(value, Op.ADD) && ((Expr.Literal) operands.get(1)).value() instanceof Long shift) {
            return divisor(commonStep(operands.get(0), time), shift);
        }
        return Expressions.isCall(value, "to_wall_clock") || Expressions.isCall(value, "from_wall_clock")
                ? commonStep(operands.get(0), time)
                : 0;
    }

    private static long divisor(long step, long length) {
        return step == 0
                ? 0
                : BigInteger.valueOf(step).gcd(BigInteger.valueOf(length)).longValue();
    }

    /**
     * The formula of a column that a subquery or a view has computed from the time alone; any other column as it is.
     */
    private static Expr overTime(Expr.Ref column, HeldValuesNode held) {
        Expr formula =
                Expressions.replace(origin(column, held.input(), 0), origin(held.time(), held.input(), 0), held.time());
        Set<Expr.Ref> read = ExpressionEvaluator.referencedColumns(formula);
        return !read.isEmpty() && read.equals(ExpressionEvaluator.referencedColumns(held.time())) ? formula : column;
    }

    /** An expression in terms of the columns that its own are computed from. */
    private static Expr origin(Expr expr, PlanNode node, int level) {
        int deeper = expr instanceof Expr.Ref ? level : level + 1;
        return deeper > MAX_COMPUTED_LEVELS
                ? expr
                : expr.replaceColumns(column -> originOfColumn(column, node, deeper));
    }

    private static Expr originOfColumn(Expr.Ref column, PlanNode node, int level) {
        if (node instanceof ProjectNode project && project.columns().contains(column)) {
            return origin(project.values().get(project.columns().indexOf(column)), project.input(), level);
        }
        return node.inputs().stream()
                .filter(input -> input.columns().contains(column))
                .findFirst()
                .map(input -> originOfColumn(column, input, level))
                .orElse(column);
    }
}
