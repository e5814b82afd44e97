package tarn.jdbc;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import tarn.api.command.Cancellation;
import tarn.api.store.BatchId;
import tarn.api.store.Receipt;
import tarn.kit.receipt.ReceiptPager;

/** The receipts of one database, in SQL that SQLite and PostgreSQL share. Every look-up goes by an index. */
public final class ReceiptTable {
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

    /** Dropping a table can remove the newest receipt, whose sequence number must not be reused. */
    private static final String LAST_SEQUENCE = """
            SELECT max(n) FROM (
                SELECT dropped_sequence AS n FROM tarn$identity UNION ALL SELECT max(sequence) FROM tarn$receipt) AS known
            """;

    private static final String UPSERT = """
            INSERT INTO tarn$receipt VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
            ON CONFLICT (member, batch) DO UPDATE SET
                sequence = excluded.sequence, table_name = excluded.table_name, source = excluded.source,
                hash = excluded.hash, instructions = excluded.instructions, file_time = excluded.file_time,
                row_count = excluded.row_count, last_row_id = excluded.last_row_id, notes = excluded.notes
            """;

    /** Steps from member to member in the index, however many receipts each has, and reads the last of each. */
    private static final String LAST_RECEIPTS = """
            WITH RECURSIVE members (id) AS (
                SELECT min(member) FROM tarn$receipt WHERE table_name = ?
                UNION ALL
                SELECT (SELECT min(member) FROM tarn$receipt WHERE table_name = ? AND member > id)
                FROM members WHERE id IS NOT NULL)
            SELECT r.*, id, (SELECT max(last_row_id) FROM tarn$receipt WHERE table_name = ? AND member = id)
            FROM members LEFT JOIN tarn$receipt r ON r.sequence = (
                SELECT sequence FROM tarn$receipt WHERE table_name = ? AND member = id ORDER BY last_row_id DESC LIMIT 1)
            WHERE id IS NOT NULL
            """;

    private static final String IDENTITY = "identity";

    /** This entry holds no checksum, but the greatest sequence number whose receipt may still lack one. */
    private static final String UNCHECKED_UP_TO = "unchecked receipts";

    private static final int CHECKSUMS_PER_COMMIT = 1_000;

    private final SqlDatabase database;

    public ReceiptTable(SqlDatabase database) {
        this.database = database;
    }

    /** Creates the tables, given the database's names for a 64-bit integer and for bytes. */
    public static void create(SqlSession session, String bigintType, String bytesType) throws SQLException {
        session.execute(TABLES.formatted(bigintType, bytesType));
        session.update(
                "INSERT INTO tarn$identity VALUES (?, 0)", UUID.randomUUID().toString());
        ChecksumTable.create(session);
        updateIdentityChecksum(session);
        ChecksumTable.put(session, UNCHECKED_UP_TO, 0);
    }

    /** Returns the last receipt's sequence number, or 0 for none. The write lock keeps them in commit order. */
    public static long store(SqlSession session, List<Receipt> receipts) throws SQLException {
        long sequence = receipts.isEmpty() ? 0 : session.queryLong(LAST_SEQUENCE);
        for (Receipt receipt : receipts) {
            sequence++;
            session.update(
                    UPSERT,
                    sequence,
                    receipt.batch().member(),
                    receipt.batch().id(),
                    receipt.table(),
                    receipt.source(),
                    receipt.hash(),
                    receipt.instructions(),
                    receipt.fileTimeMicros(),
                    receipt.rows(),
                    receipt.lastRowId(),
                    ReceiptRowCodec.encodeNotes(sequence, receipt));
        }
        return sequence;
    }

    public static void dropTable(SqlSession session, String table) throws SQLException {
        keepLastSequence(session);
        session.update("DELETE FROM tarn$receipt WHERE table_name = ?", table);
    }

    public void replace(List<BatchId> removed, List<Receipt> stored) {
        database.commit(session -> {
            keepLastSequence(session);
            for (BatchId batch : removed) {
                session.update("DELETE FROM tarn$receipt WHERE member = ? AND batch = ?", batch.member(), batch.id());
            }
            store(session, stored);
        });
    }

    private static void keepLastSequence(SqlSession session) throws SQLException {
        session.update("UPDATE tarn$identity SET dropped_sequence = ?", session.queryLong(LAST_SEQUENCE));
        updateIdentityChecksum(session);
    }

    /**
     * Gives checksums to some of the rows that an earlier release wrote, and returns whether any are left.
     *
     * @param first runs in the transaction that creates the checksum table
     */
    public boolean addChecksums(SqlDatabase.SqlWrite first) {
        Long known = database.read(ChecksumTable::readAll).get(UNCHECKED_UP_TO);
        if (known != null && known == 0) {
            return false;
        }
        database.commit(session -> {
            if (!ChecksumTable.exists(session)) {
                ChecksumTable.create(session);
                updateIdentityChecksum(session);
                first.run(session);
            }
            // Newest first, since those decide the high-water marks.
            long upTo = known == null ? Long.MAX_VALUE : known;
            List<Long> sequences = new ArrayList<>();
            for (Optional<ReceiptRowCodec.DecodedReceipt> row : session.queryList(
                    SELECT + "WHERE sequence <= ? ORDER BY sequence DESC LIMIT ?",
                    found -> {
                        sequences.add(found.getLong(1));
                        return ReceiptRowCodec.tryRead(found);
                    },
                    upTo,
                    CHECKSUMS_PER_COMMIT)) {
                if (row.isPresent() && !row.get().hasChecksum()) {
                    Receipt.Change old = row.get().change();
                    session.update(
                            "UPDATE tarn$receipt SET notes = ? WHERE sequence = ?",
                            ReceiptRowCodec.encodeNotes(old.sequence(), old.receipt()),
                            old.sequence());
                }
            }
            boolean last = sequences.size() < CHECKSUMS_PER_COMMIT;
            ChecksumTable.put(
                    session, UNCHECKED_UP_TO, last ? 0 : Math.min(upTo, sequences.get(sequences.size() - 1)) - 1);
        });
        return true;
    }

    public String incarnation() {
        return database.read(session -> {
            DatabaseIdentity identity = DatabaseIdentity.read(session);
            if (ChecksumTable.readAll(session).getOrDefault(IDENTITY, identity.checksum()) != identity.checksum()) {
                throw ChecksumTable.mismatch("its identity");
            }
            return identity.incarnation();
        });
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
        return database.read(session -> session.queryList(
                SELECT + "WHERE sequence > ? ORDER BY sequence LIMIT ?", ReceiptRowCodec::read, afterSequence, limit));
    }

    public long lastSequence() {
        return database.read(session -> session.queryLong(LAST_SEQUENCE));
    }

    public long lastBatchId(int member) {
        return before(member, Long.MAX_VALUE, 1).stream()
                .mapToLong(receipt -> receipt.batch().id())
                .findFirst()
                .orElse(0);
    }

    public Map<Integer, Long> lastRowIds(String table) {
        Map<Integer, Long> last = new HashMap<>();
        database.read(session ->
                        session.queryList(LAST_RECEIPTS, row -> lastOfMember(row, table), table, table, table, table))
                .forEach(receipt -> last.put(receipt.batch().member(), receipt.lastRowId()));
        return last;
    }

    /** The index has no checksum, so what it says is compared with the receipt that it leads to. */
    private static Receipt lastOfMember(ResultSet row, String table) throws SQLException {
        Receipt receipt = ReceiptRowCodec.read(row).receipt();
        if (!receipt.table().equals(table)
                || receipt.batch().member() != row.getLong(12)
                || receipt.lastRowId() != row.getLong(13)) {
            throw ChecksumTable.mismatch("the index of the receipts of table '" + table + "'");
        }
        return receipt;
    }

    /** Reads every receipt, and fails at the first that is damaged. */
    public void verify(Cancellation cancellation) {
        incarnation();
        // Reading a receipt checks it.
        ReceiptPager.inCommitOrder(this::changes, cancellation).forEach(change -> {});
    }

    private List<Receipt> select(String clauses, Object... arguments) {
        return database.read(session -> session.queryList(
                SELECT + clauses, row -> ReceiptRowCodec.read(row).receipt(), arguments));
    }

    private static void updateIdentityChecksum(SqlSession session) throws SQLException {
        ChecksumTable.put(session, IDENTITY, DatabaseIdentity.read(session).checksum());
    }

    private record DatabaseIdentity(String incarnation, long droppedSequence) {
        static DatabaseIdentity read(SqlSession session) throws SQLException {
            return session.queryFirst(
                            "SELECT incarnation, dropped_sequence FROM tarn$identity",
                            row -> new DatabaseIdentity(String.valueOf(row.getString(1)), row.getLong(2)))
                    .orElseThrow(() -> ChecksumTable.mismatch("its identity"));
        }

        long checksum() {
            return ChecksumTable.compute(incarnation + " " + droppedSequence);
        }
    }
}
