package tarn.store.columnar.chunk;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.query.Expr;
import tarn.columns.codec.BlockCodec;
import tarn.columns.codec.ByteReader;
import tarn.columns.codec.StoredVector;
import tarn.columns.codec.TextCodec;
import tarn.columns.compute.Bands;
import tarn.columns.compute.Blocks;
import tarn.columns.compute.ColumnIndex;
import tarn.columns.compute.Evaluator;
import tarn.columns.compute.Ordinals;
import tarn.columns.compute.Values;
import tarn.columns.compute.Vectors;
import tarn.jdbc.DatabaseFile;
import tarn.store.columnar.file.Parts;

/** Reads the parts of one chunk as they are asked for, through the cache. For one thread. */
public final class ChunkReader {
    /** The scan number of work that reads a chunk for the last time, and so adds nothing to the cache. */
    public static final long LAST_READING = 0;

    /** In the cache a column's vector goes by its slot. Its other forms go by these numbers, less the slot. */
    private static final int INDEX = 0;

    private static final int STORED = INDEX - Directory.LAST_SLOT;
    private static final int DICTIONARY = STORED - Directory.LAST_SLOT;
    private static final int CODED = DICTIONARY - Directory.LAST_SLOT;

    /** Marks the index of a facet's tag, which go by the number that its summary would have. */
    private static final int TAG_INDEX = 1 << 30;

    /** About how much larger a text column is as an index, which holds its dictionary unpacked. */
    private static final int TEXT_GROWTH = 4;

    /** More keys than this are met fastest where they were decoded, in order and side by side in memory. */
    private static final int MOST_SHARED_KEYS = 16_384;

    private static final int FEW = 4;
    private static final int VERY_FEW = 48;

    private final Chunk chunk;
    private final DatabaseFile file;
    private final PartCache cache;
    private final long scan;

    /** What this reader has decoded, which the cache may have had no room for. */
    private final Map<Integer, Object> decoded = new HashMap<>();

    private final Map<Integer, StoredVector> opened = new HashMap<>();
    private @Nullable Directory directory;

    public ChunkReader(Chunk chunk, DatabaseFile file, PartCache cache, long scan) {
        this.chunk = chunk;
        this.file = file;
        this.cache = cache;
        this.scan = scan;
    }

    public Chunk chunk() {
        return chunk;
    }

    public Block allColumns() {
        if (chunk.outline().packed()) {
            return packed();
        }
        List<Vector> vectors = new ArrayList<>();
        directory().columns().values().forEach(column -> vectors.add(values(column)));
        return new Block(chunk.rows(), List.copyOf(directory().columns().keySet()), vectors);
    }

    /** A block with at least these columns as they are stored, less any that are null throughout. */
    public Block columns(Collection<Expr.Ref> wanted) {
        return chunk.outline().packed() && !wanted.isEmpty()
                ? packed()
                : block(wanted, chunk.rows(), (name, column) -> values(column));
    }

    /** As {@link #columns}, but a tag of very many values may come with the dictionary of all chunks. */
    public Block columnsToGroup(Collection<Expr.Ref> wanted) {
        return chunk.outline().packed()
                ? columns(wanted)
                : block(wanted, chunk.rows(), (name, column) -> {
                    Vector coded = column.type() == ColumnType.TEXT ? coded(name, column) : null;
                    return coded != null ? coded : values(column);
                });
    }

    /** Whether so many rows cost less to {@link #take} than to pick from whole {@link #columns}. */
    public boolean cheaperToTake(Collection<Expr.Ref> wanted, int rows) {
        if (chunk.outline().packed() || rows > chunk.rows() / FEW) {
            return false;
        }
        if (rows <= chunk.rows() / VERY_FEW) {
            return true;
        }
        long bytes = 0;
        for (Expr.Ref ref : wanted) {
            Directory.Entry column = directory().columns().get(ref.name());
            if (column != null && PartCache.find(chunk, column.slot(), scan) == null) {
                bytes += (long) Long.BYTES * chunk.rows();
                if (!worthExpanding(column, bytes)) {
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
        return block(
                wanted,
                count,
                (name, column) -> PartCache.find(chunk, column.slot(), scan) instanceof Vector known
                        ? Vectors.take(known, rows, count)
                        : kept(column)
                                .take(
                                        rows,
                                        count,
                                        in -> cached(
                                                DICTIONARY - column.slot(),
                                                String[].class,
                                                () -> dictionary(in),
                                                Values::bytes)));
    }

    /** A column of a chunk that is not packed, for filtering. */
    public Ordinals ordinals(Expr.Ref ref) {
        Directory.Entry column = directory().columns().get(ref.name());
        if (column == null || column.type() != ref.type()) {
            return ColumnIndex.of(Evaluator.evaluate(ref, columns(List.of(ref))), chunk.rows());
        }
        if (PartCache.find(chunk, INDEX - column.slot(), scan) instanceof ColumnIndex known) {
            return known;
        }
        StoredVector stored = kept(column);
        Ordinals inPlace = stored.ordinals();
        if (inPlace != null
                && !worthExpanding(column, stored.bytes() * (ref.type().text() ? TEXT_GROWTH : 1))) {
            return inPlace;
        }
        return cached(
                INDEX - column.slot(),
                ColumnIndex.class,
                () -> ColumnIndex.of(valuesOnce(column), chunk.rows()),
                ColumnIndex::bytes);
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
        Directory.Entry column = directory().columns().get(tag.name());
        return column == null || column.type() != tag.type()
                ? indexing.get()
                : cached(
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
        return !chunk.outline().packed() && !directory().columns().containsKey(ref.name());
    }

    public List<Facet> facets() {
        return chunk.outline().packed() ? List.of() : directory().facets();
    }

    /**
     * The groups of one of the {@link #facets}: its tags by name, or the start of each slice, and last the count of rows.
     * A group takes further rows, which count none, where a sum needs them.
     */
    public Block groups(Facet facet) {
        return part(
                Directory.groupsPart(facet),
                Block.class,
                bytes -> named(facet, BlockCodec.decode(bytes)),
                Blocks::bytes);
    }

    /** A column's summary in one of the {@link #facets}; null if there is none, or it is of a narrower type. */
    public @Nullable Summary summary(Facet facet, Expr.Ref ref) {
        Directory.Entry column = directory().columns().get(ref.name());
        if (column == null || column.type() != ref.type() || !column.summarisedBy(facet)) {
            return null;
        }
        return part(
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
            Directory.Entry column = directory().columns().get(ref.name());
            if (column != null) {
                names.add(ref.name());
                vectors.add(reading.apply(ref.name(), column));
            }
        }
        return new Block(rows, names, vectors);
    }

    private Block named(Facet facet, Block groups) {
        for (Vector keys : groups.vectors()) {
            if (scan != LAST_READING
                    && keys instanceof Vector.Texts texts
                    && texts.dictionary().length <= MOST_SHARED_KEYS) {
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

    private Vector values(Directory.Entry column) {
        return cached(column.slot(), Vector.class, () -> valuesOnce(column), Vectors::bytes);
    }

    private @Nullable Vector coded(String name, Directory.Entry column) {
        if (PartCache.find(chunk, CODED - column.slot(), scan) instanceof Lexicon.Coded known) {
            return cache.lexicon(name).vector(known);
        }
        Vector.Texts own = (Vector.Texts) PartCache.find(chunk, column.slot(), scan);
        int entries = own != null ? own.dictionary().length : stored(column).entries();
        if (entries < Lexicon.FEWEST_ENTRIES || cache.lexicon(name).givenUp()) {
            return null;
        }
        Lexicon lexicon = cache.lexicon(name);
        Lexicon.Coded coded =
                lexicon.code(own != null ? own : (Vector.Texts) stored(column).all(TextCodec::read), chunk.rows());
        return coded == null
                ? null
                : lexicon.vector(cached(CODED - column.slot(), Lexicon.Coded.class, () -> coded, Lexicon.Coded::bytes));
    }

    /** Decodes a column at most once for this reader, whether or not the cache has room for it. */
    private Vector valuesOnce(Directory.Entry column) {
        return PartCache.find(chunk, column.slot(), scan) instanceof Vector known
                ? known
                : (Vector) decoded.computeIfAbsent(
                        column.slot(), slot -> stored(column).all(this::dictionary));
    }

    /** Vectors and indexes are faster than the encoding, but pay only for a column that is asked for again and kept. */
    private boolean worthExpanding(Directory.Entry column, long bytes) {
        int part = STORED - column.slot();
        return scan != LAST_READING
                && PartCache.find(chunk, part, scan) != null
                && cache.makeRoomToExpand(chunk, part, bytes);
    }

    private String[] dictionary(ByteReader in) {
        return scan == LAST_READING ? TextCodec.read(in) : cache.texts().dictionary(in);
    }

    private StoredVector kept(Directory.Entry column) {
        return cached(STORED - column.slot(), StoredVector.class, () -> stored(column), StoredVector::bytes);
    }

    private StoredVector stored(Directory.Entry column) {
        return PartCache.find(chunk, STORED - column.slot(), scan) instanceof StoredVector known
                ? known
                : opened.computeIfAbsent(column.slot(), slot -> new StoredVector(new ByteReader(read(slot), 0)));
    }

    private Directory directory() {
        if (directory == null) {
            directory =
                    PartCache.find(chunk, Directory.PART, scan) instanceof Directory known ? known : readDirectory();
        }
        return directory;
    }

    /** Most of a table's chunks have the same directory, and share one copy of it. */
    private Directory readDirectory() {
        byte[] bytes = read(Directory.PART);
        Directory shared = cache.directories().find(bytes, 0);
        if (shared != null) {
            return cached(Directory.PART, Directory.class, () -> shared, same -> same.bytes() / Directory.SHARERS);
        }
        Directory own = Directory.decode(bytes);
        cache.directories().add(bytes, 0, own);
        return cached(Directory.PART, Directory.class, () -> own, Directory::bytes);
    }

    private Block packed() {
        return part(
                Directory.PART,
                Block.class,
                BlockCodec::decode,
                block -> Blocks.bytes(block) + 64L * block.names().size());
    }

    private <T> T part(int number, Class<T> type, Function<byte[], T> decoder, ToLongFunction<T> weigher) {
        return cached(
                number,
                type,
                () -> type.cast(decoded.computeIfAbsent(number, part -> decoder.apply(read(part)))),
                weigher);
    }

    private byte[] read(int number) {
        return file.read(session -> Parts.read(session, chunk.id(), number));
    }

    private <T> T cached(int number, Class<T> type, Supplier<T> maker, ToLongFunction<T> weigher) {
        Object known = PartCache.find(chunk, number, scan);
        if (known != null) {
            return type.cast(known);
        }
        T value = maker.get();
        if (scan != LAST_READING) {
            cache.offer(chunk, number, value, weigher.applyAsLong(value), scan);
        }
        return value;
    }
}
