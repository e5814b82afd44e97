package tarn.intake.rows;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;

/** One column of the block being filled. Rows that are passed over are null. */
final class Cells {
    private static final long[] NO_LONGS = {};
    private static final double[] NO_DOUBLES = {};
    private static final int[] NO_CODES = {};
    private static final int QUADRUPLE_BELOW = 4_096;

    private final ColumnType type;
    private final @Nullable Dictionary dictionary;
    private long[] longs = NO_LONGS;
    private double[] doubles = NO_DOUBLES;
    private int[] codes = NO_CODES;
    private boolean @Nullable [] nulls;
    private int capacity;
    private int filled;
    private int values;

    Cells(ColumnType type) {
        this.type = type;
        this.dictionary = type.text() ? new Dictionary() : null;
    }

    Dictionary dictionary() {
        return Objects.requireNonNull(dictionary);
    }

    void setLong(int row, long value) {
        claim(row);
        longs[row] = value;
    }

    void setDouble(int row, double value) {
        claim(row);
        doubles[row] = value;
    }

    void setCode(int row, int code) {
        claim(row);
        codes[row] = code;
    }

    /** Takes back the value of the last row, if it has one. */
    void undo(int row) {
        if (filled > row) {
            if (type.text()) {
                codes[row] = 0;
            } else if (type == ColumnType.FLOAT) {
                doubles[row] = 0;
            } else {
                longs[row] = 0;
            }
            filled = row;
            values--;
        }
    }

    boolean isEmpty() {
        return values == 0;
    }

    Vector toVector(int rows) {
        if (rows > capacity) {
            resize(rows);
        }
        skipTo(rows);
        if (type.text()) {
            return new Vector.Texts(type, codes, dictionary().texts(), nulls);
        }
        return type == ColumnType.FLOAT ? new Vector.Doubles(doubles, nulls) : new Vector.Longs(type, longs, nulls);
    }

    private void claim(int row) {
        if (row >= capacity) {
            resize(Math.max(row + 1, capacity * (capacity < QUADRUPLE_BELOW ? 4 : 2)));
        }
        skipTo(row);
        filled = row + 1;
        values++;
    }

    private void skipTo(int row) {
        if (filled < row) {
            if (nulls == null) {
                nulls = new boolean[capacity];
            }
            Arrays.fill(nulls, filled, row, true);
        }
    }

    private void resize(int rows) {
        capacity = rows;
        if (type.text()) {
            codes = Arrays.copyOf(codes, rows);
        } else if (type == ColumnType.FLOAT) {
            doubles = Arrays.copyOf(doubles, rows);
        } else {
            longs = Arrays.copyOf(longs, rows);
        }
        if (nulls != null) {
            nulls = Arrays.copyOf(nulls, rows);
        }
    }
}
