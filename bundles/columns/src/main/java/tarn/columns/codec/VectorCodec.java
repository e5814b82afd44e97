package tarn.columns.codec;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.columns.vector.VectorGatherer;

/**
 * Encodes and decodes one vector: the format version, the type, the row count, which rows are null, and the values of
 * the others. Every value decodes exactly. A decoded vector's arrays are exactly as long as its row count, and its
 * dictionary holds only the entries in use, in order of first use.
 */
public final class VectorCodec {
    static final int VERSION = 1;

    /** A type is stored as its index in this list. */
    private static final List<ColumnType> TYPES = List.of(
            ColumnType.BOOL,
            ColumnType.INT,
            ColumnType.FLOAT,
            ColumnType.TIMESTAMP,
            ColumnType.NUMERIC_TEXT,
            ColumnType.TEXT);

    private VectorCodec() {}

    public static byte[] encode(Vector vector, int rows) {
        ByteWriter out = new ByteWriter();
        write(out, vector, rows);
        return out.toArray();
    }

    public static void write(ByteWriter out, Vector vector, int rows) {
        out.writeByte(VERSION);
        writeType(out, vector.type());
        out.writeUnsigned(rows);
        int[] present = writeNulls(out, vector.nulls(), rows);
        int count = present == null ? rows : present.length;
        if (count == 0) {
            return;
        }
        if (vector instanceof Vector.Longs longs) {
            long[] values = longs.values();
            IntegerCodec.write(
                    out,
                    present == null ? values : VectorGatherer.gather(values, present, count, new long[count]),
                    count);
        } else if (vector instanceof Vector.Doubles doubles) {
            double[] values = doubles.values();
            DoubleCodec.write(
                    out,
                    present == null ? values : VectorGatherer.gather(values, present, count, new double[count]),
                    count);
        } else {
            writeTexts(out, (Vector.Texts) vector, present, count);
        }
    }

    public static Vector read(ByteReader in) {
        return new EncodedVector(in).decodeAll(atDictionary -> DictionaryCodec.read(in));
    }

    public static void writeType(ByteWriter out, ColumnType type) {
        out.writeByte(TYPES.indexOf(type));
    }

    public static ColumnType readType(ByteReader in) {
        int code = in.readByte();
        if (code >= TYPES.size()) {
            throw ByteReader.damaged("a column's type is unknown");
        }
        return TYPES.get(code);
    }

    static void checkVersion(int version) {
        if (version > VERSION) {
            throw new TarnException(
                    ErrorCode.NEWER_FORMAT,
                    "These rows are in column encoding version " + version + ", and this node reads up to version "
                            + VERSION + ". Upgrade this node.");
        }
    }

    /** Writes the null count and the numbers of the non-null rows. Returns those rows, or null if no row is null. */
    private static int @Nullable [] writeNulls(ByteWriter out, boolean @Nullable [] nulls, int rows) {
        int nullCount = 0;
        for (int row = 0; nulls != null && row < rows; row++) {
            nullCount += nulls[row] ? 1 : 0;
        }
        out.writeUnsigned(nullCount);
        if (nulls == null || nullCount == 0) {
            return null;
        }
        int[] present = new int[rows - nullCount];
        long[] numbers = new long[present.length];
        int found = 0;
        for (int row = 0; found < present.length; row++) {
            present[found] = row;
            numbers[found] = row;
            found += nulls[row] ? 0 : 1;
        }
        IntegerCodec.write(out, numbers, found);
        return present;
    }

    private static void writeTexts(ByteWriter out, Vector.Texts texts, int @Nullable [] present, int count) {
        int[] codes = texts.codes();
        String[] dictionary = texts.dictionary();
        int[] renumbered = new int[dictionary.length];
        String[] used = new String[Math.min(count, dictionary.length)];
        long[] stored = new long[count];
        int entries = 0;
        for (int i = 0; i < count; i++) {
            int code = codes[present == null ? i : present[i]];
            if (renumbered[code] == 0) {
                used[entries++] = dictionary[code];
                renumbered[code] = entries;
            }
            stored[i] = renumbered[code] - 1L;
        }
        IntegerCodec.write(out, stored, count);
        DictionaryCodec.write(out, used, entries);
    }
}
