package tarn.api.store;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.query.Expr;
import tarn.api.query.Op;

/** Operations on a table's high-water marks: for each member, the last {@code row_id} that a node has stored. */
public final class HighWaterMarks {
    private HighWaterMarks() {}

    /** The marks as {@code member=row_id}, separated by commas. */
    public static String format(Map<Integer, Long> marks) {
        return new TreeMap<>(marks)
                .entrySet().stream()
                        .map(entry -> entry.getKey() + "=" + entry.getValue())
                        .collect(Collectors.joining(","));
    }

    /** Reads {@link #format}. */
    public static Map<Integer, Long> parse(String text) {
        return Arrays.stream(text.split(",", -1))
                .map(entry -> entry.split("=", -1))
                .collect(Collectors.toMap(pair -> Integer.valueOf(pair[0]), pair -> Long.valueOf(pair[1])));
    }

    /** The higher mark for each member. */
    public static Map<Integer, Long> max(Map<Integer, Long> one, Map<Integer, Long> other) {
        if (other.isEmpty()) {
            return one;
        }
        Map<Integer, Long> merged = new HashMap<>(one);
        other.forEach((member, rowId) -> merged.merge(member, rowId, Math::max));
        return Map.copyOf(merged);
    }

    /** The marks in the order in which to fetch what they count, since a change needs the rows that it names. */
    public static NavigableMap<Integer, Long> rowsFirst(Map<Integer, Long> marks) {
        return new TreeMap<>(marks).descendingMap();
    }

    /** The marks that count changes. */
    public static Map<Integer, Long> ofChanges(Map<Integer, Long> marks) {
        return new TreeMap<>(marks).headMap(0);
    }

    /** Whether one node holds everything that another does. */
    public static boolean covers(Map<Integer, Long> one, Map<Integer, Long> other) {
        return missingRows(one, other) == 0;
    }

    /** How many of another node's rows one lacks. */
    public static long missingRows(Map<Integer, Long> one, Map<Integer, Long> other) {
        long rows = 0;
        for (Map.Entry<Integer, Long> entry : other.entrySet()) {
            rows += Math.max(0, entry.getValue() - one.getOrDefault(entry.getKey(), 0L));
        }
        return rows;
    }

    /** The condition that a row is at or below its member's mark. */
    public static Expr rowsOf(Map<Integer, Long> marks) {
        return anyOf(marks.entrySet().stream()
                .filter(entry -> !countsChanges(entry.getKey()))
                .map(entry -> rowsOf(entry.getKey(), 0, entry.getValue()))
                .toList());
    }

    /** The condition that any of some conditions holds. */
    public static Expr anyOf(List<Expr> conditions) {
        return switch (conditions.size()) {
            case 0 -> new Expr.Literal(ColumnType.BOOL, false);
            case 1 -> conditions.get(0);
            default -> new Expr.Call(Op.OR, ColumnType.BOOL, conditions);
        };
    }

    /** Whether a mark counts an origin's changes and not its rows. Changes are numbered under the negated origin. */
    public static boolean countsChanges(int member) {
        return member < 0;
    }

    /** The condition that a row is one of a member's, after one {@code row_id} and up to another. */
    public static Expr rowsOf(int member, long after, long upTo) {
        return Expr.test(
                Op.AND,
                hasOrigin(member),
                compare(Column.ROW_ID, Op.GREATER, after),
                compare(Column.ROW_ID, Op.LESS_OR_EQUAL, upTo));
    }

    /** The condition that a row belongs to a batch. */
    public static Expr rowsOf(BatchId batch) {
        return Expr.test(Op.AND, hasOrigin(batch.member()), compare(Column.TSD_ID, Op.EQUAL, batch.id()));
    }

    /** Compares a column with a constant of its type. */
    public static Expr compare(Column column, Op op, Object value) {
        return Expr.test(op, Expr.column(column), new Expr.Literal(column.type(), value));
    }

    private static Expr hasOrigin(int member) {
        return compare(Column.TSD_NAME, Op.EQUAL, Integer.toString(member));
    }
}
