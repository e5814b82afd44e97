package tarn.query.planner;

import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Op;
import tarn.api.query.Planner;
import tarn.api.query.Sort;
import tarn.columns.time.Buckets;

/** The dialect's time functions, which all but {@code increments} resolve to constants before any store is asked. */
final class Times {
    private static final long DEFAULT_POINTS = 1_000;

    private final Planner.Context context;
    private final Types types;
    private final String table;

    Times(Planner.Context context, Types types, String table) {
        this.context = context;
        this.types = types;
        this.table = table;
    }

    Expr shift(Expr from, long count, ChronoUnit unit) {
        Expr time = types.asTime(from, "A length of time");
        if (time instanceof Expr.Literal literal) {
            return literal.value() instanceof Long micros
                    ? Types.time(Spans.shift(micros, count, unit, context.zone()))
                    : time;
        }
        if (Spans.followsCalendar(unit)) {
            throw Refusals.invalid("Months and years can be added only to now() or a literal. Move them to that side of"
                    + " the comparison, or use days.");
        }
        Expr micros = Types.integer(Spans.shift(0, count, unit, context.zone()));
        return new Expr.Call(Op.ADD, ColumnType.TIMESTAMP, List.of(time, micros));
    }

    /** {@code timestamp(when, modifier…)}, where the time is now unless given. */
    Expr timestamp(List<Expr> arguments) {
        Expr time = arguments.isEmpty() || textOf(arguments.get(0)).equals("now")
                ? Types.time(context.now())
                : types.asTime(arguments.get(0), "A date or time function");
        for (int i = 1; i < arguments.size(); i++) {
            time = modified(time, textOf(arguments.get(i)));
        }
        return time;
    }

    private Expr modified(Expr time, String modifier) {
        return switch (modifier) {
            case "start of day" -> startOf(time, ChronoUnit.DAYS);
            case "start of week" -> startOf(time, ChronoUnit.WEEKS);
            case "start of month" -> startOf(time, ChronoUnit.MONTHS);
            case "start of year" -> startOf(time, ChronoUnit.YEARS);
            // An instant has no zone, and is printed in the query's.
            case "localtime" -> time;
            default -> {
                Syntax.Span span = Spans.find(modifier)
                        .orElseThrow(
                                () -> Refusals.invalid(
                                        Refusals.quote(modifier)
                                                + " does not modify a time. Write an offset such as '-3 days', or 'start of' day, week, month or year."));
                yield shift(time, span.count(), span.unit());
            }
        };
    }

    Expr startOf(Expr time, ChronoUnit unit) {
        Expr.Bucket bucket = new Expr.Bucket(time, unit, 1, context.zone());
        return time instanceof Expr.Literal literal && literal.value() instanceof Long micros
                ? Types.time(Buckets.of(bucket).start(micros))
                : bucket;
    }

    /** The condition that {@code period} stands for. Finding its anchor asks every node. */
    Expr period(Syntax.Span length, Expr when, Expr column, @Nullable Expr filter) {
        Expr time = types.asTime(column, "period()");
        if (!(timestamp(List.of(when)) instanceof Expr.Literal latest)) {
            throw Refusals.invalid("The third argument of period() must be now() or a time in quotes.");
        }
        OptionalLong anchor = extreme(time, true, all(filter, Expr.test(Op.LESS_OR_EQUAL, time, latest)));
        if (anchor.isEmpty()) {
            return Types.FALSE;
        }
        long start = Spans.shift(anchor.getAsLong(), -length.count(), length.unit(), context.zone());
        return all(
                filter,
                Expr.test(Op.GREATER, time, Types.time(start)),
                Expr.test(Op.LESS_OR_EQUAL, time, Types.time(anchor.getAsLong())));
    }

    /** Reads {@code increments(unit, n, column)} or {@code increments(column[, points])}. */
    Expr.Bucket increments(Syntax.Call call, Function<Syntax, Expr> binder, @Nullable Expr where) {
        List<Syntax> arguments = call.arguments();
        if (arguments.isEmpty() || arguments.size() > 3 || call.distinct()) {
            throw Refusals.invalid("Write increments(unit, number, column) or increments(column, points).");
        }
        if (arguments.size() == 3) {
            Syntax.Span width = Spans.of(call);
            return bucket(types.asTime(binder.apply(arguments.get(2)), "increments()"), width);
        }
        Expr time = types.asTime(binder.apply(arguments.get(0)), "increments()");
        long points = arguments.size() == 1 ? DEFAULT_POINTS : Spans.positive(arguments.get(1), "The number of points");
        OptionalLong from = bounds(where, time, Op.GREATER, Op.GREATER_OR_EQUAL).max();
        OptionalLong to = bounds(where, time, Op.LESS, Op.LESS_OR_EQUAL).min();
        // An open end is now, an open start is the first row, and with neither the rows set both.
        long end = to.orElseGet(() ->
                from.isPresent() ? context.now() : extreme(time, true, where).orElse(0));
        long start = from.orElseGet(() -> extreme(time, false, where).orElse(end));
        return bucket(time, Spans.fitting(end - start, points));
    }

    private Expr.Bucket bucket(Expr time, Syntax.Span width) {
        return new Expr.Bucket(time, width.unit(), width.count(), context.zone());
    }

    private OptionalLong extreme(Expr time, boolean latest, @Nullable Expr filter) {
        var first = new Fragment.Select(List.of(time), List.of(new Sort(0, latest, false)), 1);
        return context.probe(new Fragment(table, filter, first));
    }

    private static LongStream bounds(@Nullable Expr where, Expr time, Op strict, Op inclusive) {
        if (!(where instanceof Expr.Call call)) {
            return LongStream.empty();
        }
        if (call.op() == Op.AND) {
            return call.arguments().stream().flatMapToLong(part -> bounds(part, time, strict, inclusive));
        }
        return (call.op() == strict || call.op() == inclusive)
                        && call.arguments().get(0).equals(time)
                        && call.arguments().get(1) instanceof Expr.Literal literal
                        && literal.value() instanceof Long micros
                ? LongStream.of(micros)
                : LongStream.empty();
    }

    private static Expr all(@Nullable Expr filter, Expr... conditions) {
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
