package tarn.query.engine.view;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Rows;
import tarn.api.node.ErrorLog;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.MaterializedView;
import tarn.api.query.Op;
import tarn.api.store.DatabaseCatalog;
import tarn.api.store.DropRecord;
import tarn.api.store.HighWaterMarks;
import tarn.columns.filter.RowFilter;
import tarn.columns.time.Timestamps;
import tarn.columns.vector.VectorOps;
import tarn.query.engine.frozen.FreezeLog;
import tarn.query.engine.frozen.FrozenRanges;

/** Tells senders and the error log how many rows have arrived for frozen buckets, and so stay out of a view. */
final class LateRowReporter {
    private final DatabaseCatalog databases;
    private final FreezeLog freezes;
    private final ErrorLog errors;
    private final Map<String, ReportedRows> reported = new HashMap<>();

    private record ReportedRows(FrozenRanges frozen, Map<Integer, Long> marks) {}

    LateRowReporter(DatabaseCatalog databases, FreezeLog freezes, ErrorLog errors) {
        this.databases = databases;
        this.freezes = freezes;
        this.errors = errors;
    }

    /** Reports the rows that have arrived since the last call. */
    synchronized void report(MaterializedView view) {
        FrozenRanges frozen = freezes.ranges(view.dbms(), view.id());
        ReportedRows last = reported.get(view.id());
        Map<Integer, Long> since = last != null && last.frozen.equals(frozen) ? last.marks : frozen.frontier();
        Map<Integer, Long> marks = Map.copyOf(databases.highWaterMarks(view.dbms(), view.table()));
        if (!HighWaterMarks.covers(since, marks)) {
            Expr arrived =
                    Expr.test(Op.AND, Expr.test(Op.NOT, HighWaterMarks.rowsOf(since)), HighWaterMarks.rowsOf(marks));
            for (DropRecord.PartitionRange range : freezes.closedRanges(view)) {
                long rows = count(view, Expr.test(Op.AND, range.condition(), arrived));
                if (rows > 0) {
                    errors.add(message(view, rows, range));
                }
            }
        }
        reported.put(view.id(), new ReportedRows(frozen, HighWaterMarks.max(since, marks)));
    }

    /** Describes those of a load's rows that fall into frozen buckets. */
    List<String> describeIncoming(MaterializedView view, Rows incoming) {
        List<DropRecord.PartitionRange> ranges = freezes.closedRanges(view);
        long[] rows = new long[ranges.size()];
        if (!ranges.isEmpty()) {
            incoming.forEach(block -> {
                for (int i = 0; i < rows.length; i++) {
                    rows[i] += countWithin(ranges.get(i), block);
                }
            });
        }
        return IntStream.range(0, rows.length)
                .filter(i -> rows[i] > 0)
                .mapToObj(i -> message(view, rows[i], ranges.get(i)))
                .toList();
    }

    private static int countWithin(DropRecord.PartitionRange range, Block block) {
        int column = block.names().indexOf(range.column());
        return column >= 0 && block.vectors().get(column).type() == ColumnType.TIMESTAMP
                ? new RowFilter(range.condition()).select(block).count()
                : 0;
    }

    private static String message(MaterializedView view, long rows, DropRecord.PartitionRange range) {
        return "%d row(s) of %s.%s stay out of the materialized view '%s', because %s."
                .formatted(rows, view.dbms(), view.table(), view.name(), describe(range));
    }

    synchronized void forget(String viewId) {
        reported.remove(viewId);
    }

    static String describe(DropRecord.PartitionRange range) {
        return "its buckets are frozen where " + range.column()
                + (Timestamps.isValid(range.from()) ? " is from " + Timestamps.formatUtc(range.from()) + " and" : " is")
                + " before " + Timestamps.formatUtc(range.to());
    }

    private long count(MaterializedView view, Expr condition) {
        long[] rows = {0};
        Fragment count =
                new Fragment(view.table(), condition, new Fragment.Group(List.of(), List.of(Aggregate.COUNT_ROWS)));
        databases.scanIncludingHeldBack(view.dbms(), count, new Cancellation(), block -> {
            rows[0] += Arrays.stream(VectorOps.longs(block.vectors().get(0)), 0, block.rows())
                    .sum();
            return true;
        });
        return rows[0];
    }
}
