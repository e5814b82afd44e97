package tarn.jdbc;

import java.sql.SQLException;

/** The one row of {@code tarn$identity}: what names a database, and what keeps its sequence numbers from repeating. */
record ReceiptIdentity(String incarnation, long droppedSequence) {
    /** The newest receipt may have been packed or removed, and its sequence number must not be reused. */
    static final String LAST_SEQUENCE = """
            SELECT max(n) FROM (
                SELECT dropped_sequence AS n FROM tarn$identity UNION ALL SELECT max(sequence) FROM tarn$receipt) AS known
            """;

    private static final String CHECKSUM_NAME = "identity";

    static String checkedIncarnation(SqlSession session) throws SQLException {
        ReceiptIdentity identity = read(session);
        if (ChecksumTable.readAll(session).getOrDefault(CHECKSUM_NAME, identity.checksum()) != identity.checksum()) {
            throw ChecksumTable.mismatch("its identity");
        }
        return identity.incarnation();
    }

    /** Comes before rows are deleted from {@code tarn$receipt}. */
    static void keepLastSequence(SqlSession session) throws SQLException {
        session.update("UPDATE tarn$identity SET dropped_sequence = ?", session.queryLong(LAST_SEQUENCE));
        updateChecksum(session);
    }

    static void updateChecksum(SqlSession session) throws SQLException {
        ChecksumTable.put(session, CHECKSUM_NAME, read(session).checksum());
    }

    private static ReceiptIdentity read(SqlSession session) throws SQLException {
        return session.queryFirst(
                        "SELECT incarnation, dropped_sequence FROM tarn$identity",
                        row -> new ReceiptIdentity(String.valueOf(row.getString(1)), row.getLong(2)))
                .orElseThrow(() -> ChecksumTable.mismatch("its identity"));
    }

    private long checksum() {
        return ChecksumTable.compute(incarnation + " " + droppedSequence);
    }
}
