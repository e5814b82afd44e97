package tarn.jdbc;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.ToLongFunction;
import tarn.api.command.Cancellation;
import tarn.api.store.BatchId;
import tarn.api.store.Receipt;

/**
 * The table {@code tarn$receipt_pack}, whose rows each hold a run of one member's receipts for one table. The runs of a
 * member and table do not overlap in {@code row_id}. The caller provides a snapshot or a transaction.
 */
final class ReceiptPackTable {
    static final String TABLES = """
            CREATE TABLE tarn$receipt_pack (
                id %1$s PRIMARY KEY, table_name TEXT NOT NULL, member INTEGER NOT NULL,
                first_row_id %1$s NOT NULL, last_row_id %1$s NOT NULL,
                first_sequence %1$s NOT NULL, last_sequence %1$s NOT NULL,
                batch_count %1$s NOT NULL, row_count %1$s NOT NULL, first_batch %1$s NOT NULL, last_batch %1$s NOT NULL,
                first_time %1$s NOT NULL, last_time %1$s NOT NULL, checksum %1$s NOT NULL,
                receipts_checksum %1$s NOT NULL, receipts %2$s NOT NULL);
            CREATE INDEX tarn$receipt_pack$row ON tarn$receipt_pack (table_name, member, last_row_id);
            CREATE INDEX tarn$receipt_pack$batch ON tarn$receipt_pack (member, last_batch);
            CREATE INDEX tarn$receipt_pack$sequence ON tarn$receipt_pack (first_sequence);
            CREATE TABLE tarn$receipt_hash (
                table_name TEXT NOT NULL, first_key %1$s NOT NULL, checksum %1$s NOT NULL, entries %2$s NOT NULL,
                PRIMARY KEY (table_name, first_key));
            """;

    private static final int MAX_RECEIPTS = 256;
    private static final int MAX_NOTE_CHARS = 64 << 10;

    /** Packs of different tables interleave. This bound on their ids and sequence numbers keeps a search short. */
    private static final long MAX_SPAN = 16_384;

    private static final int HEADERS_PER_PAGE = 256;
    private static final int CONTENT_COLUMN = 15;

    private final SqlSession session;

    ReceiptPackTable(SqlSession session) {
        this.session = session;
    }

    static boolean isInSqliteFile(SqlSession session) throws SQLException {
        return session.queryLong("SELECT count(*) FROM sqlite_schema WHERE name = 'tarn$receipt_pack'") > 0;
    }

    /** The last {@code row_id} that a member's packs for a table cover; -1 if there are none. */
    long lastRowId(String table, int member) throws SQLException {
        return last(table, member).map(ReceiptPackHeader::lastRowId).orElse(-1L);
    }

    /** Packs receipts of one member and table, which are in the order of their rows and past {@link #lastRowId}. */
    void append(List<Receipt.Change> receipts) throws SQLException {
        Receipt first = receipts.get(0).receipt();
        Optional<ReceiptPackHeader> unfilled = last(first.table(), first.batch().member())
                .filter(header -> header.totals().batches() < MAX_RECEIPTS);
        List<Receipt.Change> rest = new ArrayList<>();
        long nextId = session.queryLong("SELECT max(id) FROM tarn$receipt_pack") + 1;
        long id = unfilled.isPresent() ? unfilled.get().id() : nextId++;
        if (unfilled.isPresent()) {
            rest.addAll(read(id));
        }
        Set<Long> indexed = ReceiptHashIndex.keysOf(id, rest);
        rest.addAll(receipts);
        Set<Long> keys = new HashSet<>();
        for (int from = 0; from < rest.size(); id = nextId++) {
            List<Receipt.Change> run = rest.subList(from, endOfRun(rest, from));
            write(id, run);
            keys.addAll(ReceiptHashIndex.keysOf(id, run));
            from += run.size();
        }
        keys.removeAll(indexed);
        new ReceiptHashIndex(session, first.table()).update(keys, Set.of());
    }

    /** Takes out the packed receipts of the same batches as some receipts of one member and table. */
    void remove(List<Receipt> receipts, BiPredicate<Receipt, Receipt> packedAndGiven) throws SQLException {
        Map<Long, Receipt> byId = new HashMap<>();
        receipts.forEach(receipt -> byId.put(receipt.batch().id(), receipt));
        String table = receipts.get(0).table();
        Set<Long> keys = new HashSet<>();
        for (ReceiptPackHeader header : holding(
                receipts.get(0).batch().member(), Collections.min(byId.keySet()), Collections.max(byId.keySet()))) {
            if (header.table().equals(table)) {
                List<Receipt.Change> before = read(header.id());
                List<Receipt.Change> after = new ArrayList<>(before);
                if (after.removeIf(packed -> {
                    Receipt given = byId.get(packed.receipt().batch().id());
                    return given != null && packedAndGiven.test(packed.receipt(), given);
                })) {
                    write(header.id(), after);
                    keys.addAll(ReceiptHashIndex.keysOf(header.id(), before));
                    keys.removeAll(ReceiptHashIndex.keysOf(header.id(), after));
                }
            }
        }
        new ReceiptHashIndex(session, table).update(Set.of(), keys);
    }

    void dropTable(String table) throws SQLException {
        session.update("DELETE FROM tarn$receipt_pack WHERE table_name = ?", table);
        session.update("DELETE FROM tarn$receipt_hash WHERE table_name = ?", table);
    }

    Optional<Receipt> find(BatchId batch) throws SQLException {
        for (ReceiptPackHeader header : holding(batch.member(), batch.id(), batch.id())) {
            for (Receipt.Change packed : read(header.id())) {
                if (packed.receipt().batch().equals(batch)) {
                    return Optional.of(packed.receipt());
                }
            }
        }
        return Optional.empty();
    }

    List<Receipt.Change> withHash(String table, String hash) throws SQLException {
        List<Long> ids = hash.equals("0")
                ? session.queryList(
                        "SELECT id FROM tarn$receipt_pack WHERE table_name = ?", row -> row.getLong(1), table)
                : new ReceiptHashIndex(session, table).find(hash).packIds();
        List<Receipt.Change> found = new ArrayList<>();
        for (long id : ids) {
            read(id).stream().filter(each -> each.receipt().hash().equals(hash)).forEach(found::add);
        }
        return found;
    }

    /** This and the next two add the packed receipts to a page of unpacked ones. */
    List<Receipt.Change> after(List<Receipt.Change> page, String table, int member, long rowId, int limit)
            throws SQLException {
        return merge(
                page,
                headersAfter(table, member, rowId, limit),
                ReceiptPackHeader::firstRowId,
                change -> change.receipt().lastRowId(),
                rowId,
                limit);
    }

    List<Receipt.Change> before(List<Receipt.Change> page, int member, long batchId, int limit) throws SQLException {
        List<ReceiptPackHeader> packs = new ArrayList<>(holding(member, batchId, batchId));
        packs.addAll(headers("member = ? AND last_batch < ? ORDER BY last_batch DESC LIMIT ?", member, batchId, limit));
        return merge(
                page,
                packs,
                header -> -header.totals().lastId(),
                change -> -change.receipt().batch().id(),
                -batchId,
                limit);
    }

    List<Receipt.Change> changes(List<Receipt.Change> page, long sequence, int limit) throws SQLException {
        List<ReceiptPackHeader> packs = new ArrayList<>(headers(
                "first_sequence BETWEEN ? AND ? AND last_sequence > ?", sequence - MAX_SPAN, sequence, sequence));
        packs.addAll(headers("first_sequence > ? ORDER BY first_sequence LIMIT ?", sequence, limit));
        return merge(page, packs, ReceiptPackHeader::firstSequence, Receipt.Change::sequence, sequence, limit);
    }

    /** The receipts of the next packs by id, each with its pack's id in place of a sequence number. */
    List<Receipt.Change> inPacksAfter(long id, int packs) throws SQLException {
        List<Receipt.Change> receipts = new ArrayList<>();
        for (ReceiptPackHeader header : headers("id > ? ORDER BY id LIMIT ?", id, packs)) {
            read(header.id()).forEach(packed -> receipts.add(new Receipt.Change(header.id(), packed.receipt())));
        }
        return receipts;
    }

    /** Reads every pack and leaf, and fails if one is damaged or they disagree. */
    void verify(Cancellation cancellation) throws SQLException {
        Map<String, Long> sumsOfKeys = new HashMap<>();
        session.queryList("SELECT DISTINCT table_name FROM tarn$receipt_hash", row -> String.valueOf(row.getString(1)))
                .forEach(table -> sumsOfKeys.put(table, 0L));
        for (long after = 0; ; ) {
            cancellation.check();
            List<ReceiptPackHeader> page = headers("id > ? ORDER BY id LIMIT ?", after, HEADERS_PER_PAGE);
            if (page.isEmpty() || page.get(page.size() - 1).id() <= after) {
                break;
            }
            for (ReceiptPackHeader header : page) {
                ReceiptHashIndex.keysOf(header.id(), read(header.id()))
                        .forEach(key -> sumsOfKeys.merge(header.table(), key, Long::sum));
            }
            after = page.get(page.size() - 1).id();
        }
        for (Map.Entry<String, Long> table : sumsOfKeys.entrySet()) {
            ReceiptHashIndex index = new ReceiptHashIndex(session, table.getKey());
            if (index.sumOfKeys() != table.getValue()) {
                throw index.mismatch();
            }
        }
    }

    /** The first receipts by a key that is above a bound. A pack is decoded only if it can add to them. */
    private List<Receipt.Change> merge(
            List<Receipt.Change> page,
            List<ReceiptPackHeader> packs,
            ToLongFunction<ReceiptPackHeader> leastKey,
            ToLongFunction<Receipt.Change> key,
            long above,
            int limit)
            throws SQLException {
        List<Receipt.Change> first = new ArrayList<>(page);
        for (ReceiptPackHeader header :
                packs.stream().sorted(Comparator.comparingLong(leastKey)).toList()) {
            if (first.size() == limit && leastKey.applyAsLong(header) > key.applyAsLong(first.get(limit - 1))) {
                break;
            }
            read(header.id()).stream()
                    .filter(each -> key.applyAsLong(each) > above)
                    .forEach(first::add);
            first.sort(Comparator.comparingLong(key));
            first.subList(Math.min(limit, first.size()), first.size()).clear();
        }
        return first;
    }

    private static int endOfRun(List<Receipt.Change> receipts, int from) {
        LongSummaryStatistics sequences = new LongSummaryStatistics();
        LongSummaryStatistics ids = new LongSummaryStatistics();
        long noteChars = 0;
        int end = from;
        for (; end < receipts.size() && end - from < MAX_RECEIPTS && noteChars < MAX_NOTE_CHARS; end++) {
            Receipt receipt = receipts.get(end).receipt();
            sequences.accept(receipts.get(end).sequence());
            ids.accept(receipt.batch().id());
            if (sequences.getMax() - sequences.getMin() > MAX_SPAN || ids.getMax() - ids.getMin() > MAX_SPAN) {
                break;
            }
            for (String note : receipt.notes().values()) {
                noteChars += note.length();
            }
        }
        return end;
    }

    private Optional<ReceiptPackHeader> last(String table, int member) throws SQLException {
        return headers("table_name = ? AND member = ? ORDER BY last_row_id DESC LIMIT 1", table, member).stream()
                .findFirst();
    }

    /** The packs whose batch ids reach into a range. */
    private List<ReceiptPackHeader> holding(int member, long firstId, long lastId) throws SQLException {
        long end = Math.max(lastId, lastId + MAX_SPAN);
        return headers("member = ? AND last_batch BETWEEN ? AND ? AND first_batch <= ?", member, firstId, end, lastId);
    }

    List<ReceiptPackHeader> headersAfter(String table, int member, long rowId, int limit) throws SQLException {
        return headers(
                "table_name = ? AND member = ? AND last_row_id > ? ORDER BY last_row_id LIMIT ?",
                table,
                member,
                rowId,
                limit);
    }

    private List<ReceiptPackHeader> headers(String clauses, Object... arguments) throws SQLException {
        return session.queryList(
                "SELECT " + ReceiptPackHeader.COLUMNS + " FROM tarn$receipt_pack WHERE " + clauses,
                ReceiptPackHeader::read,
                arguments);
    }

    List<Receipt.Change> read(long id) throws SQLException {
        return session.queryFirst(
                        "SELECT " + ReceiptPackHeader.COLUMNS
                                + ", receipts_checksum, receipts FROM tarn$receipt_pack WHERE id = ?",
                        row -> {
                            ReceiptPackHeader header = ReceiptPackHeader.read(row);
                            byte[] bytes = Objects.requireNonNullElse(row.getBytes(CONTENT_COLUMN + 1), new byte[0]);
                            if (checksum(header, bytes) != row.getLong(CONTENT_COLUMN)) {
                                throw header.mismatch();
                            }
                            return ReceiptPackCodec.decode(header, bytes);
                        },
                        id)
                .orElseThrow(() -> ChecksumTable.mismatch("the list of the packs of receipts"));
    }

    private void write(long id, List<Receipt.Change> receipts) throws SQLException {
        session.update("DELETE FROM tarn$receipt_pack WHERE id = ?", id);
        if (!receipts.isEmpty()) {
            ReceiptPackHeader header = ReceiptPackHeader.of(id, receipts);
            byte[] bytes = ReceiptPackCodec.encode(receipts);
            List<Object> values = new ArrayList<>(header.values());
            values.addAll(List.of(header.checksum(), checksum(header, bytes), bytes));
            session.update(
                    "INSERT INTO tarn$receipt_pack VALUES (?" + ", ?".repeat(values.size() - 1) + ")",
                    values.toArray());
        }
    }

    private static long checksum(ReceiptPackHeader header, byte[] receipts) {
        return header.checksum() ^ ChecksumTable.compute(receipts);
    }
}
