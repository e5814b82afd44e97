package tarn.store.columnar.chunk;

import org.jspecify.annotations.Nullable;
import tarn.api.data.Vector;
import tarn.columns.codec.ByteReader;
import tarn.columns.codec.DictionaryCodec;
import tarn.columns.codec.EncodedVector;
import tarn.columns.filter.ColumnIndex;
import tarn.columns.filter.OrdinalColumn;
import tarn.columns.vector.ScalarValues;
import tarn.columns.vector.VectorOps;
import tarn.store.columnar.chunk.GlobalDictionary.GlobalCodes;
import tarn.store.columnar.metadata.ChunkDirectory;
import tarn.store.columnar.metadata.ChunkDirectory.DirectoryColumn;

/**
 * Reads a chunk's columns in the forms that the cache can hold: encoded, decoded to a vector, as an index, or as codes
 * of a {@link GlobalDictionary}.
 */
final class CachedColumnReader {
    /**
     * The cache key of a decoded vector is its slot. The key of each other form is one of these bases minus the slot.
     */
    private static final int INDEX = 0;

    private static final int ENCODED = INDEX - ChunkDirectory.MAX_SLOT;
    private static final int DICTIONARY = ENCODED - ChunkDirectory.MAX_SLOT;
    private static final int GLOBAL_CODES = DICTIONARY - ChunkDirectory.MAX_SLOT;

    /** About how many times larger a text column is as an index, whose dictionary is decoded. */
    private static final int TEXT_GROWTH = 4;

    private final Chunk chunk;
    private final PartCache cache;
    private final CachedPartReader parts;

    CachedColumnReader(Chunk chunk, PartCache cache, CachedPartReader parts) {
        this.chunk = chunk;
        this.cache = cache;
        this.parts = parts;
    }

    Vector values(DirectoryColumn column) {
        return parts.getOrCompute(column.slot(), Vector.class, () -> decodeValues(column), VectorOps::heapBytes);
    }

    boolean isDecoded(DirectoryColumn column) {
        return parts.find(column.slot()) != null;
    }

    /** Decodes only the first {@code count} of the given rows, which must be in ascending order. */
    Vector take(DirectoryColumn column, int[] rows, int count) {
        if (parts.find(column.slot()) instanceof Vector cached) {
            return VectorOps.take(cached, rows, count);
        }
        return cachedEncoding(column)
                .decodeAt(
                        rows,
                        count,
                        in -> parts.getOrCompute(
                                DICTIONARY - column.slot(),
                                String[].class,
                                () -> dictionary(in),
                                ScalarValues::heapBytes));
    }

    OrdinalColumn ordinals(DirectoryColumn column) {
        if (parts.find(INDEX - column.slot()) instanceof ColumnIndex cached) {
            return cached;
        }
        EncodedVector stored = cachedEncoding(column);
        OrdinalColumn inPlace = stored.asOrdinalColumn();
        if (inPlace != null
                && !isWorthDecoding(column, stored.heapBytes() * (column.type().text() ? TEXT_GROWTH : 1))) {
            return inPlace;
        }
        return parts.getOrCompute(
                INDEX - column.slot(),
                ColumnIndex.class,
                () -> ColumnIndex.of(decodeValues(column), chunk.rows()),
                ColumnIndex::heapBytes);
    }

    /** A text column coded by its global dictionary. Null if it has few distinct values, or the dictionary is full. */
    @Nullable
    Vector withGlobalDictionary(String name, DirectoryColumn column) {
        if (parts.find(GLOBAL_CODES - column.slot()) instanceof GlobalCodes cached) {
            return cache.globalDictionary(name).vector(cached);
        }
        Vector.Texts decoded = (Vector.Texts) parts.find(column.slot());
        int entries =
                decoded != null ? decoded.dictionary().length : encoding(column).dictionarySize();
        if (entries < GlobalDictionary.MIN_ENTRIES
                || cache.globalDictionary(name).isAbandoned()) {
            return null;
        }
        GlobalDictionary global = cache.globalDictionary(name);
        GlobalCodes codes = global.encode(
                decoded != null ? decoded : (Vector.Texts) encoding(column).decodeAll(DictionaryCodec::read),
                chunk.rows());
        return codes == null
                ? null
                : global.vector(parts.getOrCompute(
                        GLOBAL_CODES - column.slot(), GlobalCodes.class, () -> codes, GlobalCodes::bytes));
    }

    /**
     * Vectors and indexes are faster to scan than the encoding. Building one pays only if the column is reused and the
     * result stays cached.
     */
    boolean isWorthDecoding(DirectoryColumn column, long bytes) {
        int part = ENCODED - column.slot();
        return parts.isCaching() && parts.find(part) != null && cache.makeRoomToDecode(chunk, part, bytes);
    }

    private Vector decodeValues(DirectoryColumn column) {
        return parts.find(column.slot()) instanceof Vector cached
                ? cached
                : parts.memoize(
                        column.slot(), Vector.class, () -> encoding(column).decodeAll(this::dictionary));
    }

    private String[] dictionary(ByteReader in) {
        return parts.isCaching() ? cache.interner().readDictionary(in) : DictionaryCodec.read(in);
    }

    private EncodedVector cachedEncoding(DirectoryColumn column) {
        return parts.getOrCompute(
                ENCODED - column.slot(), EncodedVector.class, () -> encoding(column), EncodedVector::heapBytes);
    }

    private EncodedVector encoding(DirectoryColumn column) {
        int number = ENCODED - column.slot();
        return parts.find(number) instanceof EncodedVector cached
                ? cached
                : parts.memoize(
                        number,
                        EncodedVector.class,
                        () -> new EncodedVector(new ByteReader(parts.read(column.slot()), 0)));
    }
}
