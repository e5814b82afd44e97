package tarn.store.columnar.chunk;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.query.Expr;
import tarn.columns.codec.BlockCodec;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.columns.filter.ColumnIndex;
import tarn.columns.filter.MinMaxIndex;
import tarn.columns.filter.OrdinalColumn;
import tarn.columns.vector.BlockOps;
import tarn.store.columnar.metadata.ChunkDirectory;
import tarn.store.columnar.metadata.ChunkDirectory.DirectoryColumn;
import tarn.store.columnar.metadata.ColumnRange;
import tarn.store.columnar.metadata.ColumnSummary;
import tarn.store.columnar.metadata.GroupingSet;

/** Reads a chunk's columns and summaries on demand. It is not thread-safe. */
public final class ChunkReader {
    /** The scan id for work whose reads will not be repeated, such as compaction. It adds nothing to the cache. */
    public static final long NO_CACHING = 0;

    /** The cache key of a tag's index is this bit plus the number that the tag's summary part would have. */
    private static final int TAG_INDEX = 1 << 30;

    /**
     * Larger dictionaries are not interned. Their strings are faster to read where they were decoded, contiguous in
     * memory.
     */
    private static final int MAX_INTERNED_KEYS = 16_384;

    /** Above this fraction of a chunk's rows, decoding whole columns is always cheaper than decoding single rows. */
    private static final int TAKE_MAX_DIVISOR = 4;
    /** Up to this fraction, decoding single rows is always cheaper. */
    private static final int TAKE_ALWAYS_DIVISOR = 48;

    private final Chunk chunk;
    private final PartCache cache;
    private final CachedPartReader parts;
    private final CachedColumnReader columnReader;

    public ChunkReader(Chunk chunk, PartSource source, PartCache cache, long scanId) {
        this.chunk = chunk;
        this.cache = cache;
        this.parts = new CachedPartReader(chunk, source, cache, scanId);
        this.columnReader = new CachedColumnReader(chunk, cache, parts);
    }

    /** References that read each column as its declared type. */
    public static List<Expr.Ref> refs(List<Column> columns) {
        return columns.stream()
                .map(column -> new Expr.Ref(column.name(), column.type()))
                .toList();
    }

    public Chunk chunk() {
        return chunk;
    }

    /** The columns that are not entirely null. */
    public Collection<String> columnNames() {
        return chunk.stats().packed()
                ? packedRows().names()
                : parts.directory().columns().keySet();
    }

    public Block allColumns() {
        if (chunk.stats().packed()) {
            return packedRows();
        }
        List<Vector> vectors = new ArrayList<>();
        parts.directory().columns().values().forEach(column -> vectors.add(columnReader.values(column)));
        return new Block(chunk.rows(), List.copyOf(parts.directory().columns().keySet()), vectors);
    }

    /** A block with at least the wanted columns, in their stored types. Columns that are entirely null are omitted. */
    public Block columns(Collection<Expr.Ref> wanted) {
        return chunk.stats().packed() && !wanted.isEmpty()
                ? packedRows()
                : readColumns(wanted, chunk.rows(), (name, column) -> columnReader.values(column));
    }

    /** Like {@link #columns}, but a high-cardinality tag may be coded by its {@link GlobalDictionary}. */
    public Block columnsToGroup(Collection<Expr.Ref> wanted) {
        return chunk.stats().packed()
                ? columns(wanted)
                : readColumns(wanted, chunk.rows(), (name, column) -> {
                    Vector coded =
                            column.type() == ColumnType.TEXT ? columnReader.withGlobalDictionary(name, column) : null;
                    return coded != null ? coded : columnReader.values(column);
                });
    }

    /** Whether decoding only this many rows is cheaper than decoding the whole columns and selecting from them. */
    public boolean isCheaperToTake(Collection<Expr.Ref> wanted, int rows) {
        if (chunk.stats().packed() || rows > chunk.rows() / TAKE_MAX_DIVISOR) {
            return false;
        }
        if (rows <= chunk.rows() / TAKE_ALWAYS_DIVISOR || cache.isMemoryBound()) {
            return true;
        }
        long bytes = 0;
        for (Expr.Ref ref : wanted) {
            DirectoryColumn column = parts.directory().columns().get(ref.name());
            if (column != null && !columnReader.isDecoded(column)) {
                bytes += (long) Long.BYTES * chunk.rows();
                if (!columnReader.isWorthDecoding(column, bytes)) {
                    return true;
                }
            }
        }
        return false;
    }

    /**
     * Like {@link #columns}, but reads only the first {@code count} of the given rows, which must be in ascending
     * order.
     */
    public Block take(Collection<Expr.Ref> wanted, int[] rows, int count) {
        if (!isCheaperToTake(wanted, count)) {
            return BlockOps.take(columns(wanted), rows, count);
        }
        return readColumns(wanted, count, (name, column) -> columnReader.take(column, rows, count));
    }

    /** A column in the form used for filtering. The chunk must not be packed. */
    public OrdinalColumn ordinals(Expr.Ref ref) {
        DirectoryColumn column = parts.directory().columns().get(ref.name());
        if (column == null || column.type() != ref.type()) {
            return ColumnIndex.of(ExpressionEvaluator.evaluate(ref, columns(List.of(ref))), chunk.rows());
        }
        return columnReader.ordinals(column);
    }

    /**
     * The min-max index of the time column or the row ids. Null unless the column is nearly sorted and is being reused.
     */
    public @Nullable MinMaxIndex minMaxIndex(Expr.Ref ref) {
        return !chunk.stats().packed()
                        && chunk.knownRange(ref).min() != null
                        && ordinals(ref) instanceof MinMaxIndex minMaxIndex
                ? minMaxIndex
                : null;
    }

    /** A tag's value in each of the {@link #groups} of a grouping set, in the form used for filtering. */
    public OrdinalColumn ordinals(GroupingSet groupingSet, Expr.Ref tag) {
        Block groups = groups(groupingSet);
        Supplier<ColumnIndex> indexing = () -> ColumnIndex.of(ExpressionEvaluator.evaluate(tag, groups), groups.rows());
        DirectoryColumn column = parts.directory().columns().get(tag.name());
        return column == null || column.type() != tag.type()
                ? indexing.get()
                : parts.getOrCompute(
                        TAG_INDEX | ChunkDirectory.summaryPart(groupingSet, column.slot()),
                        ColumnIndex.class,
                        indexing,
                        ColumnIndex::heapBytes);
    }

    /** The range of a column read as the given type, from the statistics or else from the summary. */
    public ColumnRange range(Expr.Ref ref) {
        ColumnRange known = chunk.knownRange(ref);
        if (!known.equals(ColumnRange.UNKNOWN) || chunk.stats().packed()) {
            return known;
        }
        if (isAllNull(ref)) {
            return ColumnRange.ALL_NULL;
        }
        ColumnSummary summary = summary(GroupingSet.ALL_ROWS, ref);
        return summary == null ? ColumnRange.UNKNOWN : summary.range();
    }

    /** Whether a column is known to be entirely null. */
    public boolean isAllNull(Expr.Ref ref) {
        return !chunk.stats().packed() && !parts.directory().columns().containsKey(ref.name());
    }

    public List<GroupingSet> groupingSets() {
        return chunk.stats().packed() ? List.of() : parts.directory().groupingSets();
    }

    /**
     * The groups of a grouping set. The block has the tags or the start of each time slice, and then the row count. A
     * group has extra rows if a sum needs them, and those add nothing to the count.
     */
    public Block groups(GroupingSet groupingSet) {
        return parts.decodePart(
                ChunkDirectory.groupsPart(groupingSet),
                Block.class,
                bytes -> withKeyNames(groupingSet, BlockCodec.decode(bytes)),
                BlockOps::heapBytes);
    }

    /**
     * A column's summary in a grouping set. Null if there is none, or if the column was stored with a narrower type.
     */
    public @Nullable ColumnSummary summary(GroupingSet groupingSet, Expr.Ref ref) {
        DirectoryColumn column = parts.directory().columns().get(ref.name());
        if (column == null || column.type() != ref.type() || !column.isSummarisedBy(groupingSet)) {
            return null;
        }
        return parts.decodePart(
                ChunkDirectory.summaryPart(groupingSet, column.slot()),
                ColumnSummary.class,
                bytes -> new ColumnSummary(
                        BlockCodec.decode(bytes), chunk.stats().size().rows()),
                ColumnSummary::bytes);
    }

    private Block readColumns(
            Collection<Expr.Ref> wanted, int rows, BiFunction<String, DirectoryColumn, Vector> reader) {
        List<String> names = new ArrayList<>();
        List<Vector> vectors = new ArrayList<>();
        for (Expr.Ref ref : wanted) {
            DirectoryColumn column = parts.directory().columns().get(ref.name());
            if (column != null) {
                names.add(ref.name());
                vectors.add(reader.apply(ref.name(), column));
            }
        }
        return new Block(rows, names, vectors);
    }

    private Block withKeyNames(GroupingSet groupingSet, Block groups) {
        for (Vector keys : groups.vectors()) {
            if (parts.isCaching()
                    && keys instanceof Vector.Texts texts
                    && texts.dictionary().length <= MAX_INTERNED_KEYS) {
                cache.interner().internAll(texts.dictionary());
            }
        }
        List<String> names = new ArrayList<>(groupingSet.tags());
        while (names.size() < groups.vectors().size()) {
            // An empty name cannot clash with a column.
            names.add("");
        }
        return new Block(groups.rows(), names, groups.vectors());
    }

    private Block packedRows() {
        return parts.decodePart(
                ChunkDirectory.PART,
                Block.class,
                BlockCodec::decode,
                block -> BlockOps.heapBytes(block) + 64L * block.names().size());
    }
}
