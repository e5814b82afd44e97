package tarn.query.planner.analyze.typing;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.ZoneOffset;
import java.util.Optional;
import tarn.api.data.ColumnType;
import tarn.api.error.TarnException;
import tarn.api.query.Expr;
import tarn.api.query.Interval;
import tarn.columns.time.IntervalParser;
import tarn.columns.time.Timestamps;
import tarn.query.planner.syntax.SqlErrors;
import tarn.query.planner.syntax.SqlLiterals;
import tarn.query.planner.syntax.SyntaxNode;
import tarn.query.planner.syntax.TimeIntervals;

/** Arithmetic on constant lengths of time. */
public final class IntervalValues {
    /** Where a month must have a length, it has PostgreSQL's. */
    private static final long MONTH = 30 * Timestamps.DAY;

    private IntervalValues() {}

    public static Interval of(SyntaxNode.Interval written) {
        long months = IntervalParser.monthsIn(written.unit());
        return months == 0
                ? new Interval(0, TimeIntervals.shift(0, written.count(), written.unit(), ZoneOffset.UTC))
                : new Interval(months * written.count(), 0);
    }

    /** The length of time that a string literal spells with a unit, as '5 minutes' does. */
    public static Optional<Interval> spelledBy(Expr value) {
        try {
            return TypeCoercion.literalText(value)
                    .filter(text -> SqlLiterals.number(text).isEmpty())
                    .map(IntervalParser::parse);
        } catch (TarnException otherText) {
            return Optional.empty();
        }
    }

    public static Expr.Literal seconds(Interval length) {
        return new Expr.Literal(
                ColumnType.FLOAT, ((double) length.months() * MONTH + length.micros()) / Timestamps.SECOND);
    }

    /** As in PostgreSQL, a whole year counts as 365.25 days here. */
    static Expr.Literal epoch(Interval length) {
        long years = length.months() / 12;
        return seconds(new Interval(length.months() % 12, length.micros() + years * (1_461 * Timestamps.DAY / 4)));
    }

    public static Interval sum(Interval one, Interval other) {
        return exact(
                BigDecimal.valueOf(one.months()).add(BigDecimal.valueOf(other.months())),
                BigDecimal.valueOf(one.micros()).add(BigDecimal.valueOf(other.micros())));
    }

    public static Interval negated(Interval length) {
        return scaled(length, BigDecimal.ONE.negate(), BigDecimal.ONE);
    }

    public static Interval scaled(Interval length, BigDecimal factor, BigDecimal divisor) {
        BigDecimal[] months =
                BigDecimal.valueOf(length.months()).multiply(factor).divideAndRemainder(divisor);
        BigDecimal micros =
                BigDecimal.valueOf(length.micros()).multiply(factor).add(months[1].multiply(BigDecimal.valueOf(MONTH)));
        return exact(months[0], micros.divide(divisor, 0, RoundingMode.HALF_EVEN));
    }

    private static Interval exact(BigDecimal months, BigDecimal micros) {
        try {
            return new Interval(months.longValueExact(), micros.longValueExact());
        } catch (ArithmeticException tooLong) {
            throw SqlErrors.semanticError("A length of time is out of range. Use a shorter one.");
        }
    }
}
