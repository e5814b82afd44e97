package tarn.store.columnar.chunk;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.query.Expr;
import tarn.columns.codec.BlockCodec;
import tarn.columns.compute.Bands;
import tarn.columns.compute.Blocks;
import tarn.columns.compute.ColumnIndex;
import tarn.columns.compute.Evaluator;
import tarn.columns.compute.Ordinals;

/** A chunk's columns and summaries, each read when it is asked for. For one thread. */
public final class ChunkReader {
    /** The scan number of work that reads a chunk for the last time, and so adds nothing to the cache. */
    public static final long LAST_READING = 0;

    /** Marks the index of a facet's tag, which go by the number that its summary would have. */
    private static final int TAG_INDEX = 1 << 30;

    /** More keys than this are met fastest where they were decoded, in order and side by side in memory. */
    private static final int MOST_SHARED_KEYS = 16_384;

    private static final int FEW = 4;
    private static final int VERY_FEW = 48;

    private final Chunk chunk;
    private final PartCache cache;
    private final CachedParts parts;
    private final ColumnForms forms;

    public ChunkReader(Chunk chunk, PartSource source, PartCache cache, long scan) {
        this.chunk = chunk;
        this.cache = cache;
        this.parts = new CachedParts(chunk, source, cache, scan);
        this.forms = new ColumnForms(chunk, cache, parts);
    }

    public Chunk chunk() {
        return chunk;
    }

    public Block allColumns() {
        if (chunk.outline().packed()) {
            return packed();
        }
        List<Vector> vectors = new ArrayList<>();
        parts.directory().columns().values().forEach(column -> vectors.add(forms.values(column)));
        return new Block(chunk.rows(), List.copyOf(parts.directory().columns().keySet()), vectors);
    }

    /** A block with at least these columns as they are stored, less any that are null throughout. */
    public Block columns(Collection<Expr.Ref> wanted) {
        return chunk.outline().packed() && !wanted.isEmpty()
                ? packed()
                : block(wanted, chunk.rows(), (name, column) -> forms.values(column));
    }

    /** As {@link #columns}, but a tag of very many values may come with the dictionary of all chunks. */
    public Block columnsToGroup(Collection<Expr.Ref> wanted) {
        return chunk.outline().packed()
                ? columns(wanted)
                : block(wanted, chunk.rows(), (name, column) -> {
                    Vector coded = column.type() == ColumnType.TEXT ? forms.coded(name, column) : null;
                    return coded != null ? coded : forms.values(column);
                });
    }

    /** Whether so many rows cost less to {@link #take} than to pick from whole {@link #columns}. */
    public boolean cheaperToTake(Collection<Expr.Ref> wanted, int rows) {
        if (chunk.outline().packed() || rows > chunk.rows() / FEW) {
            return false;
        }
        if (rows <= chunk.rows() / VERY_FEW || cache.outgrowsTheProcessor()) {
            return true;
        }
        long bytes = 0;
        for (Expr.Ref ref : wanted) {
            Directory.Entry column = parts.directory().columns().get(ref.name());
            if (column != null && !forms.hasValues(column)) {
                bytes += (long) Long.BYTES * chunk.rows();
                if (!forms.worthExpanding(column, bytes)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** As {@link #columns}, but only the first {@code count} of some rows, which ascend. */
    public Block take(Collection<Expr.Ref> wanted, int[] rows, int count) {
        if (!cheaperToTake(wanted, count)) {
            return Blocks.take(columns(wanted), rows, count);
        }
        return block(wanted, count, (name, column) -> forms.take(column, rows, count));
    }

    /** A column of a chunk that is not packed, for filtering. */
    public Ordinals ordinals(Expr.Ref ref) {
        Directory.Entry column = parts.directory().columns().get(ref.name());
        if (column == null || column.type() != ref.type()) {
            return ColumnIndex.of(Evaluator.evaluate(ref, columns(List.of(ref))), chunk.rows());
        }
        return forms.ordinals(column);
    }

    /** The bands of the chunk's time column or row ids, if they are nearly in order and asked for again. */
    public @Nullable Bands bands(Expr.Ref ref) {
        return !chunk.outline().packed() && chunk.outlined(ref).least() != null && ordinals(ref) instanceof Bands bands
                ? bands
                : null;
    }

    /** One of a facet's tags in each of its {@link #groups}, for filtering. */
    public Ordinals ordinals(Facet facet, Expr.Ref tag) {
        Block groups = groups(facet);
        Supplier<ColumnIndex> indexing = () -> ColumnIndex.of(Evaluator.evaluate(tag, groups), groups.rows());
        Directory.Entry column = parts.directory().columns().get(tag.name());
        return column == null || column.type() != tag.type()
                ? indexing.get()
                : parts.cached(
                        TAG_INDEX | Directory.summaryPart(facet, column.slot()),
                        ColumnIndex.class,
                        indexing,
                        ColumnIndex::bytes);
    }

    /** What the outline or the summary says of a column, when it is read as this type. */
    public Range range(Expr.Ref ref) {
        Range outlined = chunk.outlined(ref);
        if (!outlined.equals(Range.UNKNOWN) || chunk.outline().packed()) {
            return outlined;
        }
        if (lacks(ref)) {
            return Range.ALL_NULL;
        }
        Summary summary = summary(Facet.WHOLE, ref);
        return summary == null ? Range.UNKNOWN : summary.range();
    }

    /** Whether a column is known to be null throughout. */
    public boolean lacks(Expr.Ref ref) {
        return !chunk.outline().packed() && !parts.directory().columns().containsKey(ref.name());
    }

    public List<Facet> facets() {
        return chunk.outline().packed() ? List.of() : parts.directory().facets();
    }

    /**
     * The groups of one of the {@link #facets}: its tags by name, or the start of each slice, and last the count of rows.
     * A group takes further rows, which count none, where a sum needs them.
     */
    public Block groups(Facet facet) {
        return parts.part(
                Directory.groupsPart(facet),
                Block.class,
                bytes -> named(facet, BlockCodec.decode(bytes)),
                Blocks::bytes);
    }

    /** A column's summary in one of the {@link #facets}; null if there is none, or it is of a narrower type. */
    public @Nullable Summary summary(Facet facet, Expr.Ref ref) {
        Directory.Entry column = parts.directory().columns().get(ref.name());
        if (column == null || column.type() != ref.type() || !column.summarisedBy(facet)) {
            return null;
        }
        return parts.part(
                Directory.summaryPart(facet, column.slot()),
                Summary.class,
                bytes -> new Summary(
                        BlockCodec.decode(bytes), chunk.outline().size().rows()),
                Summary::bytes);
    }

    private Block block(Collection<Expr.Ref> wanted, int rows, BiFunction<String, Directory.Entry, Vector> reading) {
        List<String> names = new ArrayList<>();
        List<Vector> vectors = new ArrayList<>();
        for (Expr.Ref ref : wanted) {
            Directory.Entry column = parts.directory().columns().get(ref.name());
            if (column != null) {
                names.add(ref.name());
                vectors.add(reading.apply(ref.name(), column));
            }
        }
        return new Block(rows, names, vectors);
    }

    private Block named(Facet facet, Block groups) {
        for (Vector keys : groups.vectors()) {
            if (parts.keeps() && keys instanceof Vector.Texts texts && texts.dictionary().length <= MOST_SHARED_KEYS) {
                cache.texts().share(texts.dictionary());
            }
        }
        List<String> names = new ArrayList<>(facet.tags());
        while (names.size() < groups.vectors().size()) {
            // No column has an empty name.
            names.add("");
        }
        return new Block(groups.rows(), names, groups.vectors());
    }

    private Block packed() {
        return parts.part(
                Directory.PART,
                Block.class,
                BlockCodec::decode,
                block -> Blocks.bytes(block) + 64L * block.names().size());
    }
}
