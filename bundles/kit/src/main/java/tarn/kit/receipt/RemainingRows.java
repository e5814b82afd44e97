package tarn.kit.receipt;

import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import tarn.api.command.Cancellation;
import tarn.api.data.Column;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Op;
import tarn.api.store.DatabaseCatalog;
import tarn.api.store.HighWaterMarks;
import tarn.api.store.Receipt;

/** Counts the rows that batches still have in a table, those that are held back included. */
public record RemainingRows(DatabaseCatalog databases, String dbms, String table) {
    /** False if no partition was dropped and nothing was changed, so that every receipt still has its rows. */
    public boolean mayHaveLostRows() {
        return databases.drops(dbms, table).stream().anyMatch(drop -> drop.range() != null)
                || databases.lastRowIds(dbms, table).keySet().stream().anyMatch(HighWaterMarks::countsChanges);
    }

    public long of(Receipt receipt) {
        return byBatchId(List.of(receipt)).getOrDefault(receipt.batch().id(), 0L);
    }

    /** The counts of some batches of one member. One without rows is absent. */
    public Map<Long, Long> byBatchId(List<Receipt> receipts) {
        LongSummaryStatistics ids =
                receipts.stream().mapToLong(receipt -> receipt.batch().id()).summaryStatistics();
        Expr rows = Expr.test(
                Op.AND,
                HighWaterMarks.rowsOf(
                        receipts.get(0).batch().member(),
                        receipts.stream()
                                .mapToLong(RemainingRows::rowIdBefore)
                                .min()
                                .orElseThrow(),
                        receipts.stream().mapToLong(Receipt::lastRowId).max().orElseThrow()),
                HighWaterMarks.compare(Column.TSD_ID, Op.GREATER_OR_EQUAL, ids.getMin()),
                HighWaterMarks.compare(Column.TSD_ID, Op.LESS_OR_EQUAL, ids.getMax()));
        return count(rows, List.of(Expr.column(Column.TSD_ID)));
    }

    /** How many of a member's rows are stored after one {@code row_id} and up to another. */
    public long inRange(int member, long after, long upTo) {
        return count(HighWaterMarks.rowsOf(member, after, upTo), List.of()).getOrDefault(0L, 0L);
    }

    /** The counts by the one key, or under 0 if there is none. */
    private Map<Long, Long> count(Expr rows, List<Expr> keys) {
        Map<Long, Long> counts = new HashMap<>();
        Fragment counting = new Fragment(table, rows, new Fragment.Group(keys, List.of(Aggregate.COUNT_ROWS)));
        databases.scanIncludingHeldBack(dbms, counting, new Cancellation(), block -> {
            for (int row = 0; row < block.rows(); row++) {
                if (block.vectors().get(keys.size()).get(row) instanceof Long count && count > 0) {
                    long key = !keys.isEmpty() && block.vectors().get(0).get(row) instanceof Long id ? id : 0;
                    counts.merge(key, count, Long::sum);
                }
            }
            return true;
        });
        return counts;
    }

    /** Other batches' rows can lie between those of a streamed batch, and a stand-in may stand for one. */
    private static long rowIdBefore(Receipt receipt) {
        if (receipt.notes().containsKey(Receipt.STREAMED) || receipt.isStandIn()) {
            return receipt.number(Receipt.AFTER);
        }
        return receipt.lastRowId() - receipt.rowsLoaded();
    }
}
