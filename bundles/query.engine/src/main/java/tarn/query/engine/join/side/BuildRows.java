package tarn.query.engine.join.side;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import tarn.api.data.Block;
import tarn.api.data.Vector;
import tarn.api.query.Expr;
import tarn.columns.hash.DictionaryMerger;
import tarn.columns.vector.BlockConcatenator;
import tarn.columns.vector.DictionaryUnifier;
import tarn.columns.vector.VectorOps;

/** The right rows that a join holds in memory, as one block from which it gathers its matches. */
public final class BuildRows {
    private static final int MAX_SHARED_DICTIONARY = 1_024;

    private final List<Expr.Ref> columns;
    private final Block block;

    public BuildRows(List<Expr.Ref> columns, List<Block> blocks) {
        this.columns = columns;
        BlockConcatenator joined = new BlockConcatenator();
        withSharedDictionaries(blocks).forEach(joined::add);
        block = blocks.isEmpty() ? JoinBlocks.ofNulls(columns, 0) : joined.build();
    }

    /** Merging large dictionaries by their entries is much quicker than encoding every row again. */
    private static List<Block> withSharedDictionaries(List<Block> blocks) {
        if (blocks.size() < 2) {
            return blocks;
        }
        List<Block> shared = blocks;
        for (int column = 0; column < blocks.get(0).vectors().size(); column++) {
            int position = column;
            List<Vector> parts =
                    blocks.stream().map(part -> part.vectors().get(position)).toList();
            if (parts.stream().allMatch(Vector.Texts.class::isInstance) && haveLargeUnlikeDictionaries(parts)) {
                shared = withSharedDictionary(shared, column);
            }
        }
        return shared;
    }

    private static boolean haveLargeUnlikeDictionaries(List<Vector> parts) {
        // Arrays are compared by identity.
        List<String[]> dictionaries = parts.stream()
                .map(part -> ((Vector.Texts) part).dictionary())
                .distinct()
                .toList();
        return dictionaries.size() > 1
                && dictionaries.stream().anyMatch(entries -> entries.length > MAX_SHARED_DICTIONARY);
    }

    private static List<Block> withSharedDictionary(List<Block> blocks, int column) {
        DictionaryMerger merger = new DictionaryMerger();
        List<int[]> codes = new ArrayList<>();
        for (Block part : blocks) {
            Vector.Texts texts = trimDictionary((Vector.Texts) part.vectors().get(column), part.rows());
            int[] translation = merger.add(texts.dictionary());
            codes.add(new int[part.rows()]);
            DictionaryUnifier.copyCodes(texts, 0, part.rows(), translation, codes.get(codes.size() - 1), 0);
        }
        String[] dictionary = merger.dictionary();
        List<Block> shared = new ArrayList<>();
        for (Block part : blocks) {
            List<Vector> vectors = new ArrayList<>(part.vectors());
            Vector old = vectors.get(column);
            vectors.set(column, new Vector.Texts(old.type(), codes.get(shared.size()), dictionary, old.nulls()));
            shared.add(new Block(part.rows(), part.names(), vectors));
        }
        return shared;
    }

    public Block block() {
        return block;
    }

    /** The same rows with fewer columns. */
    public BuildRows select(ColumnSubset subset) {
        return new BuildRows(subset.columns(), List.of(subset.of(block)));
    }

    public int count() {
        return block.rows();
    }

    /** The rows at the first {@code count} positions. A negative position gives a row of nulls. */
    public Block take(int[] rows, int count) {
        int anyMissing = 0;
        for (int i = 0; i < count; i++) {
            anyMissing |= rows[i];
        }
        if (block.rows() == 0) {
            return JoinBlocks.ofNulls(columns, count);
        }
        List<Vector> vectors = new ArrayList<>(block.vectors());
        if (anyMissing >= 0) {
            vectors.replaceAll(vector -> VectorOps.take(vector, rows, count));
        } else {
            int[] present = new int[count];
            Arrays.setAll(present, i -> Math.max(0, rows[i]));
            vectors.replaceAll(vector -> blankMissing(VectorOps.take(vector, present, count), rows, count));
        }
        vectors.replaceAll(vector -> vector instanceof Vector.Texts texts ? trimDictionary(texts, count) : vector);
        return new Block(count, block.names(), vectors);
    }

    /** Makes the rows with a negative position null, in a vector that nobody else has seen. */
    private static Vector blankMissing(Vector taken, int[] rows, int count) {
        boolean[] nulls = Objects.requireNonNullElseGet(taken.nulls(), () -> new boolean[count]);
        for (int i = 0; i < count; i++) {
            nulls[i] |= rows[i] < 0;
        }
        if (taken instanceof Vector.Longs longs) {
            long[] values = longs.values();
            for (int i = 0; i < count; i++) {
                values[i] &= ~(rows[i] >> 31);
            }
            return new Vector.Longs(taken.type(), values, nulls);
        }
        if (taken instanceof Vector.Doubles doubles) {
            double[] values = doubles.values();
            for (int i = 0; i < count; i++) {
                values[i] = rows[i] < 0 ? 0 : values[i];
            }
            return new Vector.Doubles(values, nulls, doubles.scale());
        }
        Vector.Texts texts = (Vector.Texts) taken;
        int[] codes = texts.codes();
        for (int i = 0; i < count; i++) {
            codes[i] &= ~(rows[i] >> 31);
        }
        return new Vector.Texts(taken.type(), codes, texts.dictionary(), nulls);
    }

    /** Later steps pay for a dictionary in every block, so one that is much larger than the block is not shared. */
    private static Vector.Texts trimDictionary(Vector.Texts texts, int rows) {
        return texts.dictionary().length > Math.max(MAX_SHARED_DICTIONARY, 2 * rows)
                ? VectorOps.dropUnusedTexts(texts, rows)
                : texts;
    }
}
