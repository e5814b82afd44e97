package tarn.query.planner.rewrite;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.query.Expr;
import tarn.api.query.Interval;
import tarn.api.query.Op;
import tarn.columns.expression.ConstantFolder;
import tarn.columns.expression.Expressions;
import tarn.columns.time.TimeBuckets;
import tarn.columns.time.Timestamps;
import tarn.columns.time.ZoneClock;

/** Finds the time buckets in group keys and conditions, since stores keep summaries by bucket and prune by time. */
public final class BucketSpellings {
    /** Functions of a time on the clock of a zone, which is their last argument. */
    private static final List<String> CLOCK_READERS = List.of("date_part", "strftime", "to_char");

    private static final List<ChronoUnit> COARSEST_FIRST =
            List.of(ChronoUnit.DAYS, ChronoUnit.HOURS, ChronoUnit.MINUTES);
    private static final LocalDate SAMPLE_DAY = LocalDate.of(2026, 1, 14);

    private BucketSpellings() {}

    /** Puts the parts of a key that sites should group by through a function. The rest is computed from those. */
    public static Expr splitAtBuckets(Expr key, UnaryOperator<Expr> atSites) {
        Expr bucketed = recognise(key);
        List<Expr> parts = new ArrayList<>();
        split(bucketed, part -> {
            parts.add(part);
            return part;
        });
        boolean whole = parts.isEmpty()
                || FailureAnalysis.anyCanFail(parts)
                || parts.stream().anyMatch(RowEstimator::isNearlyUnique);
        return whole ? atSites.apply(key) : split(bucketed, atSites);
    }

    private static Expr split(Expr expr, UnaryOperator<Expr> atSites) {
        if (expr instanceof Expr.Literal) {
            return expr;
        }
        return expr instanceof Expr.Bucket || !Expressions.contains(expr, Expr.Bucket.class::isInstance)
                ? atSites.apply(expr)
                : Expressions.mapOperands(expr, operand -> split(operand, atSites));
    }

    /** The same value, with a bucket in place of each time that it reads only coarsely. */
    public static Expr recognise(Expr expr) {
        Expr inner = Expressions.mapOperands(expr, BucketSpellings::recognise);
        if (Expressions.isCall(inner, "floor")) {
            return withEpochOfBucket(inner);
        }
        return CLOCK_READERS.stream().anyMatch(name -> Expressions.isCall(inner, name))
                ? withClockOfBucket(inner)
                : inner;
    }

    /** For {@code floor(epoch(t) / n)}, which Grafana writes. */
    private static Expr withEpochOfBucket(Expr floor) {
        Expr quotient = floor.operands().get(0);
        if (!Expressions.isCall(quotient, Op.DIVIDE)
                || !Expressions.isCall(quotient.operands().get(0), "epoch")
                || !(quotient.operands().get(1) instanceof Expr.Literal divisor)
                || !(divisor.value() instanceof Number width)) {
            return floor;
        }
        int seconds = width.intValue();
        Expr epoch = quotient.operands().get(0);
        Expr time = epoch.operands().get(0);
        if (seconds < 1 || seconds != width.doubleValue() || time instanceof Expr.Bucket) {
            return floor;
        }
        Expr bucket = TimeBuckets.canonical(
                time, new Interval(0, seconds * Timestamps.SECOND), ZoneOffset.UTC, Interval.ZERO);
        return floor.withOperands(
                List.of(quotient.withOperands(List.of(epoch.withOperands(List.of(bucket)), divisor))));
    }

    /** A format shows a field or it does not, so a few sample times tell which fields it shows. */
    private static Expr withClockOfBucket(Expr call) {
        List<Expr> operands = call.operands();
        List<Expr> varying = operands.stream()
                .filter(operand -> !(operand instanceof Expr.Literal))
                .toList();
        ZoneId zone = zoneOf(operands.get(operands.size() - 1));
        if (zone == null
                || varying.size() != 1
                || varying.get(0).type() != ColumnType.TIMESTAMP
                || varying.get(0) instanceof Expr.Bucket) {
            return call;
        }
        Expr time = varying.get(0);
        ZonedDateTime start = SAMPLE_DAY.atStartOfDay(zone);
        for (ChronoUnit unit : COARSEST_FIRST) {
            Instant last = start.plus(1, unit).toInstant().minusNanos(1_000);
            if (agree(call, time, start.toInstant(), last)
                    && (unit != ChronoUnit.DAYS || !showsOffset(call, time, zone))) {
                return Expressions.replace(call, time, new Expr.Bucket(time, unit, 1, zone));
            }
        }
        return call;
    }

    /** The offset can change within a day, but not within a shorter bucket. */
    private static boolean showsOffset(Expr call, Expr time, ZoneId zone) {
        ZoneOffsetTransition change =
                zone.getRules().previousTransition(SAMPLE_DAY.atStartOfDay(zone).toInstant());
        return change != null && !agree(call, time, change.getInstant().minusSeconds(1), change.getInstant());
    }

    private static boolean agree(Expr call, Expr time, Instant one, Instant other) {
        return valueAt(call, time, one) instanceof Expr.Literal value && value.equals(valueAt(call, time, other));
    }

    private static Expr valueAt(Expr call, Expr time, Instant instant) {
        long micros = instant.getEpochSecond() * Timestamps.SECOND + instant.getNano() / 1_000;
        return ConstantFolder.fold(Expressions.replace(call, time, new Expr.Literal(ColumnType.TIMESTAMP, micros)));
    }

    private static @Nullable ZoneId zoneOf(Expr argument) {
        try {
            return argument instanceof Expr.Literal literal && literal.value() instanceof String id
                    ? ZoneId.of(id)
                    : null;
        } catch (DateTimeException notAnId) {
            return null;
        }
    }

    /** A comparison of a bucket with a constant as bounds of its time; any other condition as it is. */
    public static List<Expr> asTimeBounds(Expr condition) {
        if (!Expressions.isComparison(condition)
                || !(condition.operands().get(0) instanceof Expr.Bucket bucket)
                || !(condition.operands().get(1) instanceof Expr.Literal constant)
                || !(constant.value() instanceof Long micros)) {
            return List.of(condition);
        }
        TimeBuckets buckets = TimeBuckets.of(bucket);
        long later = buckets.end(micros);
        long notEarlier = buckets.start(micros) == micros ? micros : later;
        if (!isPlainEdge(later, bucket.zone()) || !isPlainEdge(notEarlier, bucket.zone())) {
            return List.of(condition);
        }
        BiFunction<Op, Long, Expr> bound =
                (op, edge) -> Expr.test(op, bucket.time(), new Expr.Literal(ColumnType.TIMESTAMP, edge));
        return switch (((Expr.Call) condition).op()) {
            case GREATER_OR_EQUAL -> List.of(bound.apply(Op.GREATER_OR_EQUAL, notEarlier));
            case GREATER -> List.of(bound.apply(Op.GREATER_OR_EQUAL, later));
            case LESS -> List.of(bound.apply(Op.LESS, notEarlier));
            case LESS_OR_EQUAL -> List.of(bound.apply(Op.LESS, later));
            case EQUAL -> List.of(bound.apply(Op.GREATER_OR_EQUAL, notEarlier), bound.apply(Op.LESS, later));
            default -> List.of(condition);
        };
    }

    /** Where a clock is set back, it can cross an edge twice. */
    private static boolean isPlainEdge(long edge, ZoneId zone) {
        ZoneClock clock = new ZoneClock(zone);
        return Timestamps.isValid(edge)
                && clock.offsetAt(edge - Timestamps.DAY) == clock.offsetAt(edge + Timestamps.DAY);
    }
}
