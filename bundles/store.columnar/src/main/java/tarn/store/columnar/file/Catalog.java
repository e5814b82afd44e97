package tarn.store.columnar.file;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tarn.api.data.Column;
import tarn.api.data.Schema;
import tarn.columns.codec.ByteReader;
import tarn.columns.codec.ByteWriter;
import tarn.columns.codec.VectorCodec;
import tarn.jdbc.Session;

/** The statements on tables' names and schemas, and on their lists of chunks. */
public final class Catalog {
    /** A chunk's key is its table's id and then its position, so a table's chunks lie together and in order. */
    private static final int POSITION_BITS = 44;

    private static final long LAST_POSITION = (1L << POSITION_BITS) - 1;

    private Catalog() {}

    /** A chunk as its table lists it. */
    public record Entry(long position, long chunk, byte[] outline) {}

    /** A rollup, and the positions of its first and last chunks. */
    public record Run(long rollup, long first, long last) {}

    /** Every table's name and id. */
    public static List<Map.Entry<String, Integer>> tables(Session session) throws SQLException {
        return session.list("SELECT name, id FROM catalog", row -> Map.entry(row.getString(1), row.getInt(2)));
    }

    public static Schema schema(Session session, int table) throws SQLException {
        return session.first("SELECT columns FROM catalog WHERE id = ?", row -> decode(row.getBytes(1)), table)
                .orElse(Schema.EMPTY);
    }

    public static void saveTable(Session session, int table, String name, Schema schema) throws SQLException {
        session.update("INSERT OR REPLACE INTO catalog VALUES (?, ?, ?)", table, name, encode(schema));
    }

    public static void dropTable(Session session, int table) throws SQLException {
        retireChunks(session, table, 0, LAST_POSITION);
        for (Run run : rollups(session, table)) {
            retireRollup(session, run.rollup());
        }
        session.update("DELETE FROM catalog WHERE id = ?", table);
    }

    public static List<Entry> chunks(Session session, int table) throws SQLException {
        return session.list(
                "SELECT place, id, outline FROM chunk WHERE place BETWEEN ? AND ? ORDER BY place",
                row -> new Entry(row.getLong(1) & LAST_POSITION, row.getLong(2), row.getBytes(3)),
                place(table, 0),
                place(table, LAST_POSITION));
    }

    public static void addChunk(Session session, int table, Entry entry) throws SQLException {
        session.update(
                "INSERT INTO chunk VALUES (?, ?, ?)", place(table, entry.position()), entry.chunk(), entry.outline());
    }

    /** Takes a range of chunks off the list. Their parts stay, marked as unused, for the scans that still read them. */
    public static void retireChunks(Session session, int table, long first, long last) throws SQLException {
        long from = place(table, first);
        long to = place(table, last);
        session.update("INSERT INTO unused SELECT id FROM chunk WHERE place BETWEEN ? AND ?", from, to);
        session.update("DELETE FROM chunk WHERE place BETWEEN ? AND ?", from, to);
    }

    public static List<Run> rollups(Session session, int table) throws SQLException {
        if (!ChunkFormat.hasRollups(session)) {
            return List.of();
        }
        return session.list(
                "SELECT id, first, last FROM rollup WHERE first BETWEEN ? AND ?",
                row -> new Run(row.getLong(1), row.getLong(2) & LAST_POSITION, row.getLong(3) & LAST_POSITION),
                place(table, 0),
                place(table, LAST_POSITION));
    }

    public static void addRollup(Session session, int table, Run run) throws SQLException {
        ChunkFormat.allowRollups(session);
        session.update(
                "INSERT INTO rollup VALUES (?, ?, ?)",
                run.rollup(),
                place(table, run.first()),
                place(table, run.last()));
    }

    public static void retireRollup(Session session, long rollup) throws SQLException {
        Parts.markUnused(session, rollup);
        session.update("DELETE FROM rollup WHERE id = ?", rollup);
    }

    private static long place(int table, long position) {
        return (long) table << POSITION_BITS | position;
    }

    private static byte[] encode(Schema schema) {
        ByteWriter out = new ByteWriter();
        out.writeUnsigned(schema.columns().size());
        for (Column column : schema.columns()) {
            out.writeText(column.name());
            VectorCodec.writeType(out, column.type());
        }
        return out.toArray();
    }

    private static Schema decode(byte[] bytes) {
        ByteReader in = new ByteReader(bytes, 0);
        List<Column> columns = new ArrayList<>();
        for (int left = in.readCount(); left > 0; left--) {
            columns.add(new Column(in.readText(), VectorCodec.readType(in)));
        }
        return new Schema(columns);
    }
}
