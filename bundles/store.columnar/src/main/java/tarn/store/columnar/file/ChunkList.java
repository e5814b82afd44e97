package tarn.store.columnar.file;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import tarn.jdbc.Session;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.chunk.Outline;
import tarn.store.columnar.chunk.Rollup;

/**
 * A table's chunks and rollups as the file lists them, and the statements that change the list.
 *
 * @param chunks those whose entries are sound, in order
 * @param sound whether every entry was
 */
public record ChunkList(List<Chunk> chunks, ChunkListTally tally, List<Rollup> rollups, boolean sound) {
    /** A chunk's key is its table's id and then its position, so a table's chunks lie together and in order. */
    private static final int POSITION_BITS = 44;

    /** The tally comes after the last chunk, and so is on a page that a commit writes anyway. */
    private static final long TALLY_POSITION = (1L << POSITION_BITS) - 1;

    /** Unlike REPLACE, this overwrites the tally where it lies. */
    private static final String ADD = """
            INSERT INTO chunk VALUES (?, ?, ?, ?)
            ON CONFLICT (place) DO UPDATE SET id = excluded.id, outline = excluded.outline, checksum = excluded.checksum
            """;

    public static ChunkList read(ChunkFile file, int table) {
        boolean checked = file.hasChecksums();
        return file.read(session -> read(session, table, checked));
    }

    static ChunkList read(Session session, int table, boolean checked) throws SQLException {
        SortedMap<Long, Chunk> byPosition = new TreeMap<>();
        List<ChunkListTally> tallies = new ArrayList<>();
        SoundRows<Long> entries = SoundRows.readAround(
                session,
                "SELECT place, id, outline, %s FROM chunk WHERE place BETWEEN ? AND ? ORDER BY place"
                        .formatted(ChunkFormat.checksum(checked)),
                row -> {
                    long place = row.getLong(1);
                    long id = row.getLong(2);
                    byte[] bytes = SoundRows.bytes(row, 3);
                    if (place >> POSITION_BITS != table
                            || (checked && row.getLong(4) != Checksum.CHUNK.of(bytes, place, id))) {
                        return Optional.empty();
                    }
                    long position = place & TALLY_POSITION;
                    if (position == TALLY_POSITION) {
                        tallies.add(ChunkListTally.decode(bytes));
                    } else {
                        byPosition.putIfAbsent(position, new Chunk(id, position, Outline.decode(bytes)));
                    }
                    return Optional.of(place);
                },
                place(table, 0),
                place(table, TALLY_POSITION));
        List<Chunk> chunks = List.copyOf(byPosition.values());
        ChunkListTally tally = tallies.isEmpty() ? ChunkListTally.of(chunks) : tallies.get(0);
        if (tallies.isEmpty() && (checked || !entries.whole())) {
            tally = tally.doubted();
        }
        SoundRows<Rollup> rollups = rollups(session, table, byPosition, checked);
        return new ChunkList(chunks, tally, rollups.values(), entries.whole() && rollups.whole());
    }

    /** Takes chunks off the list and adds others. The parts of the first stay, for the scans that still read them. */
    public static void replace(Session session, int table, List<Chunk> removed, List<Chunk> added, ChunkListTally after)
            throws SQLException {
        for (Chunk chunk : removed) {
            Parts.markUnused(session, chunk.id());
            session.update("DELETE FROM chunk WHERE place = ?", place(table, chunk.position()));
        }
        for (Chunk chunk : added) {
            add(
                    session,
                    place(table, chunk.position()),
                    chunk.id(),
                    chunk.outline().encode());
        }
        add(session, place(table, TALLY_POSITION), 0, after.encode());
    }

    /** Removes what is left of a table's list once its chunks have been taken off. */
    public static void dropTable(Session session, int table) throws SQLException {
        session.update("DELETE FROM chunk WHERE place BETWEEN ? AND ?", place(table, 0), place(table, TALLY_POSITION));
    }

    public static void addRollup(Session session, int table, Rollup rollup) throws SQLException {
        session.update(
                "INSERT OR REPLACE INTO rollup VALUES (?, ?, ?, ?)",
                rollup.summary().id(),
                place(table, rollup.first()),
                place(table, rollup.last()),
                checksum(rollup));
    }

    public static void retire(Session session, List<Rollup> rollups) throws SQLException {
        for (Rollup rollup : rollups) {
            Parts.markUnused(session, rollup.summary().id());
            session.update("DELETE FROM rollup WHERE id = ?", rollup.summary().id());
        }
    }

    private static SoundRows<Rollup> rollups(Session session, int table, SortedMap<Long, Chunk> chunks, boolean checked)
            throws SQLException {
        if (!checked && !ChunkFormat.has(session, "rollup")) {
            return new SoundRows<>(List.of(), 0, true);
        }
        return SoundRows.read(
                session,
                "SELECT id, first, last, %s FROM rollup WHERE first BETWEEN ? AND ?"
                        .formatted(ChunkFormat.checksum(checked)),
                row -> {
                    long first = row.getLong(2) & TALLY_POSITION;
                    long last = row.getLong(3) & TALLY_POSITION;
                    if (first > last || !chunks.containsKey(first)) {
                        return Optional.empty();
                    }
                    Rollup rollup = Rollup.of(
                            row.getLong(1),
                            List.copyOf(chunks.subMap(first, last + 1).values()));
                    return checked && row.getLong(4) != checksum(rollup) ? Optional.empty() : Optional.of(rollup);
                },
                place(table, 0),
                place(table, TALLY_POSITION));
    }

    /** It takes in the chunks, so a rollup is never used for other rows than those that it was made of. */
    private static int checksum(Rollup rollup) {
        return Checksum.ROLLUP.of(
                Checksum.NO_BYTES,
                rollup.summary().id(),
                ChunkListTally.of(rollup.chunks()).digest());
    }

    private static void add(Session session, long place, long id, byte[] bytes) throws SQLException {
        session.update(ADD, place, id, bytes, Checksum.CHUNK.of(bytes, place, id));
    }

    private static long place(int table, long position) {
        return (long) table << POSITION_BITS | position;
    }
}
