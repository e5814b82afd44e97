package tarn.store.columnar.chunk;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.columns.compute.Vectors;

/**
 * One column's count, least, greatest and sum in each group of a facet. They are the partial states of those aggregates,
 * so a query can pass them on as they are.
 */
public final class Summary {
    private static final int LONGEST_BOUND = 128;

    private final List<Vector> states;
    private final Range range;

    Summary(Block states, int chunkRows) {
        this.states = states.vectors();
        long values = 0;
        Object least = null;
        Object greatest = null;
        for (int row = 0; row < states.rows(); row++) {
            values += ((Vector.Longs) this.states.get(0)).values()[row];
        }
        if (this.states.size() > 1) {
            least = onlyValue(this.states.get(1), states.rows());
            greatest = onlyValue(this.states.get(2), states.rows());
        }
        range = new Range(least, greatest, values < chunkRows, values > 0);
    }

    /** The aggregates that are kept for a column, in the order of their states. */
    static List<Aggregate> aggregates(String name, Vector vector) {
        Column column = new Column(name, vector.type());
        List<Aggregate.Kind> kinds = new ArrayList<>(List.of(Aggregate.Kind.COUNT));
        if (hasShortBounds(vector)) {
            kinds.addAll(List.of(Aggregate.Kind.MIN, Aggregate.Kind.MAX));
        }
        if (vector.type().numeric() && !vector.type().text() && !Column.SYSTEM.contains(column)) {
            kinds.add(Aggregate.Kind.SUM);
        }
        return kinds.stream()
                .map(kind -> new Aggregate(kind, Expr.column(column), null))
                .toList();
    }

    /** The column's range in the chunk. Its bounds are known only if the facet has one group. */
    Range range() {
        return range;
    }

    long bytes() {
        return 128 + states.stream().mapToLong(Vectors::bytes).sum();
    }

    /** An aggregate's state, a row for each of the facet's; null if it is not kept. */
    public @Nullable List<Vector> state(Aggregate.Kind kind) {
        return switch (kind) {
            case COUNT -> stored(0, 1);
            case MIN -> stored(1, 2);
            case MAX -> stored(2, 3);
            case SUM, AVG -> stored(3, 7);
            case COUNT_DISTINCT, STDDEV, FIRST, LAST -> null;
        };
    }

    private @Nullable List<Vector> stored(int from, int to) {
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

    /** Quoted numbers have two orders, as numbers and as text, so they have no bounds. */
    private static boolean hasShortBounds(Vector vector) {
        if (vector instanceof Vector.Texts texts) {
            for (String entry : texts.dictionary()) {
                if (entry.length() > LONGEST_BOUND) {
                    return false;
                }
            }
        }
        return vector.type() != ColumnType.NUMERIC_TEXT;
    }
}
