package tarn.api.store;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Rows;
import tarn.api.data.Schema;

/**
 * A consecutive range of one member's rows of one table. Each member numbers the rows that it accepts, and every
 * replica stores them in that order, so one number says how much of them a node holds.
 *
 * @param write the rows, less any that were dropped, and the receipts whose {@code lastRowId} lies in the range
 * @param after the {@code row_id} that the range follows
 * @param upTo its last {@code row_id}; equal to {@code after} in an empty segment
 * @param senderMarks the high-water marks of the member that sends it, as far as that has applied the table's primary
 *     key; null until the segment's own member has stored it
 * @param appliedDrops the drops that its sender had applied before it read the rows
 */
public record RowSegment(
        int member,
        long after,
        long upTo,
        Write write,
        @Nullable Map<Integer, Long> senderMarks,
        List<DropRecord> appliedDrops) {
    public RowSegment(int member, long after, long upTo, Write write) {
        this(member, after, upTo, write, null, List.of());
    }

    /** An empty segment, which marks a position in a member's rows. */
    public static RowSegment at(String table, int member, long rowId) {
        return new RowSegment(
                member, rowId, rowId, new Write(table, Schema.EMPTY, Rows.of(List.of()), List.of(), null));
    }

    public static List<RowSegment> nonEmpty(List<RowSegment> segments) {
        return segments.stream().filter(segment -> !segment.isEmpty()).toList();
    }

    /** How many row ids some segments span. */
    public static long rows(List<RowSegment> segments) {
        return segments.stream()
                .filter(segment -> !segment.isChange())
                .mapToLong(segment -> segment.upTo - segment.after)
                .sum();
    }

    public RowSegment withWrite(Write replacement) {
        return new RowSegment(member, after, upTo, replacement, senderMarks, appliedDrops);
    }

    public RowSegment sentWith(Map<Integer, Long> marks) {
        return new RowSegment(member, after, upTo, write, marks, appliedDrops);
    }

    public RowSegment readAfter(List<DropRecord> drops) {
        return new RowSegment(member, after, upTo, write, senderMarks, drops);
    }

    /** Whether it holds changes and not rows. Its blocks are then the new values of the updated rows. */
    public boolean isChange() {
        return HighWaterMarks.countsChanges(member);
    }

    public String table() {
        return write.table();
    }

    public boolean isEmpty() {
        return upTo == after;
    }
}
