package tarn.columns.vector;

import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;

/** Static operations that create, slice and convert vectors. A vector does not know its length, so callers pass it. */
public final class VectorOps {
    private VectorOps() {}

    /** The same value, boxed as by {@link Vector#get}, in every row. */
    public static Vector constant(ColumnType type, @Nullable Object value, int rows) {
        if (value == null) {
            return Vector.ofNulls(type, rows);
        }
        if (type.text()) {
            return new Vector.Texts(type, new int[rows], new String[] {value.toString()}, null);
        }
        if (type == ColumnType.FLOAT) {
            double[] values = new double[rows];
            Arrays.fill(values, ((Number) value).doubleValue());
            return new Vector.Doubles(values, null);
        }
        long[] values = new long[rows];
        Arrays.fill(values, value instanceof Boolean truth ? (truth ? 1 : 0) : ((Number) value).longValue());
        return new Vector.Longs(type, values, null);
    }

    public static Vector slice(Vector vector, int from, int to) {
        return from == 0 ? vector : copyRange(vector, from, to);
    }

    /** Copies a range of rows, so that the result does not retain the others. */
    static Vector copyRange(Vector vector, int from, int to) {
        boolean[] flags = vector.nulls();
        boolean[] nulls = flags != null && anyTrue(flags, from, to) ? Arrays.copyOfRange(flags, from, to) : null;
        if (vector instanceof Vector.Longs longs) {
            return new Vector.Longs(vector.type(), Arrays.copyOfRange(longs.values(), from, to), nulls);
        }
        if (vector instanceof Vector.Doubles doubles) {
            return new Vector.Doubles(Arrays.copyOfRange(doubles.values(), from, to), nulls, doubles.scale());
        }
        Vector.Texts texts = (Vector.Texts) vector;
        return new Vector.Texts(vector.type(), Arrays.copyOfRange(texts.codes(), from, to), texts.dictionary(), nulls);
    }

    /** The rows at the first {@code count} positions, in that order. */
    public static Vector take(Vector vector, int[] positions, int count) {
        return new VectorGatherer().take(vector, positions, count);
    }

    /**
     * Converts values to another type, giving null where that is impossible. Floats are truncated toward zero,
     * timestamps count as microseconds, and times in text are UTC.
     */
    public static Vector convert(Vector vector, int rows, ColumnType type) {
        return vector.type() == type ? vector : VectorConversions.convert(vector, rows, type);
    }

    /**
     * A column's stored values in the wider type that the column has since taken. It is {@link #convert}, except that a
     * whole float is spelled as an integer, so that 5 reads the same whether or not its column was once float.
     */
    public static Vector widen(Vector vector, int rows, ColumnType type) {
        if (!(vector instanceof Vector.Doubles floats) || !type.text()) {
            return convert(vector, rows, type);
        }
        VectorBuilder texts = new VectorBuilder(type, rows);
        for (int row = 0; row < rows; row++) {
            double value = floats.values()[row];
            if (floats.isNull(row)) {
                texts.addNull();
            } else if (value == Math.rint(value) && value >= -0x1p63 && value < 0x1p63) {
                texts.addText(Long.toString((long) value));
            } else {
                texts.addText(ScalarValues.formatDouble(value));
            }
        }
        return texts.build();
    }

    /** A high estimate of the heap that a vector retains. */
    public static long heapBytes(Vector vector) {
        boolean[] nulls = vector.nulls();
        long bytes = 64 + (nulls == null ? 0L : nulls.length);
        if (vector instanceof Vector.Longs longs) {
            return bytes + 8L * longs.values().length;
        }
        if (vector instanceof Vector.Doubles doubles) {
            return bytes + 8L * doubles.values().length;
        }
        Vector.Texts texts = (Vector.Texts) vector;
        return bytes + ScalarValues.heapBytes(texts.dictionary()) + 4L * texts.codes().length;
    }

    /** The same rows, with a dictionary of only the texts that they use. */
    public static Vector.Texts dropUnusedTexts(Vector.Texts texts, int rows) {
        int[] slots = new int[Integer.highestOneBit(Math.max(1, rows)) * 4];
        int[] oldCodes = new int[rows];
        int[] codes = new int[rows];
        int used = 0;
        for (int row = 0; row < rows; row++) {
            if (!texts.isNull(row)) {
                int old = texts.codes()[row];
                int slot = ((old * 0x9E3779B9) >>> 7) & (slots.length - 1);
                while (slots[slot] != 0 && oldCodes[slots[slot] - 1] != old) {
                    slot = (slot + 1) & (slots.length - 1);
                }
                if (slots[slot] == 0) {
                    oldCodes[used] = old;
                    slots[slot] = ++used;
                }
                codes[row] = slots[slot] - 1;
            }
        }
        String[] dictionary = new String[used];
        Arrays.setAll(dictionary, code -> texts.dictionary()[oldCodes[code]]);
        return new Vector.Texts(texts.type(), codes, dictionary, texts.nulls());
    }

    public static long[] longs(Vector vector) {
        return ((Vector.Longs) vector).values();
    }

    public static double[] doubles(Vector vector) {
        return ((Vector.Doubles) vector).values();
    }

    /** The text of a row that is not null. */
    public static String text(Vector vector, int row) {
        Vector.Texts texts = (Vector.Texts) vector;
        return texts.dictionary()[texts.codes()[row]];
    }

    /** A long that sorts and compares as a row's value does. Not for text. */
    public static long sortKey(Vector vector, int row) {
        return vector instanceof Vector.Doubles doubles
                ? ScalarValues.equalityKey(doubles.values()[row])
                : longs(vector)[row];
    }

    /** The {@link #sortKey} of each row. The array may be the vector's own. */
    public static long[] sortKeys(Vector vector, int rows) {
        if (vector instanceof Vector.Longs longs) {
            return longs.values();
        }
        double[] values = doubles(vector);
        long[] keys = new long[rows];
        for (int row = 0; row < rows; row++) {
            keys[row] = ScalarValues.equalityKey(values[row]);
        }
        return keys;
    }

    public static boolean anyTrue(boolean[] flags, int from, int to) {
        for (int i = from; i < to; i++) {
            if (flags[i]) {
                return true;
            }
        }
        return false;
    }

    /**
     * Flags the rows in which either vector is null. The result may be one vector's own array, or null if neither has
     * one.
     */
    public static boolean @Nullable [] eitherNull(Vector left, Vector right, int rows) {
        boolean[] a = left.nulls();
        boolean[] b = right.nulls();
        if (a == null || b == null) {
            return a == null ? b : a;
        }
        boolean[] either = new boolean[rows];
        for (int row = 0; row < rows; row++) {
            either[row] = a[row] || b[row];
        }
        return either;
    }

    /**
     * Applies a function to each text. If there are fewer dictionary entries than rows, it is applied once per entry.
     */
    public static Vector mapTexts(
            Vector.Texts texts, int rows, ColumnType type, Function<String, @Nullable Object> function) {
        String[] entries = texts.dictionary();
        if (entries.length >= rows) {
            VectorBuilder mapped = new VectorBuilder(type, rows);
            for (int row = 0; row < rows; row++) {
                mapped.add(texts.isNull(row) ? null : function.apply(text(texts, row)));
            }
            return mapped.build();
        }
        VectorBuilder mapped = new VectorBuilder(type, entries.length + 1);
        for (String entry : entries) {
            mapped.add(function.apply(entry));
        }
        int[] positions = texts.codes();
        if (texts.nulls() != null) {
            mapped.addNull();
            positions = Arrays.copyOf(positions, rows);
            for (int row = 0; row < rows; row++) {
                positions[row] = texts.isNull(row) ? entries.length : positions[row];
            }
        }
        return take(mapped.build(), positions, rows);
    }
}
