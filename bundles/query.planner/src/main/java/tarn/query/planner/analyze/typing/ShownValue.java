package tarn.query.planner.analyze.typing;

import java.time.ZoneId;
import tarn.api.data.ColumnType;
import tarn.api.query.Expr;

/**
 * A value as trailing casts and formulas see it.
 *
 * @param zone in which a timestamp is shown, and text is read as a time
 */
public record ShownValue(Expr expr, Form form, ZoneId zone) {
    /** What the expression holds. All forms but the first are {@linkplain tarn.columns.cast.Variants variants}. */
    public enum Form {
        /** A value of the expression's type. */
        TYPED,
        /** An integer, or a float where that would overflow. */
        WHOLE,
        /** An integer, a float or a boolean. */
        NUMBER,
        ANY
    }

    public ShownValue with(Expr other) {
        return new ShownValue(other, form, zone);
    }

    public boolean is(ColumnType type) {
        return form == Form.TYPED && expr.type() == type;
    }

    public boolean isText() {
        return form == Form.TYPED && expr.type().text();
    }

    public boolean isWhole() {
        return form == Form.WHOLE || is(ColumnType.INT);
    }

    /** As in Python, a boolean counts as one. */
    public boolean isNumber() {
        return isWhole() || form == Form.NUMBER || is(ColumnType.FLOAT) || is(ColumnType.BOOL);
    }
}
