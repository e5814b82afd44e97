package tarn.query.planner.syntax;

import java.util.Optional;
import tarn.api.data.ColumnType;
import tarn.api.query.Expr;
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

    /** Empty if the text is not a finite number. */
    public static Optional<Expr.Literal> number(String text) {
        return ScalarValues.parseNumber(text)
                .map(value -> new Expr.Literal(value instanceof Long ? ColumnType.INT : ColumnType.FLOAT, value));
    }

    public static boolean isNull(Expr value) {
        return value instanceof Expr.Literal literal && literal.value() == null;
    }
}
