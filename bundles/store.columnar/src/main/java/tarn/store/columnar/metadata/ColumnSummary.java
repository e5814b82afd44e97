package tarn.store.columnar.metadata;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.columns.vector.VectorOps;

/**
 * One column's count, minimum, maximum and sum in each group of a grouping set. They are stored as partial aggregate
 * states, so a query uses them without conversion.
 */
public final class ColumnSummary {
    private static final int MAX_BOUND_LENGTH = 128;

    /** The index of the sum's first vector, after those of the count, minimum and maximum. */
    private static final int SUM = 3;

    private final List<Vector> states;
    private final ColumnRange range;
    private final int sumRows;

    public ColumnSummary(Block states, long chunkRows) {
        this.states = states.vectors();
        long values = 0;
        Object min = null;
        Object max = null;
        for (int row = 0; row < states.rows(); row++) {
            values += ((Vector.Longs) this.states.get(0)).values()[row];
        }
        if (this.states.size() > 1) {
            min = onlyValue(this.states.get(1), states.rows());
            max = onlyValue(this.states.get(2), states.rows());
        }
        range = new ColumnRange(min, max, values < chunkRows, values > 0);
        sumRows = this.states.size() > SUM ? rowsInUse(this.states.get(SUM), states.rows()) : 0;
    }

    /** The aggregates that summarise a column with these values, in the order of their states. */
    public static List<Aggregate> aggregates(Column column, Vector values) {
        return aggregates(column, hasShortBounds(values));
    }

    public static List<Aggregate> aggregates(Column column, boolean bounded) {
        List<Aggregate.Kind> kinds = new ArrayList<>(List.of(Aggregate.Kind.COUNT));
        if (bounded) {
            kinds.addAll(List.of(Aggregate.Kind.LOWER_BOUND, Aggregate.Kind.UPPER_BOUND));
        }
        if (column.type().numeric() && !column.type().text() && !Column.SYSTEM.contains(column)) {
            kinds.add(Aggregate.Kind.SUM);
        }
        return kinds.stream()
                .map(kind -> new Aggregate(kind, Expr.column(column), null))
                .toList();
    }

    /** Whether a column qualifies for summaries by group. Others are summarised only over all rows. */
    public static boolean isSummarisedByGroup(Column column, String timeColumn) {
        return !column.type().text()
                && (!Column.SYSTEM.contains(column) || column.name().equals(timeColumn));
    }

    /** The column's range in the chunk. Its bounds are known only if the grouping set has one group. */
    public ColumnRange range() {
        return range;
    }

    /** How many rows a sum's state uses, which may be more than one for each group. It is 0 for other aggregates. */
    public int rows(Aggregate.Kind kind) {
        return kind == Aggregate.Kind.SUM || kind == Aggregate.Kind.AVG ? sumRows : 0;
    }

    /** The number of rows up to and including the last non-null one. */
    public static int rowsInUse(Vector state, int rows) {
        int used = rows;
        while (used > 0 && state.isNull(used - 1)) {
            used--;
        }
        return used;
    }

    public long bytes() {
        return 128 + states.stream().mapToLong(VectorOps::heapBytes).sum();
    }

    /** The vectors of an aggregate's partial state; null if the summary does not have that aggregate. */
    public @Nullable List<Vector> state(Aggregate.Kind kind) {
        return switch (kind) {
            case COUNT -> statesBetween(0, 1);
            case LOWER_BOUND -> statesBetween(1, 2);
            case UPPER_BOUND -> statesBetween(2, 3);
            case MIN -> range.isInSqlOrder() ? state(Aggregate.Kind.LOWER_BOUND) : null;
            case MAX -> range.isInSqlOrder() ? state(Aggregate.Kind.UPPER_BOUND) : null;
            case SUM, AVG -> statesBetween(SUM, SUM + 4);
            case COUNT_DISTINCT, STDDEV, FIRST, LAST, FUNCTION -> null;
        };
    }

    private @Nullable List<Vector> statesBetween(int from, int to) {
        return to <= states.size() ? states.subList(from, to) : null;
    }

    private static @Nullable Object onlyValue(Vector vector, int rows) {
        Object found = null;
        for (int row = 0; row < rows; row++) {
            if (!vector.isNull(row)) {
                if (found != null) {
                    return null;
                }
                found = vector.get(row);
            }
        }
        return found;
    }

    /** Bounds by code point say little about quoted numbers, so those get none. */
    private static boolean hasShortBounds(Vector vector) {
        if (vector instanceof Vector.Texts texts) {
            for (String entry : texts.dictionary()) {
                if (entry.length() > MAX_BOUND_LENGTH) {
                    return false;
                }
            }
        }
        return vector.type() != ColumnType.NUMERIC_TEXT;
    }
}
