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

/** A comparison of one column with constants, applied to its {@link OrdinalColumn}. */
public final class OrdinalFilter {
    /** Each candidate of an IN is a pass over the slices. */
    private static final int MAX_IN_VALUES = 16;

    /** With one row left in so many words of a bitmap, looking those rows up costs less than a pass over all. */
    private static final int SPARSE_WORDS_PER_ROW = 16;

    private static final long MAX_UNITS = (long) ShortDecimals.UNITS_LIMIT;

    private final Expr.Ref column;
    private final List<SortKeyRange> ranges = new ArrayList<>();
    private final List<String> texts = new ArrayList<>();

    /** Whether the rows wanted are those that match none of the ranges or texts. */
    private boolean negated;

    private OrdinalFilter(Expr.Ref column) {
        this.column = column;
    }

    /** Null if the condition is of another kind, which a {@link RowFilter} will take. */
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

    /** Whether this asks for certain texts, which as a rule leaves the fewest rows. */
    public boolean isTextEquality() {
        return !texts.isEmpty() && !negated;
    }

    /** Clears the rows of a bitmap for which the condition is not true. The numbers are of the column's own type. */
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

    /** The fewest units whose key compares with another as at least {@code sign}: 0 for not below, 1 for above. */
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
