package tarn.query.planner.analyze;

import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.plan.ScanNode;
import tarn.api.plan.ScanNode.TableSource;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Op;
import tarn.api.query.Sort;
import tarn.api.sql.PlanningContext;
import tarn.columns.time.TimeBuckets;
import tarn.query.planner.syntax.SqlErrors;
import tarn.query.planner.syntax.SqlLiterals;
import tarn.query.planner.syntax.SyntaxNode;
import tarn.query.planner.syntax.TimeIntervals;

/**
 * Binds the dialect's time functions. Calls on constants are folded, and {@code period} becomes a range condition,
 * before the fragment is sent to any store.
 */
final class TimeFunctions {
    private static final long DEFAULT_POINTS = 1_000;

    private final PlanningContext context;
    private final TypeCoercion coercion;
    private final TableSource table;

    TimeFunctions(PlanningContext context, TypeCoercion coercion, TableSource table) {
        this.context = context;
        this.coercion = coercion;
        this.table = table;
    }

    Expr shift(Expr from, long count, ChronoUnit unit) {
        Expr time = coercion.asTime(from, "A length of time");
        if (time instanceof Expr.Literal literal) {
            return literal.value() instanceof Long micros
                    ? SqlLiterals.time(TimeIntervals.shift(micros, count, unit, context.zone()))
                    : time;
        }
        if (TimeIntervals.followsCalendar(unit)) {
            throw SqlErrors.semanticError(
                    "Months and years can be added only to now() or a literal. Move them to that side of"
                            + " the comparison, or use days.");
        }
        Expr micros = SqlLiterals.integer(TimeIntervals.shift(0, count, unit, context.zone()));
        return new Expr.Call(Op.ADD, ColumnType.TIMESTAMP, List.of(time, micros));
    }

    /** Binds {@code timestamp(when, modifier…)}. The time defaults to now. */
    Expr timestamp(List<Expr> arguments) {
        Expr time = arguments.isEmpty() || textOf(arguments.get(0)).equals("now")
                ? SqlLiterals.time(context.now())
                : coercion.asTime(arguments.get(0), "A date or time function");
        for (int i = 1; i < arguments.size(); i++) {
            time = applyModifier(time, textOf(arguments.get(i)));
        }
        return time;
    }

    private Expr applyModifier(Expr time, String modifier) {
        return switch (modifier) {
            case "start of day" -> startOf(time, ChronoUnit.DAYS);
            case "start of week" -> startOf(time, ChronoUnit.WEEKS);
            case "start of month" -> startOf(time, ChronoUnit.MONTHS);
            case "start of year" -> startOf(time, ChronoUnit.YEARS);
            // A timestamp has no zone, and is already printed in the query's.
            case "localtime" -> time;
            default -> {
                SyntaxNode.Interval interval = TimeIntervals.tryParse(modifier)
                        .orElseThrow(
                                () -> SqlErrors.semanticError(
                                        SqlErrors.quote(modifier)
                                                + " is not a time modifier. Write an offset such as '-3 days', or 'start of' day, week, month or year."));
                yield shift(time, interval.count(), interval.unit());
            }
        };
    }

    Expr startOf(Expr time, ChronoUnit unit) {
        Expr.Bucket bucket = new Expr.Bucket(time, unit, 1, context.zone());
        return time instanceof Expr.Literal literal && literal.value() instanceof Long micros
                ? SqlLiterals.time(TimeBuckets.of(bucket).start(micros))
                : bucket;
    }

    /**
     * Rewrites {@code period} as a range condition. The range ends at the latest matching row, which takes a probe of
     * every site to find.
     */
    Expr period(SyntaxNode.Interval length, Expr when, Expr column, @Nullable Expr filter) {
        Expr time = coercion.asTime(column, "period()");
        if (!(timestamp(List.of(when)) instanceof Expr.Literal latest)) {
            throw SqlErrors.semanticError("The third argument of period() must be now() or a time in quotes.");
        }
        OptionalLong anchor = probeExtreme(time, true, conjunction(filter, Expr.test(Op.LESS_OR_EQUAL, time, latest)));
        if (anchor.isEmpty()) {
            return SqlLiterals.FALSE;
        }
        long start = TimeIntervals.shift(anchor.getAsLong(), -length.count(), length.unit(), context.zone());
        return conjunction(
                filter,
                Expr.test(Op.GREATER, time, SqlLiterals.time(start)),
                Expr.test(Op.LESS_OR_EQUAL, time, SqlLiterals.time(anchor.getAsLong())));
    }

    /** Binds {@code increments(unit, n, column)} or {@code increments(column[, points])}. */
    Expr.Bucket increments(SyntaxNode.Call call, Function<SyntaxNode, Expr> binder, @Nullable Expr where) {
        List<SyntaxNode> arguments = call.arguments();
        if (arguments.isEmpty() || arguments.size() > 3 || call.distinct()) {
            throw SqlErrors.semanticError("Write increments(unit, number, column) or increments(column, points).");
        }
        if (arguments.size() == 3) {
            SyntaxNode.Interval width = TimeIntervals.fromArguments(call);
            return bucket(coercion.asTime(binder.apply(arguments.get(2)), "increments()"), width);
        }
        Expr time = coercion.asTime(binder.apply(arguments.get(0)), "increments()");
        long points = arguments.size() == 1
                ? DEFAULT_POINTS
                : TimeIntervals.requirePositive(arguments.get(1), "The number of points");
        OptionalLong from =
                literalBounds(where, time, Op.GREATER, Op.GREATER_OR_EQUAL).max();
        OptionalLong to = literalBounds(where, time, Op.LESS, Op.LESS_OR_EQUAL).min();
        // A missing upper bound is now, or the last row if the lower bound is missing too. A missing lower bound is the
        // first row.
        long end = to.orElseGet(() -> from.isPresent()
                ? context.now()
                : probeExtreme(time, true, where).orElse(0));
        long start = from.orElseGet(() -> probeExtreme(time, false, where).orElse(end));
        return bucket(time, TimeIntervals.bucketWidthFor(end - start, points));
    }

    private Expr.Bucket bucket(Expr time, SyntaxNode.Interval width) {
        return new Expr.Bucket(time, width.unit(), width.count(), context.zone());
    }

    private OptionalLong probeExtreme(Expr time, boolean latest, @Nullable Expr filter) {
        var first = new Fragment.Select(List.of(time), List.of(new Sort(0, latest, false)), 1);
        return context.probe(new ScanNode(
                table, new Fragment(table.table(), filter, first), List.of(new Expr.Ref("#0", time.type()))));
    }

    private static LongStream literalBounds(@Nullable Expr where, Expr time, Op strict, Op inclusive) {
        if (!(where instanceof Expr.Call call)) {
            return LongStream.empty();
        }
        if (call.op() == Op.AND) {
            return call.arguments().stream().flatMapToLong(part -> literalBounds(part, time, strict, inclusive));
        }
        return (call.op() == strict || call.op() == inclusive)
                        && call.arguments().get(0).equals(time)
                        && call.arguments().get(1) instanceof Expr.Literal literal
                        && literal.value() instanceof Long micros
                ? LongStream.of(micros)
                : LongStream.empty();
    }

    private static Expr conjunction(@Nullable Expr filter, Expr... conditions) {
        List<Expr> parts = new ArrayList<>(List.of(conditions));
        if (filter != null) {
            parts.add(filter);
        }
        return parts.size() == 1 ? parts.get(0) : new Expr.Call(Op.AND, ColumnType.BOOL, parts);
    }

    private static String textOf(Expr argument) {
        return argument instanceof Expr.Literal literal
                ? String.valueOf(literal.value()).strip().toLowerCase(Locale.ROOT)
                : "a column";
    }
}
