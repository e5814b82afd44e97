package tarn.columns.filter;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.expression.SortKeyRange;
import tarn.columns.expression.VectorComparisons;
import tarn.columns.vector.RowBitmaps;
import tarn.columns.vector.ScalarValues;
import tarn.columns.vector.ShortDecimals;

/** Compares one column with constants, using an {@link OrdinalColumn} in place of the decoded values. */
public final class OrdinalFilter {
    /** Each value of an IN list costs one pass over the column. */
    private static final int MAX_IN_VALUES = 16;

    /** With at most one candidate per this many bitmap words, testing each candidate is cheaper than a full pass. */
    private static final int SPARSE_WORDS_PER_ROW = 16;

    private static final long MAX_UNITS = (long) ShortDecimals.UNITS_LIMIT;

    private final Expr.Ref column;
    private final List<SortKeyRange> ranges = new ArrayList<>();
    private final List<String> texts = new ArrayList<>();

    /** Whether the filter keeps the rows that match none of the ranges or texts. */
    private boolean negated;

    private OrdinalFilter(Expr.Ref column) {
        this.column = column;
    }

    /** Returns null if the condition is not such a comparison. A {@link RowFilter} accepts any condition. */
    public static @Nullable OrdinalFilter of(Expr condition) {
        if (condition instanceof Expr.Ref flag) {
            return of(Expr.test(Op.EQUAL, flag, new Expr.Literal(ColumnType.BOOL, true)));
        }
        if (!(condition instanceof Expr.Call call)
                || !(call.arguments().get(0) instanceof Expr.Ref column)
                || call.arguments().size() > MAX_IN_VALUES + 1) {
            return null;
        }
        Op op = call.op() == Op.IN ? Op.EQUAL : call.op();
        OrdinalFilter filter = new OrdinalFilter(column);
        boolean supported = VectorComparisons.outcomeMask(op) != 0
                && call.arguments().stream().skip(1).allMatch(other -> filter.addComparison(op, other));
        return supported ? filter : null;
    }

    public Expr.Ref column() {
        return column;
    }

    /** Whether this is an = or IN test of text, which is usually the most selective kind. */
    public boolean isTextEquality() {
        return !texts.isEmpty() && !negated;
    }

    /**
     * Clears the bits of the rows for which the condition is not true. The ordinals must be of the column's own type.
     */
    public void narrow(OrdinalColumn ordinals, long[] bitmap) {
        long[] matching = new long[bitmap.length];
        boolean sparse = !ranges.isEmpty() && RowBitmaps.count(bitmap) <= bitmap.length / SPARSE_WORDS_PER_ROW;
        for (SortKeyRange range : ranges) {
            int scale = ordinals.scale();
            long low = scale == ShortDecimals.NOT_SHORT ? range.low() : searchUnits(range.low(), 0, scale);
            long high = scale == ShortDecimals.NOT_SHORT ? range.high() : searchUnits(range.high(), 1, scale) - 1;
            if (low <= high && sparse) {
                ordinals.setCandidatesInRange(low, high, bitmap, matching);
            } else if (low <= high) {
                ordinals.setRowsInRange(low, high, matching);
            }
        }
        for (String text : texts) {
            int code = ordinals.codeOf(text);
            if (code >= 0) {
                ordinals.setRowsInRange(code, code, matching);
            }
        }
        RowBitmaps.and(bitmap, matching, negated ? -1 : 0);
        ordinals.clearNullRows(bitmap);
    }

    private boolean addComparison(Op op, Expr other) {
        if (!(other instanceof Expr.Literal literal) || literal.value() == null) {
            return false;
        }
        if (literal.value() instanceof String text) {
            negated = op == Op.NOT_EQUAL;
            texts.add(text);
            return column.type() == ColumnType.TEXT && (negated || op == Op.EQUAL);
        }
        if (column.type().text()) {
            return false;
        }
        SortKeyRange range = SortKeyRange.of(column.type(), VectorComparisons.outcomeMask(op), literal.value());
        negated = range.negated();
        ranges.add(range);
        return true;
    }

    /** Finds the least count of units whose sort key is at least {@code key} (sign 0) or above it (sign 1). */
    private static long searchUnits(long key, int sign, int scale) {
        long low = -MAX_UNITS;
        long high = MAX_UNITS + 1;
        while (low < high) {
            long middle = (low + high) >> 1;
            if (Long.compare(ScalarValues.sortKey(ShortDecimals.fromUnits(middle, scale)), key) >= sign) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }
}
