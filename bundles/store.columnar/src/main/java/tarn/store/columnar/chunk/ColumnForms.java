package tarn.store.columnar.chunk;

import org.jspecify.annotations.Nullable;
import tarn.api.data.Vector;
import tarn.columns.codec.ByteReader;
import tarn.columns.codec.StoredVector;
import tarn.columns.codec.TextCodec;
import tarn.columns.compute.ColumnIndex;
import tarn.columns.compute.Ordinals;
import tarn.columns.compute.Values;
import tarn.columns.compute.Vectors;

/** A chunk's columns in the forms that the cache keeps: encoded, as vectors, as indexes, and in a lexicon's codes. */
final class ColumnForms {
    /** In the cache a column's vector goes by its slot. Its other forms go by these numbers, less the slot. */
    private static final int INDEX = 0;

    private static final int STORED = INDEX - Directory.LAST_SLOT;
    private static final int DICTIONARY = STORED - Directory.LAST_SLOT;
    private static final int CODED = DICTIONARY - Directory.LAST_SLOT;

    /** About how much larger a text column is as an index, which holds its dictionary unpacked. */
    private static final int TEXT_GROWTH = 4;

    private final Chunk chunk;
    private final PartCache cache;
    private final CachedParts parts;

    ColumnForms(Chunk chunk, PartCache cache, CachedParts parts) {
        this.chunk = chunk;
        this.cache = cache;
        this.parts = parts;
    }

    Vector values(Directory.Entry column) {
        return parts.cached(column.slot(), Vector.class, () -> valuesOnce(column), Vectors::bytes);
    }

    boolean hasValues(Directory.Entry column) {
        return parts.find(column.slot()) != null;
    }

    /** The first {@code count} of some rows, which ascend, without decoding the others. */
    Vector take(Directory.Entry column, int[] rows, int count) {
        if (parts.find(column.slot()) instanceof Vector known) {
            return Vectors.take(known, rows, count);
        }
        return kept(column)
                .take(
                        rows,
                        count,
                        in -> parts.cached(
                                DICTIONARY - column.slot(), String[].class, () -> dictionary(in), Values::bytes));
    }

    Ordinals ordinals(Directory.Entry column) {
        if (parts.find(INDEX - column.slot()) instanceof ColumnIndex known) {
            return known;
        }
        StoredVector stored = kept(column);
        Ordinals inPlace = stored.ordinals();
        if (inPlace != null
                && !worthExpanding(column, stored.bytes() * (column.type().text() ? TEXT_GROWTH : 1))) {
            return inPlace;
        }
        return parts.cached(
                INDEX - column.slot(),
                ColumnIndex.class,
                () -> ColumnIndex.of(valuesOnce(column), chunk.rows()),
                ColumnIndex::bytes);
    }

    /** A text column with the dictionary of all chunks; null if it has few values, or that has no room. */
    @Nullable
    Vector coded(String name, Directory.Entry column) {
        if (parts.find(CODED - column.slot()) instanceof Lexicon.Coded known) {
            return cache.lexicon(name).vector(known);
        }
        Vector.Texts own = (Vector.Texts) parts.find(column.slot());
        int entries = own != null ? own.dictionary().length : stored(column).entries();
        if (entries < Lexicon.FEWEST_ENTRIES || cache.lexicon(name).givenUp()) {
            return null;
        }
        Lexicon lexicon = cache.lexicon(name);
        Lexicon.Coded coded =
                lexicon.code(own != null ? own : (Vector.Texts) stored(column).all(TextCodec::read), chunk.rows());
        return coded == null
                ? null
                : lexicon.vector(
                        parts.cached(CODED - column.slot(), Lexicon.Coded.class, () -> coded, Lexicon.Coded::bytes));
    }

    /** Vectors and indexes are faster than the encoding, but pay only for a column that is asked for again and kept. */
    boolean worthExpanding(Directory.Entry column, long bytes) {
        int part = STORED - column.slot();
        return parts.keeps() && parts.find(part) != null && cache.makeRoomToExpand(chunk, part, bytes);
    }

    private Vector valuesOnce(Directory.Entry column) {
        return parts.find(column.slot()) instanceof Vector known
                ? known
                : parts.once(column.slot(), Vector.class, () -> stored(column).all(this::dictionary));
    }

    private String[] dictionary(ByteReader in) {
        return parts.keeps() ? cache.texts().dictionary(in) : TextCodec.read(in);
    }

    private StoredVector kept(Directory.Entry column) {
        return parts.cached(STORED - column.slot(), StoredVector.class, () -> stored(column), StoredVector::bytes);
    }

    private StoredVector stored(Directory.Entry column) {
        int number = STORED - column.slot();
        return parts.find(number) instanceof StoredVector known
                ? known
                : parts.once(
                        number,
                        StoredVector.class,
                        () -> new StoredVector(new ByteReader(parts.read(column.slot()), 0)));
    }
}
