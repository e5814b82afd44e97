package tarn.columns.codec;

import java.util.Arrays;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.columns.compute.BitSlices;
import tarn.columns.compute.Decimals;
import tarn.columns.compute.Ordinals;

/** A vector that is still encoded, from which a few rows can be read without decoding the rest. It never changes. */
public final class StoredVector {
    private final ColumnType type;
    private final int rows;
    private final byte[] source;
    private final @Nullable Presence presence;
    private final @Nullable StoredDoubles doubles;
    private final StoredIntegers integers;
    private final int dictionaryAt;

    /** Reads up to the vector's dictionary, or its end if it has none. */
    public StoredVector(ByteReader in) {
        VectorCodec.checkVersion(in.readByte());
        type = VectorCodec.readType(in);
        rows = in.readCount();
        int count = rows - in.readCount();
        presence = count == rows && rows > 0 ? null : new Presence(StoredIntegers.read(in, count), rows);
        doubles = type == ColumnType.FLOAT && count > 0 ? new StoredDoubles(in, count) : null;
        integers = StoredIntegers.open(in, doubles == null ? count : 0);
        source = in.bytes();
        dictionaryAt = in.position();
    }

    /** The dictionary is read by the caller, who may already have it. */
    public Vector all(Function<ByteReader, String[]> dictionaries) {
        int[] present = presence == null ? null : presence.rows();
        if (present != null && present.length == 0) {
            return Vector.ofNulls(type, rows);
        }
        return doubles != null
                ? vector(doubles.all(), present, rows)
                : vector(integers.all(), present, rows, dictionaries);
    }

    /** The first {@code count} of some rows, which ascend. */
    public Vector take(int[] wanted, int count, Function<ByteReader, String[]> dictionaries) {
        int[] places = wanted;
        int[] present = null;
        int found = count;
        if (presence != null) {
            places = new int[count];
            present = new int[count];
            found = presence.locate(wanted, count, places, present);
            present = found == count ? null : present;
        }
        if (found == 0) {
            return Vector.ofNulls(type, count);
        }
        return doubles != null
                ? vector(doubles.take(places, found), present, count)
                : vector(integers.take(places, found), present, count, dictionaries);
    }

    /** The column for filtering where it lies; null if it has no values, or floats that are not all short decimals. */
    public @Nullable Ordinals ordinals() {
        StoredIntegers numbers = doubles == null ? integers : doubles.units();
        if (numbers == null || (presence != null && presence.isEmpty())) {
            return null;
        }
        return new Ordinals() {
            @Override
            public int scale() {
                return doubles == null ? Decimals.NOT_SHORT : doubles.scale();
            }

            @Override
            public int code(String text) {
                return TextCodec.indexOf(dictionary(), text);
            }

            @Override
            public void addBetween(long low, long high, long[] bitmap) {
                long[] places = presence == null ? bitmap : new long[bitmap.length];
                numbers.addBetween(low, high, places);
                if (presence != null) {
                    presence.spread(places, bitmap);
                }
            }

            @Override
            public void addBetweenAmong(long low, long high, long[] few, long[] bitmap) {
                if (presence != null) {
                    addBetween(low, high, bitmap);
                    return;
                }
                int[] places = BitSlices.rows(few);
                long[] values = numbers.take(places, places.length);
                for (int i = 0; i < places.length; i++) {
                    bitmap[places[i] / Long.SIZE] |= (low <= values[i] && values[i] <= high ? 1L : 0L) << places[i];
                }
            }

            @Override
            public void dropNulls(long[] bitmap) {
                if (presence != null) {
                    presence.dropAbsent(bitmap);
                }
            }
        };
    }

    /** The size of a text vector's dictionary. */
    public int entries() {
        return presence != null && presence.isEmpty() ? 0 : dictionary().readCount();
    }

    /** A generous guess at the heap that this holds on to. */
    public long bytes() {
        return 256L
                + source.length
                + integers.bytes()
                + (doubles == null ? 0 : doubles.bytes())
                + (presence == null ? 0 : presence.bytes());
    }

    private Vector vector(double[] dense, int @Nullable [] present, int length) {
        double[] values = present == null ? dense : new double[length];
        for (int i = 0; present != null && i < dense.length; i++) {
            values[present[i]] = dense[i];
        }
        return new Vector.Doubles(
                values,
                nulls(present, dense.length, length),
                Objects.requireNonNull(doubles).scale());
    }

    private Vector vector(
            long[] dense, int @Nullable [] present, int length, Function<ByteReader, String[]> dictionaries) {
        long[] values = present == null ? dense : new long[length];
        for (int i = 0; present != null && i < dense.length; i++) {
            values[present[i]] = dense[i];
        }
        boolean[] nulls = nulls(present, dense.length, length);
        return type.text()
                ? new Vector.Texts(type, codes(values), dictionaries.apply(dictionary()), nulls)
                : new Vector.Longs(type, values, nulls);
    }

    private ByteReader dictionary() {
        return new ByteReader(source, dictionaryAt);
    }

    private static int[] codes(long[] values) {
        int[] codes = new int[values.length];
        for (int i = 0; i < codes.length; i++) {
            codes[i] = (int) values[i];
        }
        return codes;
    }

    private static boolean @Nullable [] nulls(int @Nullable [] present, int count, int length) {
        if (present == null) {
            return null;
        }
        boolean[] nulls = new boolean[length];
        Arrays.fill(nulls, true);
        for (int i = 0; i < count; i++) {
            nulls[present[i]] = false;
        }
        return nulls;
    }
}
