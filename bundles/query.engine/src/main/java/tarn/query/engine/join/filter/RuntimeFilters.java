package tarn.query.engine.join.filter;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.VectorOps;

/** Derives filters for one side of a join from the rows of the other. */
public final class RuntimeFilters {
    /** The longest list of texts. Stores test a list once for each entry of a dictionary. */
    private static final int MAX_TEXTS = 1_000;

    /** The longest list of numbers, which stores search for every row. */
    private static final int MAX_NUMBERS = 100;

    /** The years 1 to 9999, in microseconds. Not every store can write other times. */
    private static final long MIN_TIME = -62_135_596_800_000_000L;

    private static final long MAX_TIME = 253_402_300_799_999_999L;

    private RuntimeFilters() {}

    /** Filters that a subject meets if it equals a value of some rows. */
    public static List<RuntimeFilter> forKey(Expr subject, Expr value, boolean nullsMatch, Block rows) {
        if (!canFilter(subject, value)) {
            return List.of();
        }
        Vector values = ExpressionEvaluator.evaluate(value, rows);
        if (nullsMatch && values.nulls() != null) {
            return List.of();
        }
        if (values instanceof Vector.Texts texts) {
            return listFilter(subject, distinctTexts(texts, rows.rows()));
        }
        List<Object> distinct = distinctNumbers(values, rows.rows());
        if (distinct.size() == 1) {
            return listFilter(subject, distinct);
        }
        List<RuntimeFilter> filters = new ArrayList<>(forBound(subject, Op.GREATER_OR_EQUAL, value, rows));
        filters.addAll(forBound(subject, Op.LESS_OR_EQUAL, value, rows));
        if (!fillsMostOfItsRange(distinct)) {
            filters.addAll(listFilter(subject, distinct));
        }
        return filters;
    }

    /** Filters that a subject meets if an ordering holds between it and a value of some rows. */
    public static List<RuntimeFilter> forBound(Expr subject, Op op, Expr value, Block rows) {
        if (!canFilter(subject, value) || subject.type().text() || subject.type() == ColumnType.BOOL) {
            return List.of();
        }
        Vector values = ExpressionEvaluator.evaluate(value, rows);
        long[] keys = VectorOps.sortKeys(values, rows.rows());
        boolean least = op == Op.GREATER || op == Op.GREATER_OR_EQUAL;
        int best = -1;
        for (int row = 0; row < rows.rows(); row++) {
            if (!values.isNull(row) && (best < 0 || (least ? keys[row] < keys[best] : keys[row] > keys[best]))) {
                best = row;
            }
        }
        return best < 0 ? List.of() : filter(subject, op, List.of(Objects.requireNonNull(values.get(best))));
    }

    private static boolean canFilter(Expr subject, Expr value) {
        return subject instanceof Expr.Ref
                && (subject.type() == value.type()
                        || (subject.type().text() && value.type().text()));
    }

    /** Empty if there are too many. */
    private static List<Object> distinctTexts(Vector.Texts texts, int rows) {
        boolean[] seen = new boolean[texts.dictionary().length];
        List<Object> distinct = new ArrayList<>();
        for (int row = 0; row < rows && distinct.size() < seen.length; row++) {
            int code = texts.codes()[row];
            if (!texts.isNull(row) && !seen[code]) {
                seen[code] = true;
                distinct.add(texts.dictionary()[code]);
                if (distinct.size() > MAX_TEXTS) {
                    return List.of();
                }
            }
        }
        return distinct;
    }

    /** Empty if there are too many, or too many rows to look through. */
    private static List<Object> distinctNumbers(Vector values, int rows) {
        Set<Object> distinct = new TreeSet<>();
        for (int row = 0; rows <= BlockOps.MAX_ROWS && row < rows && distinct.size() <= MAX_NUMBERS; row++) {
            if (!values.isNull(row)) {
                distinct.add(Objects.requireNonNull(values.get(row)));
            }
        }
        return distinct.size() > MAX_NUMBERS ? List.of() : List.copyOf(distinct);
    }

    private static boolean fillsMostOfItsRange(List<Object> sorted) {
        return !sorted.isEmpty()
                && sorted.get(0) instanceof Long least
                && Long.compareUnsigned((Long) sorted.get(sorted.size() - 1) - least, 2L * sorted.size()) < 0;
    }

    private static List<RuntimeFilter> listFilter(Expr subject, List<Object> values) {
        return values.isEmpty() ? List.of() : filter(subject, values.size() == 1 ? Op.EQUAL : Op.IN, values);
    }

    private static List<RuntimeFilter> filter(Expr subject, Op op, List<Object> values) {
        ColumnType type = subject.type();
        if (!values.stream().allMatch(value -> suitsEveryStore(type, value))) {
            return List.of();
        }
        List<Expr> constants = values.stream()
                .<Expr>map(value -> new Expr.Literal(type, value))
                .toList();
        return List.of(new RuntimeFilter(subject, op, constants));
    }

    private static boolean suitsEveryStore(ColumnType type, Object value) {
        if (value instanceof String text) {
            return text.length() <= 256 && text.indexOf('\0') < 0;
        }
        return type != ColumnType.TIMESTAMP || ((Long) value >= MIN_TIME && (Long) value <= MAX_TIME);
    }
}
