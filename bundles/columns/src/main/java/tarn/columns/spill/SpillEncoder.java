package tarn.columns.spill;

import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.Vector;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.ScalarValues;
import tarn.columns.vector.VectorOps;

/**
 * Encodes a sequence of blocks for {@link SpillDecoder}, for speed rather than size. Names and dictionaries that repeat
 * from one block to the next are written once.
 */
@SuppressWarnings("ReferenceEquality") // Blocks that share a dictionary share the array.
final class SpillEncoder {
    /** In place of a count of texts: the same as in the block before. */
    static final int REPEATED = -1;

    /** A dictionary up to this size is written whole when it comes again, in the hope that more blocks share it. */
    private static final long MAX_SHARED_DICTIONARY_BYTES = 384 << 10;

    private final Map<Integer, LastDictionary> dictionaries = new HashMap<>();
    private List<String> names = List.of();

    /** Weak, because a query may have hundreds of encoders. */
    private record LastDictionary(WeakReference<String[]> entries, boolean written) {}

    /** Returns the bytes from 0 to the buffer's position. They begin with the length of the rest. */
    ByteBuffer encode(Block block) {
        int rows = block.rows();
        String[] newNames = block.names().equals(names) ? null : block.names().toArray(String[]::new);
        names = block.names();
        long size = 16 + maxBytes(newNames);
        Vector[] vectors = block.vectors().toArray(Vector[]::new);
        String[] @Nullable [] newEntries = new String[vectors.length][];
        for (int i = 0; i < vectors.length; i++) {
            if (vectors[i] instanceof Vector.Texts texts && !repeats(i, texts.dictionary())) {
                Vector.Texts written = chooseDictionary(i, texts, rows);
                vectors[i] = written;
                newEntries[i] = written.dictionary();
            }
            size += 16 + 9L * rows + maxBytes(newEntries[i]);
        }
        ByteBuffer out = ByteBuffer.allocate(Math.toIntExact(size)).order(ByteOrder.LITTLE_ENDIAN);
        out.putInt(0).putInt(rows).putInt(vectors.length);
        putTexts(out, newNames);
        for (int i = 0; i < vectors.length; i++) {
            putVector(out, vectors[i], rows, newEntries[i]);
        }
        return out.putInt(0, out.position() - Integer.BYTES);
    }

    private boolean repeats(int column, String[] entries) {
        LastDictionary last = dictionaries.get(column);
        return last != null && last.written && last.entries.get() == entries;
    }

    private Vector.Texts chooseDictionary(int column, Vector.Texts texts, int rows) {
        String[] entries = texts.dictionary();
        LastDictionary last = dictionaries.get(column);
        boolean whole = (entries.length <= rows / 2 || (last != null && last.entries.get() == entries))
                && entries.length <= BlockOps.MAX_ROWS
                && ScalarValues.heapBytes(entries) <= MAX_SHARED_DICTIONARY_BYTES;
        dictionaries.put(column, new LastDictionary(new WeakReference<>(entries), whole));
        return whole ? texts : VectorOps.dropUnusedTexts(texts, rows);
    }

    private static void putVector(ByteBuffer out, Vector vector, int rows, String @Nullable [] newEntries) {
        boolean[] nulls = vector.nulls();
        out.put((byte) vector.type().ordinal()).put((byte) (nulls == null ? 0 : 1));
        for (int row = 0; nulls != null && row < rows; row++) {
            out.put((byte) (nulls[row] ? 1 : 0));
        }
        if (vector instanceof Vector.Longs longs) {
            putLongs(out, longs.values(), rows);
        } else if (vector instanceof Vector.Doubles doubles) {
            out.put((byte) doubles.scale()).asDoubleBuffer().put(doubles.values(), 0, rows);
            out.position(out.position() + rows * Double.BYTES);
        } else {
            Vector.Texts texts = (Vector.Texts) vector;
            putTexts(out, newEntries);
            putCodes(out, texts.codes(), rows, texts.dictionary().length);
        }
    }

    /** Values that lie near the first are written as 32-bit differences from it. */
    private static void putLongs(ByteBuffer out, long[] values, int rows) {
        long base = rows == 0 ? 0 : values[0];
        int near = 0;
        while (near < rows && values[near] - base == (int) (values[near] - base)) {
            near++;
        }
        out.put((byte) (near == rows ? Integer.BYTES : Long.BYTES));
        if (near < rows) {
            out.asLongBuffer().put(values, 0, rows);
            out.position(out.position() + rows * Long.BYTES);
            return;
        }
        int start = out.putLong(base).position();
        for (int row = 0; row < rows; row++) {
            out.putInt(start + row * Integer.BYTES, (int) (values[row] - base));
        }
        out.position(start + rows * Integer.BYTES);
    }

    private static void putCodes(ByteBuffer out, int[] codes, int rows, int entries) {
        int start = out.position();
        if (entries > Character.MAX_VALUE) {
            out.asIntBuffer().put(codes, 0, rows);
            out.position(start + rows * Integer.BYTES);
            return;
        }
        for (int row = 0; row < rows; row++) {
            out.putChar(start + row * Character.BYTES, (char) codes[row]);
        }
        out.position(start + rows * Character.BYTES);
    }

    /** A text is its length and a byte for each character, or the complement of its length and two for each. */
    private static void putTexts(ByteBuffer out, String @Nullable [] texts) {
        out.putInt(texts == null ? REPEATED : texts.length);
        for (int i = 0; texts != null && i < texts.length; i++) {
            String text = texts[i];
            int allBits = 0;
            for (int at = 0; at < text.length(); at++) {
                allBits |= text.charAt(at);
            }
            if (allBits <= 0xFF) {
                out.putInt(text.length()).put(text.getBytes(StandardCharsets.ISO_8859_1));
            } else {
                out.putInt(~text.length()).asCharBuffer().put(text);
                out.position(out.position() + text.length() * Character.BYTES);
            }
        }
    }

    private static long maxBytes(String @Nullable [] texts) {
        long bytes = 0;
        for (int i = 0; texts != null && i < texts.length; i++) {
            bytes += Integer.BYTES + 2L * texts[i].length();
        }
        return bytes;
    }
}
