package tarn.jdbc;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.store.BatchId;
import tarn.api.store.Receipt;
import tarn.columns.codec.ByteReader;
import tarn.columns.codec.ByteWriter;

/** The receipts of one database, in SQL that SQLite and PostgreSQL share. Every look-up goes by an index. */
public final class Receipts {
    private static final String TABLES = """
            CREATE TABLE tarn$identity (incarnation TEXT NOT NULL, dropped_sequence %1$s NOT NULL);
            CREATE TABLE tarn$receipt (
                sequence %1$s PRIMARY KEY, member INTEGER NOT NULL, batch %1$s NOT NULL,
                table_name TEXT NOT NULL, source TEXT NOT NULL, hash TEXT NOT NULL, instructions TEXT NOT NULL,
                file_time %1$s NOT NULL, row_count %1$s NOT NULL, last_row_id %1$s NOT NULL, notes %2$s NOT NULL);
            CREATE UNIQUE INDEX tarn$receipt$batch ON tarn$receipt (member, batch);
            CREATE INDEX tarn$receipt$row ON tarn$receipt (table_name, member, last_row_id);
            CREATE INDEX tarn$receipt$hash ON tarn$receipt (table_name, hash) WHERE hash <> '0';
            """;

    private static final String SELECT = "SELECT * FROM tarn$receipt ";

    /** Dropping a table can remove the newest receipt, whose number must not come again. */
    private static final String LAST_SEQUENCE = """
            SELECT max(n) FROM (
                SELECT dropped_sequence AS n FROM tarn$identity UNION ALL SELECT max(sequence) FROM tarn$receipt) AS known
            """;

    /** Writers take turns, so the order of these numbers is the order of commits. */
    private static final String STORE = "INSERT INTO tarn$receipt VALUES ((" + LAST_SEQUENCE + """
            ) + 1, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
            ON CONFLICT (member, batch) DO UPDATE SET
                sequence = excluded.sequence, table_name = excluded.table_name, source = excluded.source,
                hash = excluded.hash, instructions = excluded.instructions, file_time = excluded.file_time,
                row_count = excluded.row_count, last_row_id = excluded.last_row_id, notes = excluded.notes
            """;

    /** Steps from member to member in the index, however many receipts each has. */
    private static final String LAST_ROW_IDS = """
            WITH RECURSIVE members (id) AS (
                SELECT min(member) FROM tarn$receipt WHERE table_name = ?
                UNION ALL
                SELECT (SELECT min(member) FROM tarn$receipt WHERE table_name = ? AND member > id)
                FROM members WHERE id IS NOT NULL)
            SELECT id, (SELECT max(last_row_id) FROM tarn$receipt WHERE table_name = ? AND member = id)
            FROM members WHERE id IS NOT NULL
            """;

    private final SqlDatabase database;

    public Receipts(SqlDatabase database) {
        this.database = database;
    }

    /** Creates the tables, given the database's names for a 64-bit integer and for bytes. */
    public static void create(Session session, String wholeType, String bytesType) throws SQLException {
        session.execute(TABLES.formatted(wholeType, bytesType));
        session.update(
                "INSERT INTO tarn$identity VALUES (?, 0)", UUID.randomUUID().toString());
    }

    public static void store(Session session, List<Receipt> receipts) throws SQLException {
        for (Receipt receipt : receipts) {
            session.update(
                    STORE,
                    receipt.batch().member(),
                    receipt.batch().id(),
                    receipt.table(),
                    receipt.source(),
                    receipt.hash(),
                    receipt.instructions(),
                    receipt.fileTimeMicros(),
                    receipt.rows(),
                    receipt.lastRowId(),
                    encode(receipt.notes()));
        }
    }

    public static void dropTable(Session session, String table) throws SQLException {
        session.update("UPDATE tarn$identity SET dropped_sequence = ?", session.number(LAST_SEQUENCE));
        session.update("DELETE FROM tarn$receipt WHERE table_name = ?", table);
    }

    public String incarnation() {
        return database.read(session -> session.first(
                        "SELECT incarnation FROM tarn$identity WHERE incarnation <> ''",
                        row -> String.valueOf(row.getString(1)))
                .orElseThrow(() -> new TarnException(
                        ErrorCode.DAMAGED,
                        "The table tarn$identity has lost its row. Restore the database from a backup.")));
    }

    public Optional<Receipt> find(BatchId batch) {
        return select("WHERE member = ? AND batch = ?", batch.member(), batch.id()).stream()
                .findFirst();
    }

    public List<Receipt> withHash(String table, String hash) {
        // Streamed batches have no hash and stay out of that index, which saves each of their commits a page.
        return hash.equals("0")
                ? select("WHERE table_name = ? AND hash = '0' ORDER BY sequence", table)
                : select("WHERE table_name = ? AND hash = ? AND hash <> '0'", table, hash);
    }

    public List<Receipt> after(String table, int member, long rowId, int limit) {
        return select(
                "WHERE table_name = ? AND member = ? AND last_row_id > ? ORDER BY last_row_id LIMIT ?",
                table,
                member,
                rowId,
                limit);
    }

    public List<Receipt> before(int member, long batchId, int limit) {
        return select("WHERE member = ? AND batch < ? ORDER BY batch DESC LIMIT ?", member, batchId, limit);
    }

    public List<Receipt.Change> changes(long afterSequence, int limit) {
        return database.read(session -> session.list(
                SELECT + "WHERE sequence > ? ORDER BY sequence LIMIT ?",
                row -> new Receipt.Change(row.getLong(1), read(row)),
                afterSequence,
                limit));
    }

    public long lastSequence() {
        return database.read(session -> session.number(LAST_SEQUENCE));
    }

    public long lastBatchId(int member) {
        return database.read(session -> session.number("SELECT max(batch) FROM tarn$receipt WHERE member = ?", member));
    }

    public Map<Integer, Long> lastRowIds(String table) {
        Map<Integer, Long> last = new HashMap<>();
        database.read(session -> session.list(
                        LAST_ROW_IDS, row -> Map.entry(row.getInt(1), row.getLong(2)), table, table, table))
                .forEach(member -> last.put(member.getKey(), member.getValue()));
        return last;
    }

    private List<Receipt> select(String clauses, Object... arguments) {
        return database.read(session -> session.list(SELECT + clauses, Receipts::read, arguments));
    }

    private static Receipt read(ResultSet row) throws SQLException {
        return new Receipt(
                new BatchId(row.getInt(2), row.getLong(3)),
                row.getString(4),
                row.getString(5),
                row.getString(6),
                row.getString(7),
                row.getLong(8),
                row.getLong(9),
                row.getLong(10),
                decode(Objects.requireNonNullElse(row.getBytes(11), new byte[0])));
    }

    private static byte[] encode(Map<String, String> notes) {
        ByteWriter out = new ByteWriter();
        out.writeUnsigned(notes.size());
        notes.forEach((key, value) -> {
            out.writeText(key);
            out.writeText(value);
        });
        return out.toArray();
    }

    private static Map<String, String> decode(byte[] bytes) {
        ByteReader in = new ByteReader(bytes, 0);
        Map<String, String> notes = new HashMap<>();
        for (int left = in.readCount(); left > 0; left--) {
            notes.put(in.readText(), in.readText());
        }
        return notes;
    }
}
