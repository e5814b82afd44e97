package tarn.store.columnar.file;

import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import tarn.jdbc.SqlSession;

/**
 * Reads and writes the SQLite table {@code part}, which holds the BLOBs of chunks. A chunk that no table lists is
 * marked in {@code unused}, so that its parts can be found and deleted after a crash.
 */
public final class PartTable {
    /** A part's key is its chunk's id and then its number. */
    private static final int NUMBER_BITS = 20;

    private static final int MAX_NUMBER = (1 << NUMBER_BITS) - 1;

    /** No file has this many chunks, so a higher id is damage. */
    private static final long IMPLAUSIBLE_CHUNK_ID = 1L << 40;

    private static final long CHECKSUM_BYTES_PER_COMMIT = 1 << 20;

    /** All are queried because any one table may have lost a row, whose id would then be reused. */
    private static final List<String> MAX_ID_QUERIES = List.of(
            "SELECT max(id) >> " + NUMBER_BITS + " FROM part",
            "SELECT max(id) FROM chunk WHERE id < " + IMPLAUSIBLE_CHUNK_ID,
            "SELECT max(id) FROM rollup",
            "SELECT max(chunk) FROM unused");

    private PartTable() {}

    public static void add(SqlSession session, long chunk, int number, byte[] bytes) throws SQLException {
        long key = key(chunk, number);
        session.update("INSERT OR REPLACE INTO part VALUES (?, ?, ?)", key, bytes, RowChecksum.PART.of(bytes, key));
    }

    /**
     * Empty if the part is missing or does not match its checksum.
     *
     * @param mayLackChecksum whether the part may have been written in a format without checksums
     */
    static Optional<byte[]> read(
            SqlSession session, long chunk, int number, boolean hasChecksums, boolean mayLackChecksum)
            throws SQLException {
        long key = key(chunk, number);
        return session.<Optional<byte[]>>queryFirst(
                        hasChecksums
                                ? "SELECT bytes, checksum FROM part WHERE id = ?"
                                : "SELECT bytes, NULL FROM part WHERE id = ?",
                        row -> {
                            byte[] bytes = VerifiedRows.bytes(row, 1);
                            boolean valid = row.getLong(2) == RowChecksum.PART.of(bytes, key)
                                    || (mayLackChecksum && row.wasNull());
                            return valid ? Optional.of(bytes) : Optional.empty();
                        },
                        key)
                .flatMap(bytes -> bytes);
    }

    public static long lastChunkId(SqlSession session) throws SQLException {
        long last = 0;
        for (String sql : MAX_ID_QUERIES) {
            for (long id : VerifiedRows.read(session, sql, row -> Optional.of(row.getLong(1)))
                    .values()) {
                last = id < IMPLAUSIBLE_CHUNK_ID ? Math.max(last, id) : last;
            }
        }
        return last;
    }

    /**
     * Reads the ids of unused chunks. An entry that fails its checksum is skipped, because it could name a chunk in
     * use.
     */
    public static List<Long> readUnused(ChunkFile file) {
        boolean hasChecksums = file.hasChecksums();
        VerifiedRows<Long> marks = file.read(session -> readUnused(session, hasChecksums));
        if (!marks.isIntact()) {
            file.recordFault("its list of unused chunks is wrong");
        }
        return marks.values();
    }

    static VerifiedRows<Long> readUnused(SqlSession session, boolean hasChecksums) throws SQLException {
        return readIds(
                session,
                "SELECT chunk, " + ChunkFileFormat.checksumColumn(hasChecksums) + " FROM unused",
                hasChecksums,
                RowChecksum.UNUSED);
    }

    public static void markUnused(SqlSession session, long chunk) throws SQLException {
        session.update(
                "INSERT OR REPLACE INTO unused VALUES (?, ?)",
                chunk,
                RowChecksum.UNUSED.of(RowChecksum.NO_BYTES, chunk));
    }

    public static void unmarkUnused(SqlSession session, long chunk) throws SQLException {
        session.update("DELETE FROM unused WHERE chunk = ?", chunk);
    }

    public static void purge(SqlSession session, long chunk) throws SQLException {
        session.update("DELETE FROM part WHERE id BETWEEN ? AND ?", key(chunk, 0), key(chunk, MAX_NUMBER));
        unmarkUnused(session, chunk);
    }

    /** The id of the last chunk whose parts may lack checksums. There is no row once all have them. */
    static VerifiedRows<Long> lastUnchecked(SqlSession session) throws SQLException {
        return readIds(session, "SELECT last_chunk, checksum FROM unchecked", true, RowChecksum.UNCHECKED);
    }

    static void saveLastUnchecked(SqlSession session, long chunk) throws SQLException {
        session.update("DELETE FROM unchecked");
        if (chunk > 0) {
            session.update(
                    "INSERT INTO unchecked VALUES (?, ?)",
                    chunk,
                    RowChecksum.UNCHECKED.of(RowChecksum.NO_BYTES, chunk));
        }
    }

    /** Adds checksums to a few chunks, working down from the given id. Returns the last id that may still lack them. */
    static long addChecksums(SqlSession session, long lastUnchecked) throws SQLException {
        long chunk = lastUnchecked;
        for (long bytes = 0; chunk > 0 && bytes < CHECKSUM_BYTES_PER_COMMIT; ) {
            for (long key : session.queryList(
                    "SELECT id FROM part WHERE id BETWEEN ? AND ? AND checksum IS NULL",
                    row -> row.getLong(1),
                    key(chunk, 0),
                    key(chunk, MAX_NUMBER))) {
                byte[] part = session.queryFirst(
                                "SELECT bytes FROM part WHERE id = ?", row -> VerifiedRows.bytes(row, 1), key)
                        .orElse(RowChecksum.NO_BYTES);
                session.update("UPDATE part SET checksum = ? WHERE id = ?", RowChecksum.PART.of(part, key), key);
                bytes += part.length;
            }
            long next = session.queryLong("SELECT max(id) FROM part WHERE id < ?", key(chunk, 0)) >> NUMBER_BITS;
            chunk = Math.min(chunk - 1, next);
        }
        saveLastUnchecked(session, chunk);
        return chunk;
    }

    private static VerifiedRows<Long> readIds(SqlSession session, String sql, boolean hasChecksums, RowChecksum kind)
            throws SQLException {
        return VerifiedRows.read(
                session,
                sql,
                row -> hasChecksums && row.getLong(2) != kind.of(RowChecksum.NO_BYTES, row.getLong(1))
                        ? Optional.empty()
                        : Optional.of(row.getLong(1)));
    }

    private static long key(long chunk, int number) {
        return chunk << NUMBER_BITS | number;
    }
}
