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
    /** No fewer than the rows that have a value, and 0 if none has. */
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

    /** Sets the rows from one on to a vector's, and returns the bytes by which the dictionary grew. */
    long setAll(int first, Vector vector, int rows) {
        if (first + rows > capacity) {
            resize(Math.max(first + rows, 2 * capacity));
        }
        skipTo(first);
        long grown = 0;
        if (vector instanceof Vector.Texts texts) {
            long before = dictionary().bytes();
            int[] codeHere = new int[texts.dictionary().length];
            Arrays.setAll(codeHere, code -> dictionary().code(texts.dictionary()[code]));
            for (int row = 0; row < rows; row++) {
                codes[first + row] = texts.isNull(row) ? 0 : codeHere[texts.codes()[row]];
            }
            grown = dictionary().bytes() - before;
        } else if (vector instanceof Vector.Doubles source) {
            System.arraycopy(source.values(), 0, doubles, first, rows);
        } else {
            System.arraycopy(((Vector.Longs) vector).values(), 0, longs, first, rows);
        }
        boolean[] missing = vector.nulls();
        if (missing != null) {
            System.arraycopy(missing, 0, nullFlags(), first, rows);
        }
        filled = first + rows;
        values += rows;
        return grown;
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

    void reserve(int rows) {
        if (rows > capacity) {
            resize(rows);
        }
    }

    Vector toVector(int rows) {
        reserve(rows);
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
            Arrays.fill(nullFlags(), filled, row, true);
        }
    }

    private boolean[] nullFlags() {
        if (nulls == null) {
            nulls = new boolean[capacity];
        }
        return nulls;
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
