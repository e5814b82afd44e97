package tarn.store.columnar.file;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import tarn.jdbc.SqlSession;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.metadata.ChunkStats;
import tarn.store.columnar.rollup.Rollup;

/**
 * A table's chunks and rollups as read from the file, and the statements that change them.
 *
 * @param chunks the chunks whose entries are intact, in order
 * @param intact whether every entry was intact
 */
public record ChunkList(List<Chunk> chunks, ChunkListTotals totals, List<Rollup> rollups, boolean intact) {
    /**
     * A chunk's key is its table's id followed by its position, so a table's chunks are stored together and in order.
     */
    private static final int POSITION_BITS = 44;

    /** The totals are stored after the last chunk, on a page that each commit writes anyway. */
    private static final long TOTALS_POSITION = (1L << POSITION_BITS) - 1;

    /** Unlike REPLACE, an upsert updates the totals in place. */
    private static final String UPSERT = """
            INSERT INTO chunk VALUES (?, ?, ?, ?)
            ON CONFLICT (place) DO UPDATE SET id = excluded.id, outline = excluded.outline, checksum = excluded.checksum
            """;

    public static ChunkList read(ChunkFile file, int table) {
        boolean hasChecksums = file.hasChecksums();
        return file.read(session -> read(session, table, hasChecksums));
    }

    static ChunkList read(SqlSession session, int table, boolean hasChecksums) throws SQLException {
        SortedMap<Long, Chunk> byPosition = new TreeMap<>();
        List<ChunkListTotals> storedTotals = new ArrayList<>();
        VerifiedRows<Long> entries = VerifiedRows.readFromBothEnds(
                session,
                "SELECT place, id, outline, %s FROM chunk WHERE place BETWEEN ? AND ? ORDER BY place"
                        .formatted(ChunkFileFormat.checksumColumn(hasChecksums)),
                row -> {
                    long key = row.getLong(1);
                    long id = row.getLong(2);
                    byte[] bytes = VerifiedRows.bytes(row, 3);
                    if (key >> POSITION_BITS != table
                            || (hasChecksums && row.getLong(4) != RowChecksum.CHUNK.of(bytes, key, id))) {
                        return Optional.empty();
                    }
                    long position = key & TOTALS_POSITION;
                    if (position == TOTALS_POSITION) {
                        storedTotals.add(ChunkListTotals.decode(bytes));
                    } else {
                        byPosition.putIfAbsent(position, new Chunk(id, position, ChunkStats.decode(bytes)));
                    }
                    return Optional.of(key);
                },
                key(table, 0),
                key(table, TOTALS_POSITION));
        List<Chunk> chunks = List.copyOf(byPosition.values());
        ChunkListTotals totals = storedTotals.isEmpty() ? ChunkListTotals.of(chunks) : storedTotals.get(0);
        if (storedTotals.isEmpty() && (hasChecksums || !entries.isIntact())) {
            totals = totals.asUntrusted();
        }
        VerifiedRows<Rollup> rollups = readRollups(session, table, byPosition, hasChecksums);
        return new ChunkList(chunks, totals, rollups.values(), entries.isIntact() && rollups.isIntact());
    }

    /**
     * Removes some chunks from the list and adds others. The removed chunks keep their parts, because scans may still
     * read them.
     */
    public static void replace(
            SqlSession session, int table, List<Chunk> removed, List<Chunk> added, ChunkListTotals totals)
            throws SQLException {
        for (Chunk chunk : removed) {
            PartTable.markUnused(session, chunk.id());
            session.update("DELETE FROM chunk WHERE place = ?", key(table, chunk.position()));
        }
        for (Chunk chunk : added) {
            upsert(
                    session,
                    key(table, chunk.position()),
                    chunk.id(),
                    chunk.stats().encode());
        }
        upsert(session, key(table, TOTALS_POSITION), 0, totals.encode());
    }

    /** Deletes the remaining entries of a table whose chunks have been removed. */
    public static void dropTable(SqlSession session, int table) throws SQLException {
        session.update("DELETE FROM chunk WHERE place BETWEEN ? AND ?", key(table, 0), key(table, TOTALS_POSITION));
    }

    public static void addRollup(SqlSession session, int table, Rollup rollup) throws SQLException {
        session.update(
                "INSERT OR REPLACE INTO rollup VALUES (?, ?, ?, ?)",
                rollup.summary().id(),
                key(table, rollup.firstPosition()),
                key(table, rollup.lastPosition()),
                checksum(rollup));
    }

    public static void removeRollups(SqlSession session, List<Rollup> rollups) throws SQLException {
        for (Rollup rollup : rollups) {
            PartTable.markUnused(session, rollup.summary().id());
            session.update("DELETE FROM rollup WHERE id = ?", rollup.summary().id());
        }
    }

    private static VerifiedRows<Rollup> readRollups(
            SqlSession session, int table, SortedMap<Long, Chunk> chunks, boolean hasChecksums) throws SQLException {
        if (!hasChecksums && !ChunkFileFormat.hasTable(session, "rollup")) {
            return new VerifiedRows<>(List.of(), 0, true);
        }
        return VerifiedRows.read(
                session,
                "SELECT id, first, last, %s FROM rollup WHERE first BETWEEN ? AND ?"
                        .formatted(ChunkFileFormat.checksumColumn(hasChecksums)),
                row -> {
                    long first = row.getLong(2) & TOTALS_POSITION;
                    long last = row.getLong(3) & TOTALS_POSITION;
                    if (first > last || !chunks.containsKey(first)) {
                        return Optional.empty();
                    }
                    Rollup rollup = Rollup.of(
                            row.getLong(1),
                            List.copyOf(chunks.subMap(first, last + 1).values()));
                    return hasChecksums && row.getLong(4) != checksum(rollup) ? Optional.empty() : Optional.of(rollup);
                },
                key(table, 0),
                key(table, TOTALS_POSITION));
    }

    /** The checksum covers the rollup's chunks, so it fails if they are no longer the ones that were summarised. */
    private static int checksum(Rollup rollup) {
        return RowChecksum.ROLLUP.of(
                RowChecksum.NO_BYTES,
                rollup.summary().id(),
                ChunkListTotals.of(rollup.chunks()).digest());
    }

    private static void upsert(SqlSession session, long key, long id, byte[] bytes) throws SQLException {
        session.update(UPSERT, key, id, bytes, RowChecksum.CHUNK.of(bytes, key, id));
    }

    private static long key(int table, long position) {
        return (long) table << POSITION_BITS | position;
    }
}
