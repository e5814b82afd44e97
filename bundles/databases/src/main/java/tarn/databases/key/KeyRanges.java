package tarn.databases.key;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Op;
import tarn.api.store.HighWaterMarks;
import tarn.columns.vector.VectorOps;

/** The values that each column of a key has in some rows, so that most other rows can be ruled out unread. */
final class KeyRanges {
    /** A column's values are cut into this many slices, so that one stray row does not make a scan read years. */
    private static final int SLICES = 32;

    private static final int MAX_LISTED_TEXTS = 256;

    private final List<Expr> conditions = new ArrayList<>();
    private final long[] least;
    private final long[] greatest;

    /** @param rows has the key's columns first */
    KeyRanges(List<Column> key, Block rows) {
        least = new long[key.size()];
        greatest = new long[key.size()];
        Arrays.fill(least, Long.MIN_VALUE);
        Arrays.fill(greatest, Long.MAX_VALUE);
        for (int i = 0; i < key.size(); i++) {
            Vector values = rows.vectors().get(i);
            if (values instanceof Vector.Texts texts) {
                addTexts(key.get(i), texts);
            } else {
                addNumbers(i, key.get(i), values, rows.rows());
            }
        }
    }

    /** A filter that keeps at least the rows whose keys these rows have. */
    Fragment narrow(Fragment scan) {
        Fragment narrowed = scan;
        for (Expr condition : conditions) {
            narrowed = narrowed.and(condition);
        }
        return narrowed;
    }

    boolean mayShareKeys(KeyRanges other) {
        return IntStream.range(0, least.length)
                .allMatch(i -> least[i] <= other.greatest[i] && other.least[i] <= greatest[i]);
    }

    private void addTexts(Column column, Vector.Texts texts) {
        if (texts.dictionary().length > 0 && texts.dictionary().length <= MAX_LISTED_TEXTS) {
            List<Expr> arguments = new ArrayList<>(List.of(Expr.column(column)));
            for (String text : texts.dictionary()) {
                arguments.add(new Expr.Literal(column.type(), text));
            }
            conditions.add(new Expr.Call(Op.IN, ColumnType.BOOL, arguments));
        }
    }

    private void addNumbers(int index, Column column, Vector values, int rows) {
        long[] keys = VectorOps.sortKeys(values, rows);
        long low = Long.MAX_VALUE;
        long high = Long.MIN_VALUE;
        for (int row = 0; row < rows; row++) {
            if (!values.isNull(row)) {
                low = Math.min(low, keys[row]);
                high = Math.max(high, keys[row]);
            }
        }
        least[index] = low;
        greatest[index] = high;
        if (column.type() != ColumnType.BOOL) {
            conditions.add(HighWaterMarks.anyOf(spans(column, values, keys, rows, low, high)));
        }
    }

    /** A range for each run of slices that hold values. */
    private static List<Expr> spans(Column column, Vector values, long[] keys, int rows, long low, long high) {
        int shift = Math.max(0, Long.numberOfLeadingZeros(SLICES - 1) - Long.numberOfLeadingZeros(high - low));
        int[] lowest = new int[SLICES + 1];
        int[] highest = new int[SLICES];
        Arrays.fill(lowest, -1);
        for (int row = 0; row < rows; row++) {
            if (!values.isNull(row)) {
                int slice = (int) ((keys[row] - low) >>> shift);
                if (lowest[slice] < 0) {
                    lowest[slice] = row;
                    highest[slice] = row;
                } else if (keys[row] > keys[highest[slice]]) {
                    highest[slice] = row;
                } else if (keys[row] < keys[lowest[slice]]) {
                    lowest[slice] = row;
                }
            }
        }
        List<Expr> spans = new ArrayList<>();
        for (int slice = 0, first = 0; slice < SLICES; slice++) {
            if (lowest[slice] < 0) {
                first = slice + 1;
            } else if (lowest[slice + 1] < 0) {
                spans.add(Expr.test(
                        Op.AND,
                        compare(column, Op.GREATER_OR_EQUAL, values, lowest[first]),
                        compare(column, Op.LESS_OR_EQUAL, values, highest[slice])));
            }
        }
        return spans;
    }

    private static Expr compare(Column column, Op op, Vector values, int row) {
        return HighWaterMarks.compare(column, op, Objects.requireNonNull(values.get(row)));
    }
}
