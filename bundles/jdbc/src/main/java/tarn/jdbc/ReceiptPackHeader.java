package tarn.jdbc;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.stream.Collectors;
import tarn.api.store.Receipt;

/** The columns of a row of {@code tarn$receipt_pack} that say what it holds, so that a search need not decode it. */
record ReceiptPackHeader(
        long id,
        String table,
        int member,
        long firstRowId,
        long lastRowId,
        long firstSequence,
        long lastSequence,
        Receipt.Totals totals) {
    static final String COLUMNS = "id, table_name, member, first_row_id, last_row_id, first_sequence, last_sequence,"
            + " batch_count, row_count, first_batch, last_batch, first_time, last_time, checksum";

    /** @param receipts of one table and member, in the order of their rows */
    static ReceiptPackHeader of(long id, List<Receipt.Change> receipts) {
        Receipt first = receipts.get(0).receipt();
        LongSummaryStatistics sequences =
                receipts.stream().mapToLong(Receipt.Change::sequence).summaryStatistics();
        return new ReceiptPackHeader(
                id,
                first.table(),
                first.batch().member(),
                first.lastRowId(),
                receipts.get(receipts.size() - 1).receipt().lastRowId(),
                sequences.getMin(),
                sequences.getMax(),
                receipts.stream()
                        .map(each -> Receipt.Totals.of(each.receipt()))
                        .reduce(Receipt.Totals::plus)
                        .orElseThrow());
    }

    /** Reads the {@link #COLUMNS}, and fails if they are damaged. */
    static ReceiptPackHeader read(ResultSet row) throws SQLException {
        ReceiptPackHeader header = new ReceiptPackHeader(
                row.getLong(1),
                String.valueOf(row.getString(2)),
                row.getInt(3),
                row.getLong(4),
                row.getLong(5),
                row.getLong(6),
                row.getLong(7),
                readTotals(row, 8));
        if (header.checksum() != row.getLong(14)) {
            throw header.mismatch();
        }
        return header;
    }

    static Receipt.Totals readTotals(ResultSet row, int first) throws SQLException {
        return new Receipt.Totals(
                row.getLong(first),
                row.getLong(first + 1),
                row.getLong(first + 2),
                row.getLong(first + 3),
                row.getLong(first + 4),
                row.getLong(first + 5));
    }

    /** The values of the {@link #COLUMNS} before the checksum. */
    List<Object> values() {
        return List.of(
                id,
                table,
                member,
                firstRowId,
                lastRowId,
                firstSequence,
                lastSequence,
                totals.batches(),
                totals.rows(),
                totals.firstId(),
                totals.lastId(),
                totals.firstMicros(),
                totals.lastMicros());
    }

    long checksum() {
        return ChecksumTable.compute(values().stream().map(Object::toString).collect(Collectors.joining(" ")));
    }

    SQLException mismatch() {
        return ChecksumTable.mismatch("the pack of receipts of batches %d to %d of table '%s'"
                .formatted(totals.firstId(), totals.lastId(), table));
    }
}
