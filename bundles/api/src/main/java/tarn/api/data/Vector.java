package tarn.api.data;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One column of a {@link Block}. The arrays are shared for speed: they may be longer than the block, and nobody writes
 * to them once the vector is made. A null row holds 0.
 */
public abstract sealed class Vector {
    private final ColumnType type;
    private final boolean @Nullable [] nulls;

    private Vector(ColumnType type, boolean @Nullable [] nulls) {
        this.type = type;
        this.nulls = nulls;
    }

    /** A vector in which every row is null. */
    public static Vector ofNulls(ColumnType type, int rows) {
        boolean[] nulls = new boolean[rows];
        Arrays.fill(nulls, true);
        return switch (type) {
            case BOOL, INT, TIMESTAMP -> new Longs(type, new long[rows], nulls);
            case FLOAT -> new Doubles(new double[rows], nulls);
            case NUMERIC_TEXT, TEXT -> new Texts(type, new int[rows], new String[0], nulls);
        };
    }

    public final ColumnType type() {
        return type;
    }

    /** Which rows are null; itself null if none is. */
    public final boolean @Nullable [] nulls() {
        return nulls;
    }

    public final boolean isNull(int row) {
        return nulls != null && nulls[row];
    }

    /** A row's value, boxed: Boolean, Long (timestamps too), Double or String. Not for hot loops. */
    public final @Nullable Object get(int row) {
        return isNull(row) ? null : value(row);
    }

    abstract Object value(int row);

    /** Booleans, integers or timestamps. */
    public static final class Longs extends Vector {
        private final long[] values;

        public Longs(ColumnType type, long[] values, boolean @Nullable [] nulls) {
            super(type, nulls);
            this.values = values;
        }

        public long[] values() {
            return values;
        }

        @Override
        Object value(int row) {
            return type() == ColumnType.BOOL ? (Object) (values[row] != 0) : (Object) values[row];
        }
    }

    /** Finite floating-point numbers. */
    public static final class Doubles extends Vector {
        public static final int NO_SCALE = -1;

        private final double[] values;
        private final int scale;

        public Doubles(double[] values, boolean @Nullable [] nulls) {
            this(values, nulls, NO_SCALE);
        }

        public Doubles(double[] values, boolean @Nullable [] nulls, int scale) {
            super(ColumnType.FLOAT, nulls);
            this.values = values;
            this.scale = scale;
        }

        /**
         * The decimal scale, from 0 to 9: every value is an integer of at most 15 digits divided by ten to this power.
         * Sums use it to stay exact without testing each row. {@link #NO_SCALE} if it is not known.
         */
        public int scale() {
            return scale;
        }

        public double[] values() {
            return values;
        }

        @Override
        Object value(int row) {
            return values[row];
        }
    }

    /** Dictionary-encoded text. The entries are distinct and unsorted, and some may be unused. */
    public static final class Texts extends Vector {
        private final int[] codes;
        private final String[] dictionary;

        public Texts(ColumnType type, int[] codes, String[] dictionary, boolean @Nullable [] nulls) {
            super(type, nulls);
            this.codes = codes;
            this.dictionary = dictionary;
        }

        public int[] codes() {
            return codes;
        }

        public String[] dictionary() {
            return dictionary;
        }

        @Override
        Object value(int row) {
            return dictionary[codes[row]];
        }
    }
}
