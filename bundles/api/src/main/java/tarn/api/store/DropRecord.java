package tarn.api.store;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.query.Expr;
import tarn.api.query.Op;

/**
 * The record of a dropped table or dropped partitions. It covers only the rows that the dropping node held, so it needs
 * no clock and never takes rows that arrive later.
 *
 * @param frontier for each member, the last {@code row_id} covered
 * @param range the partitions; null for the whole table
 */
public record DropRecord(
        String dbms,
        String table,
        Map<Integer, Long> frontier,
        @Nullable PartitionRange range) {
    public DropRecord {
        frontier = Map.copyOf(frontier);
    }

    /** Reads {@link #text()}. */
    public static DropRecord parse(String text) {
        String[] words = text.split(" ", -1);
        PartitionRange range = words.length == 3
                ? null
                : new PartitionRange(words[3], Long.parseLong(words[4]), Long.parseLong(words[5]));
        return new DropRecord(words[0], words[1], HighWaterMarks.parse(words[2]), range);
    }

    /** The one line in which a drop is saved and sent. */
    public String text() {
        String whole = dbms + " " + table + " " + HighWaterMarks.format(frontier);
        return range == null ? whole : whole + " " + range.column() + " " + range.from() + " " + range.to();
    }

    /** Whether this drop removes every row that another does. */
    public boolean includes(DropRecord other) {
        return dbms.equals(other.dbms)
                && table.equals(other.table)
                && HighWaterMarks.covers(frontier, other.frontier)
                && (range == null || (other.range != null && range.includes(other.range)));
    }

    /**
     * The times of a column from one microsecond up to, but not including, another. A drop that is saved or sent names
     * the column by its {@linkplain tarn.api.data.TableProperties#identity identity}, which a rename does not change.
     */
    public record PartitionRange(String column, long from, long to) {
        /** Every time before one. */
        public static PartitionRange before(String column, long to) {
            return new PartitionRange(column, Long.MIN_VALUE, to);
        }

        public PartitionRange withColumn(String other) {
            return new PartitionRange(other, from, to);
        }

        /** The condition that a row is in the range. */
        public Expr condition() {
            Column time = new Column(column, ColumnType.TIMESTAMP);
            Expr before = HighWaterMarks.compare(time, Op.LESS, to);
            return from == Long.MIN_VALUE
                    ? before
                    : Expr.test(Op.AND, HighWaterMarks.compare(time, Op.GREATER_OR_EQUAL, from), before);
        }

        boolean includes(PartitionRange other) {
            return column.equals(other.column) && from <= other.from && other.to <= to;
        }
    }
}
