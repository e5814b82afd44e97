package tarn.query.engine.series.held;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.expression.Expressions;

/** Builds the filters of the scans for held values. */
final class ReadingFilters {
    private ReadingFilters() {}

    static Expr allOf(List<Expr> conditions) {
        return Objects.requireNonNullElse(Expressions.and(conditions), Expressions.TRUE);
    }

    /** Takes at least one condition. */
    static Expr anyOf(List<Expr> conditions) {
        return conditions.size() == 1 ? conditions.get(0) : new Expr.Call(Op.OR, ColumnType.BOOL, conditions);
    }

    /** Includes both ends. The least and the greatest long leave an end open. */
    static Expr between(Expr time, long first, long last) {
        List<Expr> ends = new ArrayList<>();
        if (first != Long.MIN_VALUE) {
            ends.add(Expr.test(Op.GREATER_OR_EQUAL, time, new Expr.Literal(ColumnType.TIMESTAMP, first)));
        }
        if (last != Long.MAX_VALUE) {
            ends.add(Expr.test(Op.LESS_OR_EQUAL, time, new Expr.Literal(ColumnType.TIMESTAMP, last)));
        }
        return allOf(ends);
    }

    /** The values are boxed as by {@link Vector#get}, and null matches null. */
    static Expr isOneOf(Expr key, Set<@Nullable Object> values) {
        List<Expr> arguments = new ArrayList<>(List.of(key));
        List<Expr> tests = new ArrayList<>();
        for (Object value : values) {
            if (value == null) {
                tests.add(Expr.test(Op.IS_NULL, key));
            } else {
                arguments.add(new Expr.Literal(key.type(), value));
            }
        }
        if (arguments.size() > 1) {
            tests.add(new Expr.Call(Op.IN, ColumnType.BOOL, arguments));
        }
        return anyOf(tests);
    }
}
