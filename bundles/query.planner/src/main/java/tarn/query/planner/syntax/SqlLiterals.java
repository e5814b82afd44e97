package tarn.query.planner.syntax;

import java.math.BigDecimal;
import java.util.Optional;
import tarn.api.data.ColumnType;
import tarn.api.query.Expr;
import tarn.columns.vector.NumberSpelling;
import tarn.columns.vector.ScalarValues;

/** Creates typed literals, for the parser and the analyzer. */
public final class SqlLiterals {
    public static final Expr.Literal NULL = new Expr.Literal(ColumnType.TEXT, null);
    public static final Expr.Literal TRUE = new Expr.Literal(ColumnType.BOOL, true);
    public static final Expr.Literal FALSE = new Expr.Literal(ColumnType.BOOL, false);

    private SqlLiterals() {}

    public static Expr.Literal text(String value) {
        return new Expr.Literal(ColumnType.TEXT, value);
    }

    public static Expr.Literal integer(long value) {
        return new Expr.Literal(ColumnType.INT, value);
    }

    public static Expr.Literal time(long micros) {
        return new Expr.Literal(ColumnType.TIMESTAMP, micros);
    }

    /** Empty if the text is not a finite number. An integer past 64 bits keeps its digits, as numeric text. */
    public static Optional<Expr.Literal> number(String text) {
        return ScalarValues.parseNumber(text).map(value -> {
            if (value instanceof Long) {
                return new Expr.Literal(ColumnType.INT, value);
            }
            char[] digits = NumberSpelling.withoutPadding(text).toCharArray();
            return NumberSpelling.classify(digits, 0, digits.length) == NumberSpelling.NumberForm.INTEGER
                    ? new Expr.Literal(ColumnType.NUMERIC_TEXT, new BigDecimal(digits).toString())
                    : new Expr.Literal(ColumnType.FLOAT, value);
        });
    }

    /** Whether an expression is an integer literal past 64 bits. */
    public static boolean isLongInteger(Expr value) {
        return value instanceof Expr.Literal && value.type() == ColumnType.NUMERIC_TEXT && !isNull(value);
    }

    public static boolean isNull(Expr value) {
        return value instanceof Expr.Literal literal && literal.value() == null;
    }
}
