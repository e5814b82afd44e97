package tarn.columns.codec;

import java.util.Arrays;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.columns.filter.OrdinalColumn;
import tarn.columns.vector.RowBitmaps;
import tarn.columns.vector.ShortDecimals;

/** A vector that is still encoded, from which a few rows can be read without decoding the rest. It never changes. */
public final class EncodedVector {
    private final ColumnType type;
    private final int rows;
    private final byte[] source;
    private final @Nullable PresenceBitmap presenceBitmap;
    private final @Nullable EncodedDoubles doubles;
    private final EncodedIntegers integers;
    private final int dictionaryOffset;

    /** Reads up to the vector's dictionary, or its end if it has none. */
    public EncodedVector(ByteReader in) {
        VectorCodec.checkVersion(in.readByte());
        type = VectorCodec.readType(in);
        rows = in.readCount();
        int count = rows - in.readCount();
        presenceBitmap = count == rows && rows > 0 ? null : new PresenceBitmap(EncodedIntegers.read(in, count), rows);
        doubles = type == ColumnType.FLOAT && count > 0 ? new EncodedDoubles(in, count) : null;
        integers = EncodedIntegers.open(in, doubles == null ? count : 0);
        source = in.bytes();
        dictionaryOffset = in.position();
    }

    /** The dictionary is read by the caller, who may already have it. */
    public Vector decodeAll(Function<ByteReader, String[]> dictionaryDecoder) {
        int[] present = presenceBitmap == null ? null : presenceBitmap.presentRows();
        if (present != null && present.length == 0) {
            return Vector.ofNulls(type, rows);
        }
        return doubles != null
                ? toVector(doubles.decodeAll(), present, rows)
                : toVector(integers.decodeAll(), present, rows, dictionaryDecoder);
    }

    /** The first {@code count} of some rows, which ascend. */
    public Vector decodeAt(int[] wantedRows, int count, Function<ByteReader, String[]> dictionaryDecoder) {
        int[] positions = wantedRows;
        int[] present = null;
        int found = count;
        if (presenceBitmap != null) {
            positions = new int[count];
            present = new int[count];
            found = presenceBitmap.locate(wantedRows, count, positions, present);
            present = found == count ? null : present;
        }
        if (found == 0) {
            return Vector.ofNulls(type, count);
        }
        return doubles != null
                ? toVector(doubles.decodeAt(positions, found), present, count)
                : toVector(integers.decodeAt(positions, found), present, count, dictionaryDecoder);
    }

    /** The column for filtering where it lies; null if it has no values, or floats that are not all short decimals. */
    public @Nullable OrdinalColumn asOrdinalColumn() {
        EncodedIntegers numbers = doubles == null ? integers : doubles.units();
        if (numbers == null || (presenceBitmap != null && presenceBitmap.isEmpty())) {
            return null;
        }
        return new OrdinalColumn() {
            @Override
            public int scale() {
                return doubles == null ? ShortDecimals.NOT_SHORT : doubles.scale();
            }

            @Override
            public int codeOf(String text) {
                return DictionaryCodec.indexOf(dictionaryReader(), text);
            }

            @Override
            public void setRowsInRange(long low, long high, long[] bitmap) {
                long[] positions = presenceBitmap == null ? bitmap : new long[bitmap.length];
                numbers.setRowsInRange(low, high, positions);
                if (presenceBitmap != null) {
                    presenceBitmap.mapPositionsToRows(positions, bitmap);
                }
            }

            @Override
            public void setCandidatesInRange(long low, long high, long[] candidates, long[] bitmap) {
                if (presenceBitmap != null) {
                    setRowsInRange(low, high, bitmap);
                    return;
                }
                int[] positions = RowBitmaps.toRows(candidates);
                long[] values = numbers.decodeAt(positions, positions.length);
                for (int i = 0; i < positions.length; i++) {
                    bitmap[positions[i] / Long.SIZE] |=
                            (low <= values[i] && values[i] <= high ? 1L : 0L) << positions[i];
                }
            }

            @Override
            public void clearNullRows(long[] bitmap) {
                if (presenceBitmap != null) {
                    presenceBitmap.clearNullRows(bitmap);
                }
            }
        };
    }

    /** The size of a text vector's dictionary. */
    public int dictionarySize() {
        return presenceBitmap != null && presenceBitmap.isEmpty()
                ? 0
                : dictionaryReader().readCount();
    }

    /** A generous guess at the heap that this holds on to. */
    public long heapBytes() {
        return 256L
                + source.length
                + integers.heapBytes()
                + (doubles == null ? 0 : doubles.heapBytes())
                + (presenceBitmap == null ? 0 : presenceBitmap.heapBytes());
    }

    private Vector toVector(double[] dense, int @Nullable [] present, int length) {
        double[] values = present == null ? dense : new double[length];
        for (int i = 0; present != null && i < dense.length; i++) {
            values[present[i]] = dense[i];
        }
        return new Vector.Doubles(
                values,
                toNullFlags(present, dense.length, length),
                Objects.requireNonNull(doubles).scale());
    }

    private Vector toVector(
            long[] dense, int @Nullable [] present, int length, Function<ByteReader, String[]> dictionaryDecoder) {
        long[] values = present == null ? dense : new long[length];
        for (int i = 0; present != null && i < dense.length; i++) {
            values[present[i]] = dense[i];
        }
        boolean[] nulls = toNullFlags(present, dense.length, length);
        return type.text()
                ? new Vector.Texts(type, toCodes(values), dictionaryDecoder.apply(dictionaryReader()), nulls)
                : new Vector.Longs(type, values, nulls);
    }

    private ByteReader dictionaryReader() {
        return new ByteReader(source, dictionaryOffset);
    }

    private static int[] toCodes(long[] values) {
        int[] codes = new int[values.length];
        for (int i = 0; i < codes.length; i++) {
            codes[i] = (int) values[i];
        }
        return codes;
    }

    private static boolean @Nullable [] toNullFlags(int @Nullable [] present, int count, int length) {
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
