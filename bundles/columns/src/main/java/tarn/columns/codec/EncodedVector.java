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

/** An immutable, encoded vector. Selected rows can be decoded, or filtered, without decoding the rest. */
public final class EncodedVector {
    private final ColumnType type;
    private final int rows;
    private final byte[] source;
    private final @Nullable PresenceBitmap presence;
    private final @Nullable EncodedDoubles doubles;
    private final EncodedIntegers integers;
    private final int dictionaryOffset;

    /** Leaves the reader at the vector's dictionary, or at the vector's end if it has none. */
    public EncodedVector(ByteReader in) {
        VectorCodec.checkVersion(in.readByte());
        type = VectorCodec.readType(in);
        rows = in.readCount();
        int count = rows - in.readCount();
        presence = count == rows && rows > 0 ? null : new PresenceBitmap(EncodedIntegers.read(in, count), rows);
        doubles = type == ColumnType.FLOAT && count > 0 ? new EncodedDoubles(in, count) : null;
        integers = EncodedIntegers.open(in, doubles == null ? count : 0);
        source = in.bytes();
        dictionaryOffset = in.position();
    }

    /** Decodes every row. The caller supplies the dictionary, because it may have it cached. */
    public Vector decodeAll(Function<ByteReader, String[]> dictionaryDecoder) {
        int[] present = presence == null ? null : presence.presentRows();
        if (present != null && present.length == 0) {
            return Vector.ofNulls(type, rows);
        }
        return doubles != null
                ? toVector(doubles.decodeAll(), present, rows)
                : toVector(integers.decodeAll(), present, rows, dictionaryDecoder);
    }

    /** Decodes the first {@code count} wanted rows, which must ascend. */
    public Vector decodeAt(int[] wantedRows, int count, Function<ByteReader, String[]> dictionaryDecoder) {
        int[] positions = wantedRows;
        int[] present = null;
        int found = count;
        if (presence != null) {
            positions = new int[count];
            present = new int[count];
            found = presence.locate(wantedRows, count, positions, present);
            present = found == count ? null : present;
        }
        if (found == 0) {
            return Vector.ofNulls(type, count);
        }
        return doubles != null
                ? toVector(doubles.decodeAt(positions, found), present, count)
                : toVector(integers.decodeAt(positions, found), present, count, dictionaryDecoder);
    }

    /**
     * A view for filtering the encoded values in place. Null if every row is null, or if the values are floats and some
     * are not short decimals.
     */
    public @Nullable OrdinalColumn asOrdinalColumn() {
        EncodedIntegers numbers = doubles == null ? integers : doubles.units();
        if (numbers == null || (presence != null && presence.isEmpty())) {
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
                long[] positions = presence == null ? bitmap : new long[bitmap.length];
                numbers.setRowsInRange(low, high, positions);
                if (presence != null) {
                    presence.mapPositionsToRows(positions, bitmap);
                }
            }

            @Override
            public void setCandidatesInRange(long low, long high, long[] candidates, long[] bitmap) {
                if (presence != null) {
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
                if (presence != null) {
                    presence.clearNullRows(bitmap);
                }
            }
        };
    }

    public int dictionarySize() {
        return presence != null && presence.isEmpty() ? 0 : dictionaryReader().readCount();
    }

    /** A high estimate of the heap that this vector retains. */
    public long heapBytes() {
        return 256L
                + source.length
                + integers.heapBytes()
                + (doubles == null ? 0 : doubles.heapBytes())
                + (presence == null ? 0 : presence.heapBytes());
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
