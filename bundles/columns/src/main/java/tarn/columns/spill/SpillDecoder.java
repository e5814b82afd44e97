package tarn.columns.spill;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;

/** Decodes the blocks of one {@link SpillEncoder}, in the order in which it encoded them. */
final class SpillDecoder {
    private static final List<ColumnType> TYPES = List.of(ColumnType.values());

    private final Map<Integer, String[]> dictionaries = new HashMap<>();
    private List<String> names = List.of();

    /** Takes the bytes after a block's length. */
    Block decode(ByteBuffer in) {
        int rows = in.getInt();
        Vector[] vectors = new Vector[in.getInt()];
        int newNames = in.getInt();
        if (newNames != SpillEncoder.REPEATED) {
            names = List.of(getTexts(in, newNames));
        }
        for (int i = 0; i < vectors.length; i++) {
            vectors[i] = getVector(in, i, rows);
        }
        return new Block(rows, names, List.of(vectors));
    }

    private Vector getVector(ByteBuffer in, int column, int rows) {
        ColumnType type = TYPES.get(in.get());
        boolean[] nulls = in.get() == 0 ? null : new boolean[rows];
        for (int row = 0; nulls != null && row < rows; row++) {
            nulls[row] = in.get() != 0;
        }
        if (type == ColumnType.FLOAT) {
            int scale = in.get();
            double[] values = new double[rows];
            take(in, rows * Double.BYTES).asDoubleBuffer().get(values);
            return new Vector.Doubles(values, nulls, scale);
        }
        if (!type.text()) {
            return new Vector.Longs(type, getLongs(in, rows), nulls);
        }
        int newEntries = in.getInt();
        if (newEntries != SpillEncoder.REPEATED) {
            dictionaries.put(column, getTexts(in, newEntries));
        }
        String[] dictionary = Objects.requireNonNull(dictionaries.get(column));
        return new Vector.Texts(type, getCodes(in, rows, dictionary.length), dictionary, nulls);
    }

    private static long[] getLongs(ByteBuffer in, int rows) {
        long[] values = new long[rows];
        if (in.get() == Long.BYTES) {
            take(in, rows * Long.BYTES).asLongBuffer().get(values);
            return values;
        }
        long base = in.getLong();
        ByteBuffer differences = take(in, rows * Integer.BYTES);
        for (int row = 0; row < rows; row++) {
            values[row] = base + differences.getInt(row * Integer.BYTES);
        }
        return values;
    }

    private static int[] getCodes(ByteBuffer in, int rows, int entries) {
        int[] codes = new int[rows];
        if (entries > Character.MAX_VALUE) {
            take(in, rows * Integer.BYTES).asIntBuffer().get(codes);
            return codes;
        }
        ByteBuffer narrow = take(in, rows * Character.BYTES);
        for (int row = 0; row < rows; row++) {
            codes[row] = narrow.getChar(row * Character.BYTES);
        }
        return codes;
    }

    private static String[] getTexts(ByteBuffer in, int count) {
        String[] texts = new String[count];
        for (int i = 0; i < count; i++) {
            int length = in.getInt();
            if (length >= 0) {
                texts[i] =
                        new String(in.array(), in.arrayOffset() + in.position(), length, StandardCharsets.ISO_8859_1);
                in.position(in.position() + length);
            } else {
                texts[i] = take(in, ~length * Character.BYTES).asCharBuffer().toString();
            }
        }
        return texts;
    }

    private static ByteBuffer take(ByteBuffer in, int bytes) {
        ByteBuffer taken = in.slice(in.position(), bytes).order(in.order());
        in.position(in.position() + bytes);
        return taken;
    }
}
