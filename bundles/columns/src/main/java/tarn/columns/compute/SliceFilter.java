package tarn.columns.compute;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.query.Expr;
import tarn.api.query.Op;

/** A comparison of one column with constants, applied to its {@link Ordinals}. */
public final class SliceFilter {
    /** Each candidate of an IN is a pass over the slices. */
    private static final int MOST_CANDIDATES = 16;

    /** With one row left in so many words of a bitmap, looking those rows up costs less than a pass over all. */
    private static final int WORDS_PER_FEW = 16;

    private static final long MOST_UNITS = (long) Decimals.UNITS_BELOW;

    private final Expr.Ref column;
    private final List<KeyRange> ranges = new ArrayList<>();
    private final List<String> texts = new ArrayList<>();

    /** Whether the rows wanted are those that match none of the ranges or texts. */
    private boolean opposite;

    private SliceFilter(Expr.Ref column) {
        this.column = column;
    }

    /** Null if the condition is of another kind, which a {@link Filter} will take. */
    public static @Nullable SliceFilter of(Expr condition) {
        if (condition instanceof Expr.Ref flag) {
            return of(Expr.test(Op.EQUAL, flag, new Expr.Literal(ColumnType.BOOL, true)));
        }
        if (!(condition instanceof Expr.Call call)
                || !(call.arguments().get(0) instanceof Expr.Ref column)
                || call.arguments().size() > MOST_CANDIDATES + 1) {
            return null;
        }
        Op op = call.op() == Op.IN ? Op.EQUAL : call.op();
        SliceFilter filter = new SliceFilter(column);
        boolean possible = Comparisons.outcomes(op) != 0
                && call.arguments().stream().skip(1).allMatch(other -> filter.add(op, other));
        return possible ? filter : null;
    }

    public Expr.Ref column() {
        return column;
    }

    /** Whether this asks for certain texts, which as a rule leaves the fewest rows. */
    public boolean picksTexts() {
        return !texts.isEmpty() && !opposite;
    }

    /** Clears the rows of a bitmap for which the condition is not true. The numbers are of the column's own type. */
    public void narrow(Ordinals numbers, long[] bitmap) {
        long[] matching = new long[bitmap.length];
        boolean few = !ranges.isEmpty() && BitSlices.count(bitmap) <= bitmap.length / WORDS_PER_FEW;
        for (KeyRange range : ranges) {
            int scale = numbers.scale();
            long low = scale == Decimals.NOT_SHORT ? range.low() : firstUnitsPast(range.low(), 0, scale);
            long high = scale == Decimals.NOT_SHORT ? range.high() : firstUnitsPast(range.high(), 1, scale) - 1;
            if (low <= high && few) {
                numbers.addBetweenAmong(low, high, bitmap, matching);
            } else if (low <= high) {
                numbers.addBetween(low, high, matching);
            }
        }
        for (String text : texts) {
            int code = numbers.code(text);
            if (code >= 0) {
                numbers.addBetween(code, code, matching);
            }
        }
        BitSlices.and(bitmap, matching, opposite ? -1 : 0);
        numbers.dropNulls(bitmap);
    }

    private boolean add(Op op, Expr other) {
        if (!(other instanceof Expr.Literal literal) || literal.value() == null) {
            return false;
        }
        if (literal.value() instanceof String text) {
            opposite = op == Op.NOT_EQUAL;
            texts.add(text);
            return column.type() == ColumnType.TEXT && (opposite || op == Op.EQUAL);
        }
        if (column.type().text()) {
            return false;
        }
        KeyRange range = KeyRange.of(column.type(), Comparisons.outcomes(op), literal.value());
        opposite = range.outside();
        ranges.add(range);
        return true;
    }

    /** The fewest units whose key compares with another as at least {@code sign}: 0 for not below, 1 for above. */
    private static long firstUnitsPast(long key, int sign, int scale) {
        long low = -MOST_UNITS;
        long high = MOST_UNITS + 1;
        while (low < high) {
            long middle = (low + high) >> 1;
            if (Long.compare(Values.key(Decimals.value(middle, scale)), key) >= sign) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }
}
