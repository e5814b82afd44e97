package tarn.store.columnar.file;

import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import tarn.jdbc.Session;

/**
 * The statements on the BLOBs that chunks are made of. A chunk that no table lists, either not yet or no longer, is
 * marked as unused, so a crash leaves nothing behind that the next start cannot find.
 */
public final class Parts {
    /** A part's key is its chunk's id and then its number. */
    private static final int NUMBER_BITS = 20;

    private static final int LAST_NUMBER = (1 << NUMBER_BITS) - 1;

    /** No file has had so many chunks, so a greater id is damage. */
    private static final long IMPLAUSIBLE_CHUNK = 1L << 40;

    private static final long BYTES_CHECKED_PER_TURN = 1 << 20;

    /** Were one of these alone asked, a row that had vanished could pass its id on to another chunk. */
    private static final List<String> GREATEST_IDS = List.of(
            "SELECT max(id) >> " + NUMBER_BITS + " FROM part",
            "SELECT max(id) FROM chunk WHERE id < " + IMPLAUSIBLE_CHUNK,
            "SELECT max(id) FROM rollup",
            "SELECT max(chunk) FROM unused");

    private Parts() {}

    public static void add(Session session, long chunk, int number, byte[] bytes) throws SQLException {
        long key = key(chunk, number);
        session.update("INSERT OR REPLACE INTO part VALUES (?, ?, ?)", key, bytes, Checksum.PART.of(bytes, key));
    }

    /**
     * Empty if the part is missing or does not match its checksum.
     *
     * @param old whether it may be from before checksums
     */
    static Optional<byte[]> read(Session session, long chunk, int number, boolean checked, boolean old)
            throws SQLException {
        long key = key(chunk, number);
        return session.<Optional<byte[]>>first(
                        checked
                                ? "SELECT bytes, checksum FROM part WHERE id = ?"
                                : "SELECT bytes, NULL FROM part WHERE id = ?",
                        row -> {
                            byte[] bytes = SoundRows.bytes(row, 1);
                            boolean sound = row.getLong(2) == Checksum.PART.of(bytes, key) || (old && row.wasNull());
                            return sound ? Optional.of(bytes) : Optional.empty();
                        },
                        key)
                .flatMap(bytes -> bytes);
    }

    public static long lastChunk(Session session) throws SQLException {
        long last = 0;
        for (String sql : GREATEST_IDS) {
            for (long id : SoundRows.read(session, sql, row -> Optional.of(row.getLong(1)))
                    .values()) {
                last = id < IMPLAUSIBLE_CHUNK ? Math.max(last, id) : last;
            }
        }
        return last;
    }

    /** A mark that fails its checksum is left out, since it may now name a chunk that is in use. */
    public static List<Long> unused(ChunkFile file) {
        boolean checked = file.hasChecksums();
        SoundRows<Long> marks = file.read(session -> unused(session, checked));
        if (!marks.whole()) {
            file.noteFault("its list of unused chunks is wrong");
        }
        return marks.values();
    }

    static SoundRows<Long> unused(Session session, boolean checked) throws SQLException {
        return readIds(
                session, "SELECT chunk, " + ChunkFormat.checksum(checked) + " FROM unused", checked, Checksum.UNUSED);
    }

    public static void markUnused(Session session, long chunk) throws SQLException {
        session.update(
                "INSERT OR REPLACE INTO unused VALUES (?, ?)", chunk, Checksum.UNUSED.of(Checksum.NO_BYTES, chunk));
    }

    public static void unmark(Session session, long chunk) throws SQLException {
        session.update("DELETE FROM unused WHERE chunk = ?", chunk);
    }

    public static void purge(Session session, long chunk) throws SQLException {
        session.update("DELETE FROM part WHERE id BETWEEN ? AND ?", key(chunk, 0), key(chunk, LAST_NUMBER));
        unmark(session, chunk);
    }

    /** The last chunk whose parts may have no checksums yet; none if they all have. */
    static SoundRows<Long> lastUnchecked(Session session) throws SQLException {
        return readIds(session, "SELECT last_chunk, checksum FROM unchecked", true, Checksum.UNCHECKED);
    }

    static void saveLastUnchecked(Session session, long chunk) throws SQLException {
        session.update("DELETE FROM unchecked");
        if (chunk > 0) {
            session.update(
                    "INSERT INTO unchecked VALUES (?, ?)", chunk, Checksum.UNCHECKED.of(Checksum.NO_BYTES, chunk));
        }
    }

    /** Gives checksums to a few chunks, from one downwards, and returns the last that is still without. */
    static long addChecksums(Session session, long lastUnchecked) throws SQLException {
        long chunk = lastUnchecked;
        for (long bytes = 0; chunk > 0 && bytes < BYTES_CHECKED_PER_TURN; ) {
            for (long key : session.list(
                    "SELECT id FROM part WHERE id BETWEEN ? AND ? AND checksum IS NULL",
                    row -> row.getLong(1),
                    key(chunk, 0),
                    key(chunk, LAST_NUMBER))) {
                byte[] part = session.first("SELECT bytes FROM part WHERE id = ?", row -> SoundRows.bytes(row, 1), key)
                        .orElse(Checksum.NO_BYTES);
                session.update("UPDATE part SET checksum = ? WHERE id = ?", Checksum.PART.of(part, key), key);
                bytes += part.length;
            }
            long next = session.number("SELECT max(id) FROM part WHERE id < ?", key(chunk, 0)) >> NUMBER_BITS;
            chunk = Math.min(chunk - 1, next);
        }
        saveLastUnchecked(session, chunk);
        return chunk;
    }

    private static SoundRows<Long> readIds(Session session, String sql, boolean checked, Checksum kind)
            throws SQLException {
        return SoundRows.read(
                session,
                sql,
                row -> checked && row.getLong(2) != kind.of(Checksum.NO_BYTES, row.getLong(1))
                        ? Optional.empty()
                        : Optional.of(row.getLong(1)));
    }

    private static long key(long chunk, int number) {
        return chunk << NUMBER_BITS | number;
    }
}
