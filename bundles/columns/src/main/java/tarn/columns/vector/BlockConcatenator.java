package tarn.columns.vector;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;

/**
 * Joins ranges of blocks that have the same columns, by position. Unlike {@link BlockOps#concat}, it keeps a dictionary
 * that the blocks share, and the blocks that it builds share one where they can. Reusable. Not thread-safe.
 */
@SuppressWarnings("ReferenceEquality") // Blocks that share a dictionary share the array.
public final class BlockConcatenator {
    private final List<BlockRange> ranges = new ArrayList<>();
    private final Map<Integer, DictionaryUnifier> unifiers = new HashMap<>();
    private int rows;

    private record BlockRange(Block block, int from, int to) {}

    public void add(Block block) {
        add(block, 0, block.rows());
    }

    public void add(Block block, int from, int to) {
        ranges.add(new BlockRange(block, from, to));
        rows += to - from;
    }

    /** The rows added since the last {@link #build}. */
    public int rows() {
        return rows;
    }

    /** The heap that adding a block would retain. A dictionary that it shares with the last block is not counted. */
    public long extraBytes(Block block) {
        return BlockOps.heapBytes(block, ranges.isEmpty() ? null : ranges.get(ranges.size() - 1).block);
    }

    /** Returns the rows added, of which there must be some, and forgets them. */
    public Block build() {
        BlockRange first = ranges.get(0);
        Block joined;
        if (ranges.size() == 1) {
            joined = BlockOps.slice(first.block, first.from, first.to);
        } else {
            Vector[] vectors = new Vector[first.block.vectors().size()];
            Arrays.setAll(vectors, this::join);
            joined = new Block(rows, first.block.names(), List.of(vectors));
        }
        clear();
        return joined;
    }

    public void clear() {
        ranges.clear();
        rows = 0;
    }

    private Vector join(int column) {
        Vector[] parts = new Vector[ranges.size()];
        Arrays.setAll(parts, i -> ranges.get(i).block.vectors().get(column));
        ColumnType type = parts[0].type();
        if (!Arrays.stream(parts).allMatch(part -> part.type() == type)) {
            return rebuild(parts, Arrays.stream(parts).map(Vector::type).reduce(type, ColumnType::widen));
        }
        if (parts[0] instanceof Vector.Doubles first) {
            boolean oneScale = Arrays.stream(parts).allMatch(part -> ((Vector.Doubles) part).scale() == first.scale());
            return new Vector.Doubles(
                    copy(parts, VectorOps::doubles, new double[rows]),
                    joinNulls(parts),
                    oneScale ? first.scale() : Vector.Doubles.NO_SCALE);
        }
        return type.text()
                ? joinTexts(parts, column)
                : new Vector.Longs(type, copy(parts, VectorOps::longs, new long[rows]), joinNulls(parts));
    }

    private Vector joinTexts(Vector[] parts, int column) {
        ColumnType type = parts[0].type();
        String[] dictionary = ((Vector.Texts) parts[0]).dictionary();
        if (Arrays.stream(parts).allMatch(part -> ((Vector.Texts) part).dictionary() == dictionary)) {
            int[] codes = copy(parts, part -> ((Vector.Texts) part).codes(), new int[rows]);
            return new Vector.Texts(type, codes, dictionary, joinNulls(parts));
        }
        DictionaryUnifier unifier = unifiers.computeIfAbsent(column, unused -> new DictionaryUnifier());
        int[] codes = new int[rows];
        int at = 0;
        for (int i = 0; i < parts.length; i++) {
            Vector.Texts part = (Vector.Texts) parts[i];
            int[] translation = unifier.translate(part.dictionary());
            if (translation == null) {
                return rebuild(parts, type);
            }
            BlockRange range = ranges.get(i);
            DictionaryUnifier.copyCodes(part, range.from, range.to, translation, codes, at);
            at += range.to - range.from;
        }
        return new Vector.Texts(type, codes, unifier.dictionary(), joinNulls(parts));
    }

    private Vector rebuild(Vector[] parts, ColumnType type) {
        VectorBuilder joined = new VectorBuilder(type, rows);
        for (int i = 0; i < parts.length; i++) {
            joined.addAll(parts[i], ranges.get(i).from, ranges.get(i).to);
        }
        return joined.build();
    }

    private boolean @Nullable [] joinNulls(Vector[] parts) {
        if (Arrays.stream(parts).allMatch(part -> part.nulls() == null)) {
            return null;
        }
        boolean[] nulls = copy(parts, Vector::nulls, new boolean[rows]);
        return VectorOps.anyTrue(nulls, 0, rows) ? nulls : null;
    }

    private <A> A copy(Vector[] parts, Function<Vector, @Nullable A> array, A target) {
        int at = 0;
        for (int i = 0; i < parts.length; i++) {
            BlockRange range = ranges.get(i);
            A source = array.apply(parts[i]);
            if (source != null) {
                System.arraycopy(source, range.from, target, at, range.to - range.from);
            }
            at += range.to - range.from;
        }
        return target;
    }
}
