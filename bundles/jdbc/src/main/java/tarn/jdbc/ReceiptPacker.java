package tarn.jdbc;

import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import tarn.api.store.HighWaterMarks;
import tarn.api.store.Receipt;

/**
 * Moves receipts from {@code tarn$receipt} into packs. The last receipt of each member and table stays, since it gives
 * the high-water mark.
 */
final class ReceiptPacker {
    private static final int MIN_RECEIPTS = 64;

    /** Writers wait for a commit, so it is kept short. */
    private static final int MAX_RECEIPTS = 512;

    /** Room that the next receipts will take again. */
    private static final int SPARE_PAGES = 32;

    private static final int PAGES_FREED_PER_COMMIT = 64;
    private static final String PAST_ROW = "FROM tarn$receipt WHERE table_name = ? AND member = ? AND last_row_id > ?";

    private static final int RECEIPTS_PER_VACUUM = 256;

    private final SqlDatabase database;
    private final AtomicInteger movedSinceVacuum = new AtomicInteger();

    ReceiptPacker(SqlDatabase database) {
        this.database = database;
    }

    /** Returns whether more are waiting. */
    boolean pack(String table, int member) {
        if (HighWaterMarks.countsChanges(member) || !database.read(session -> isDue(session, table, member))) {
            return false;
        }
        AtomicBoolean more = new AtomicBoolean();
        database.commit(session -> more.set(pack(session, table, member)));
        if (!more.get() && movedSinceVacuum.get() >= RECEIPTS_PER_VACUUM) {
            movedSinceVacuum.set(0);
            database.read(ReceiptPacker::vacuumServer);
        }
        return more.get();
    }

    /** PostgreSQL's own vacuum comes once a minute at most. Until then the moved rows would take room, and slow look-ups. */
    private static SqlSession vacuumServer(SqlSession session) throws SQLException {
        if (!session.isSqlite()) {
            session.execute("VACUUM (SKIP_LOCKED, TRUNCATE false) tarn$receipt, tarn$receipt_pack, tarn$receipt_hash");
        }
        return session;
    }

    /** Gives back a few of the pages of an SQLite file that packed or removed receipts took. */
    static void freePages(SqlSession session) throws SQLException {
        long excess = session.isSqlite() ? session.queryLong("PRAGMA freelist_count") - SPARE_PAGES : 0;
        if (excess > 0) {
            session.execute("PRAGMA incremental_vacuum(" + Math.min(excess, PAGES_FREED_PER_COMMIT) + ")");
        }
    }

    private static boolean isDue(SqlSession session, String table, int member) throws SQLException {
        return session.hasReceiptPacks()
                && session.queryFirst(
                                "SELECT 1 " + PAST_ROW + " ORDER BY last_row_id LIMIT 1 OFFSET " + MIN_RECEIPTS,
                                row -> true,
                                table,
                                member,
                                new ReceiptPackTable(session).lastRowId(table, member))
                        .isPresent();
    }

    private boolean pack(SqlSession session, String table, int member) throws SQLException {
        ReceiptPackTable packs = new ReceiptPackTable(session);
        long after = packs.lastRowId(table, member);
        List<Receipt.Change> receipts = session.queryList(
                "SELECT * " + PAST_ROW + " ORDER BY last_row_id LIMIT " + (MAX_RECEIPTS + 1),
                ReceiptRowCodec::read,
                table,
                member,
                after);
        long end = receipts.isEmpty()
                ? 0
                : receipts.get(receipts.size() - 1).receipt().lastRowId();
        List<Receipt.Change> moved = receipts.stream()
                .filter(change -> change.receipt().lastRowId() < end)
                .toList();
        if (moved.isEmpty()) {
            return false;
        }
        if (!moved.stream()
                .map(Receipt.Change::receipt)
                .allMatch(receipt ->
                        receipt.table().equals(table) && receipt.batch().member() == member)) {
            throw ChecksumTable.mismatch("the index of the receipts of table '" + table + "'");
        }
        // A replaced receipt can be the newest without being the last.
        long lastSequence = session.queryLong(ReceiptIdentity.LAST_SEQUENCE);
        if (moved.stream().anyMatch(change -> change.sequence() == lastSequence)) {
            ReceiptIdentity.keepLastSequence(session);
        }
        session.update("DELETE " + PAST_ROW + " AND last_row_id < ?", table, member, after, end);
        packs.append(moved);
        movedSinceVacuum.addAndGet(moved.size());
        freePages(session);
        return receipts.size() > MAX_RECEIPTS;
    }
}
