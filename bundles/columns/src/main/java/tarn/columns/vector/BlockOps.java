package tarn.columns.vector;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.Column;
import tarn.api.data.Schema;
import tarn.api.data.Vector;

/** Static operations that create, concatenate and slice blocks. */
public final class BlockOps {
    /** The most rows in a block that this library builds. A few columns of this length fit in a core's cache. */
    public static final int MAX_ROWS = 8_192;

    private static final int CELLS_PER_SLICE = 48 << 10;

    private BlockOps() {}

    /** The most rows for a block with this many columns, so that a wide block stays near 2 MiB. */
    public static int maxRowsFor(int columns) {
        return Math.max(64, Math.min(MAX_ROWS, (1 << 18) / Math.max(1, columns)));
    }

    /** A block that is read by position. Its columns are named 0, 1 and so on. */
    public static Block of(int rows, List<Vector> vectors) {
        String[] names = new String[vectors.size()];
        Arrays.setAll(names, Integer::toString);
        return new Block(rows, Arrays.asList(names), vectors);
    }

    /** Concatenates blocks by column name. A column takes its widest type, and is null where a block lacks it. */
    public static Block concat(List<Block> blocks) {
        if (blocks.size() == 1) {
            return blocks.get(0);
        }
        return concat(blocks, blocks.stream().map(Block::schema).distinct().reduce(Schema.EMPTY, Schema::merge));
    }

    /** Concatenates blocks into one that has exactly a schema's columns. */
    public static Block concat(List<Block> blocks, Schema schema) {
        int rows = blocks.stream().mapToInt(Block::rows).sum();
        List<String> names = new ArrayList<>();
        List<Vector> vectors = new ArrayList<>();
        for (Column column : schema.columns()) {
            VectorBuilder joined = new VectorBuilder(column.type(), rows);
            for (Block block : blocks) {
                Vector vector = findVector(block, column.name(), names.size());
                if (vector == null) {
                    joined.addNulls(block.rows());
                } else {
                    joined.addAll(vector, 0, block.rows());
                }
            }
            names.add(column.name());
            vectors.add(joined.build());
        }
        return new Block(rows, names, vectors);
    }

    /** A block with exactly a schema's columns, converted or filled with nulls as needed. */
    public static Block conform(Block block, Schema schema) {
        List<String> names = new ArrayList<>();
        List<Vector> vectors = new ArrayList<>();
        for (Column column : schema.columns()) {
            Vector vector = findVector(block, column.name(), names.size());
            names.add(column.name());
            vectors.add(
                    vector == null
                            ? Vector.ofNulls(column.type(), block.rows())
                            : VectorOps.widen(vector, block.rows(), column.type()));
        }
        return new Block(block.rows(), names, vectors);
    }

    public static Block slice(Block block, int from, int to) {
        if (from == 0) {
            return to == block.rows() ? block : new Block(to, block.names(), block.vectors());
        }
        return copyRange(block, from, to);
    }

    /** As {@link #slice}, but the result never retains the other rows. */
    public static Block copyRange(Block block, int from, int to) {
        return mapVectors(block, to - from, vector -> VectorOps.copyRange(vector, from, to));
    }

    /** Pushes a block in slices that are small enough to be copied freely, and returns whether the sink wants more. */
    public static boolean pushInSlices(Block block, BlockSink sink) {
        int step = Math.max(64, CELLS_PER_SLICE / Math.max(1, block.vectors().size()));
        if (block.rows() <= step) {
            return TextSlices.push(block, sink);
        }
        for (int from = 0; from < block.rows(); from += step) {
            if (!TextSlices.push(copyRange(block, from, Math.min(block.rows(), from + step)), sink)) {
                return false;
            }
        }
        return true;
    }

    /** The rows at the first {@code count} positions, in that order. */
    public static Block take(Block block, int[] positions, int count) {
        return mapVectors(block, count, vector -> VectorOps.take(vector, positions, count));
    }

    /** The rows at some rising positions. It is the block itself if they are all of its rows. */
    public static Block take(Block block, int[] positions) {
        return positions.length == block.rows() ? block : take(block, positions, positions.length);
    }

    /** The same rows, without the dictionaries that have more entries than it has rows. */
    public static Block dropUnusedTexts(Block block) {
        return mapVectors(
                block,
                block.rows(),
                vector -> vector instanceof Vector.Texts texts && texts.dictionary().length > block.rows()
                        ? VectorOps.dropUnusedTexts(texts, block.rows())
                        : vector);
    }

    /** A high estimate of the heap that a block retains. */
    public static long heapBytes(Block block) {
        long bytes = 64;
        for (Vector vector : block.vectors()) {
            bytes += VectorOps.heapBytes(vector);
        }
        return bytes;
    }

    /** The heap that a block retains beside an earlier one with the same columns, whose dictionaries it may share. */
    @SuppressWarnings("ReferenceEquality")
    public static long heapBytes(Block block, @Nullable Block earlier) {
        long bytes = 64;
        for (int i = 0; i < block.vectors().size(); i++) {
            Vector vector = block.vectors().get(i);
            bytes += earlier != null
                            && i < earlier.vectors().size()
                            && vector instanceof Vector.Texts texts
                            && earlier.vectors().get(i) instanceof Vector.Texts other
                            && texts.dictionary() == other.dictionary()
                    ? 64 + 5L * texts.codes().length
                    : VectorOps.heapBytes(vector);
        }
        return bytes;
    }

    private static Block mapVectors(Block block, int rows, UnaryOperator<Vector> change) {
        List<Vector> vectors = new ArrayList<>(block.vectors());
        vectors.replaceAll(change);
        return new Block(rows, block.names(), vectors);
    }

    /** Tries the likely index first. Blocks nearly always share a column order, and a wide table is slow to search. */
    private static @Nullable Vector findVector(Block block, String name, int likelyIndex) {
        return likelyIndex < block.names().size()
                        && block.names().get(likelyIndex).equals(name)
                ? block.vectors().get(likelyIndex)
                : block.find(name);
    }
}
