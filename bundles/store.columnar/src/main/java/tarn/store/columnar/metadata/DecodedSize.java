package tarn.store.columnar.metadata;

import tarn.api.data.Block;
import tarn.api.data.Vector;

/**
 * The decoded size of some rows, which determines how many fit in a chunk.
 *
 * @param textBytes the heap taken by their distinct texts
 */
public record DecodedSize(long rows, long textBytes) {
    public static final DecodedSize ZERO = new DecodedSize(0, 0);

    /**
     * An array of this many longs stays under half a megabyte, so the garbage collector does not treat it as a huge
     * object.
     */
    private static final double MAX_ROWS = 65_000;

    private static final double MAX_CELLS = 1 << 20;
    private static final double MAX_TEXT_BYTES = 4 << 20;
    private static final int STRING_OVERHEAD = 48;

    public static DecodedSize of(Block block) {
        long bytes = 0;
        for (Vector vector : block.vectors()) {
            if (vector instanceof Vector.Texts texts) {
                bytes += textBytes(texts, block.rows());
            }
        }
        return new DecodedSize(block.rows(), bytes);
    }

    public DecodedSize plus(DecodedSize other) {
        return new DecodedSize(rows + other.rows, textBytes + other.textBytes);
    }

    /** How many full chunks these rows would make in a table of this many columns. */
    public double inChunks(int columns) {
        return Math.max(Math.max(rows / MAX_ROWS, rows * columns / MAX_CELLS), textBytes / MAX_TEXT_BYTES);
    }

    /** Whether a chunk of this size must contain a row that alone exceeds the limit on text. */
    public boolean hasOversizeText() {
        return textBytes > 2 * MAX_TEXT_BYTES;
    }

    /** How many rows like these fill one chunk. */
    public int rowsPerChunk(int columns) {
        return (int) Math.max(1, Math.round(rows / inChunks(columns)));
    }

    private static long textBytes(Vector.Texts texts, int rows) {
        String[] dictionary = texts.dictionary();
        long bytes = 0;
        if (dictionary.length <= rows) {
            for (String entry : dictionary) {
                bytes += STRING_OVERHEAD + (long) entry.length();
            }
            return bytes;
        }
        for (int row = 0; row < rows; row++) {
            bytes += texts.isNull(row) ? 0 : STRING_OVERHEAD + (long) dictionary[texts.codes()[row]].length();
        }
        return bytes;
    }
}
