package tarn.jdbc;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import tarn.api.command.Cancellation;
import tarn.api.store.BatchId;
import tarn.api.store.HighWaterMarks;
import tarn.api.store.Receipt;
import tarn.kit.receipt.ReceiptPager;

/**
 * The receipts of one database, in SQL that SQLite and PostgreSQL share. Each is stored as a row, and later moves to the
 * {@link ReceiptPackTable}. Every look-up goes by an index, and covers both.
 */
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

    /** Also gives a member's greatest packed batch id, which spares a commit a second statement. */
    private static final String LAST_SEQUENCE_AND_PACKED = "SELECT (" + ReceiptIdentity.LAST_SEQUENCE
            + "), (SELECT max(last_batch) FROM tarn$receipt_pack WHERE member = ?)";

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

    /** This entry holds no checksum, but the greatest sequence number whose receipt may still lack one. */
    private static final String UNCHECKED_UP_TO = "unchecked receipts";

    private static final int CHECKSUMS_PER_COMMIT = 1_000;

    private final SqlDatabase database;
    private final ReceiptPacker packer;

    public ReceiptTable(SqlDatabase database) {
        this.database = database;
        this.packer = new ReceiptPacker(database);
    }

    /** Creates the tables, given the database's names for a 64-bit integer and for bytes. */
    public static void create(SqlSession session, String bigintType, String bytesType) throws SQLException {
        session.execute(TABLES.formatted(bigintType, bytesType));
        session.update(
                "INSERT INTO tarn$identity VALUES (?, 0)", UUID.randomUUID().toString());
        ChecksumTable.create(session);
        ReceiptIdentity.updateChecksum(session);
        ChecksumTable.put(session, UNCHECKED_UP_TO, 0);
        createPacks(session, bigintType, bytesType);
    }

    /** Creates the tables of packed receipts, which earlier versions lack. */
    public static void createPacks(SqlSession session, String bigintType, String bytesType) throws SQLException {
        session.execute(ReceiptPackTable.TABLES.formatted(bigintType, bytesType));
    }

    /** Returns the last receipt's sequence number, or 0 for none. The write lock keeps them in commit order. */
    public static long store(SqlSession session, List<Receipt> receipts) throws SQLException {
        long sequence = receipts.isEmpty() ? 0 : prepareToStore(session, receipts);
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

    /** Takes the receipts' earlier versions out of the packs, and returns the last sequence number. */
    private static long prepareToStore(SqlSession session, List<Receipt> receipts) throws SQLException {
        if (!session.hasReceiptPacks()) {
            return session.queryLong(ReceiptIdentity.LAST_SEQUENCE);
        }
        long sequence = 0;
        for (List<Receipt> group : receipts.stream()
                .collect(Collectors.groupingBy(
                        receipt -> List.of(receipt.table(), receipt.batch().member())))
                .values()) {
            long[] last = session.queryFirst(
                            LAST_SEQUENCE_AND_PACKED,
                            row -> new long[] {row.getLong(1), row.getLong(2)},
                            group.get(0).batch().member())
                    .orElseThrow();
            sequence = last[0];
            List<Receipt> older = group.stream()
                    .filter(receipt -> receipt.batch().id() <= last[1])
                    .toList();
            if (!older.isEmpty()) {
                new ReceiptPackTable(session).remove(older, (packed, given) -> true);
            }
        }
        return sequence;
    }

    public static void dropTable(SqlSession session, String table) throws SQLException {
        ReceiptIdentity.keepLastSequence(session);
        session.update("DELETE FROM tarn$receipt WHERE table_name = ?", table);
        if (session.hasReceiptPacks()) {
            new ReceiptPackTable(session).dropTable(table);
        }
    }

    public void replace(List<BatchId> removed, List<Receipt> stored) {
        database.commit(session -> {
            ReceiptIdentity.keepLastSequence(session);
            ReceiptPackTable packs = new ReceiptPackTable(session);
            for (BatchId batch : removed) {
                session.update("DELETE FROM tarn$receipt WHERE member = ? AND batch = ?", batch.member(), batch.id());
                Optional<Receipt> packed = mayBePacked(session, batch.member()) ? packs.find(batch) : Optional.empty();
                if (packed.isPresent()) {
                    packs.remove(List.of(packed.get()), Receipt::equals);
                }
            }
            store(session, stored);
        });
    }

    void removeUnchanged(List<Receipt> receipts) {
        if (receipts.isEmpty()) {
            return;
        }
        database.commit(session -> {
            ReceiptIdentity.keepLastSequence(session);
            session.updateAll(
                    "DELETE FROM tarn$receipt WHERE member = ? AND batch = ? AND last_row_id = ?",
                    receipts.stream()
                            .map(each -> new Object[] {
                                each.batch().member(), each.batch().id(), each.lastRowId()
                            })
                            .toList());
            if (session.hasReceiptPacks()) {
                new ReceiptPackTable(session)
                        .remove(receipts, (packed, given) -> packed.lastRowId() == given.lastRowId());
            }
            ReceiptPacker.freePages(session);
        });
    }

    /** Packs some of a member's receipts for a table, and returns whether more are waiting. */
    public boolean pack(String table, int member) {
        return packer.pack(table, member);
    }

    void awaitCommits() {
        database.withWriteLock(() -> true);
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
                ReceiptIdentity.updateChecksum(session);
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
        return inSnapshot(ReceiptIdentity::checkedIncarnation);
    }

    public Optional<Receipt> find(BatchId batch) {
        return inSnapshot(session -> {
            List<Receipt.Change> found = select(session, "WHERE member = ? AND batch = ?", batch.member(), batch.id());
            return found.isEmpty() && mayBePacked(session, batch.member())
                    ? new ReceiptPackTable(session).find(batch)
                    : found.stream().findFirst().map(Receipt.Change::receipt);
        });
    }

    public List<Receipt> withHash(String table, String hash) {
        boolean none = hash.equals("0");
        if (!none
                && database.read(session -> session.hasReceiptPacks()
                        && new ReceiptHashIndex(session, table).find(hash).isNowhere())) {
            return List.of();
        }
        return receiptsOf(inSnapshot(session -> {
            // Streamed batches have no hash and stay out of that index, which saves each of their commits a page.
            List<Receipt.Change> found = none
                    ? select(session, "WHERE table_name = ? AND hash = '0'", table)
                    : select(session, "WHERE table_name = ? AND hash = ? AND hash <> '0'", table, hash);
            if (session.hasReceiptPacks()) {
                found.addAll(new ReceiptPackTable(session).withHash(table, hash));
            }
            found.sort(Comparator.comparingLong(Receipt.Change::sequence));
            return found;
        }));
    }

    public List<Receipt> after(String table, int member, long rowId, int limit) {
        return receiptsOf(inSnapshot(session -> {
            List<Receipt.Change> page = select(
                    session,
                    "WHERE table_name = ? AND member = ? AND last_row_id > ? ORDER BY last_row_id LIMIT ?",
                    table,
                    member,
                    rowId,
                    limit);
            return mayBePacked(session, member)
                    ? new ReceiptPackTable(session).after(page, table, member, rowId, limit)
                    : page;
        }));
    }

    public List<Receipt> before(int member, long batchId, int limit) {
        return receiptsOf(inSnapshot(session -> {
            List<Receipt.Change> page = select(
                    session, "WHERE member = ? AND batch < ? ORDER BY batch DESC LIMIT ?", member, batchId, limit);
            return mayBePacked(session, member)
                    ? new ReceiptPackTable(session).before(page, member, batchId, limit)
                    : page;
        }));
    }

    public List<Receipt.Change> changes(long afterSequence, int limit) {
        return inSnapshot(session -> {
            List<Receipt.Change> page = selectChanges(session, afterSequence, limit);
            return session.hasReceiptPacks() ? new ReceiptPackTable(session).changes(page, afterSequence, limit) : page;
        });
    }

    /** Like {@link #changes}, without the packed receipts. A salvage reads these apart from the packs. */
    public List<Receipt.Change> unpackedChanges(long afterSequence, int limit) {
        return database.read(session -> selectChanges(session, afterSequence, limit));
    }

    /** The receipts of the packs that follow an id, each with its pack's id in place of a sequence number. */
    public List<Receipt.Change> inPacksAfter(long packId, int packs) {
        return inSnapshot(session ->
                session.hasReceiptPacks() ? new ReceiptPackTable(session).inPacksAfter(packId, packs) : List.of());
    }

    public Optional<Receipt.Totals> totals(String table, int member, long afterRowId, long fromMicros, long toMicros) {
        return inSnapshot(new ReceiptSummation(table, member, afterRowId, fromMicros, toMicros)::run);
    }

    public long lastSequence() {
        return database.read(session -> session.queryLong(ReceiptIdentity.LAST_SEQUENCE));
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
        ReceiptPager.inCommitOrder(this::unpackedChanges, cancellation).forEach(change -> {});
        inSnapshot(session -> {
            if (session.hasReceiptPacks()) {
                new ReceiptPackTable(session).verify(cancellation);
            }
            return session;
        });
    }

    /** A receipt that is moving to a pack or out of one is then seen exactly once. */
    private <T> T inSnapshot(SqlDatabase.SqlRead<T> queries) {
        return database.read(session -> session.inSnapshot(queries));
    }

    private static boolean mayBePacked(SqlSession session, int member) throws SQLException {
        return !HighWaterMarks.countsChanges(member) && session.hasReceiptPacks();
    }

    private static List<Receipt.Change> selectChanges(SqlSession session, long after, int limit) throws SQLException {
        return select(session, "WHERE sequence > ? ORDER BY sequence LIMIT ?", after, limit);
    }

    private static List<Receipt.Change> select(SqlSession session, String clauses, Object... arguments)
            throws SQLException {
        return session.queryList(SELECT + clauses, ReceiptRowCodec::read, arguments);
    }

    private static List<Receipt> receiptsOf(List<Receipt.Change> changes) {
        return changes.stream().map(Receipt.Change::receipt).toList();
    }
}
