package tarn.query.engine.frozen;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.api.store.DropRecord;
import tarn.api.store.HighWaterMarks;
import tarn.api.store.RowSet;

/** Which of a table's rows one view has frozen in this cluster. It never changes. */
public final class FrozenRanges {
    static final FrozenRanges NONE = new FrozenRanges();

    /** Every query tests each range, so from this many on a new one is joined to the one before it. */
    private static final int MAX_SEPARATE_RANGES = 16;

    /** By the identity of a column, the start and the end of each range that later rows stay out of. */
    private final Map<String, NavigableMap<Long, Long>> closed = new TreeMap<>();

    /** The freezes that reached into the future. There they cover only the rows that their author held. */
    private final List<Freeze.FrozenRows> open = new ArrayList<>();

    private final Map<Integer, Long> lastRecords = new HashMap<>();
    private final Map<Integer, Long> frontier = new HashMap<>();
    private final FreezeRuns runs;
    private final FreezeConflicts conflicts;

    /** Reads the records of the freezes that meet a condition. */
    interface FreezeSource {
        void forEach(Expr condition, Consumer<Freeze> reader);
    }

    private FrozenRanges() {
        runs = new FreezeRuns();
        conflicts = new FreezeConflicts(List.of());
    }

    /** Adds the freezes that are newer than those of earlier ranges. Only those that conflict are held in memory. */
    FrozenRanges(FrozenRanges earlier, FreezeSource source) {
        earlier.closed.forEach((column, ranges) -> closed.put(column, new TreeMap<>(ranges)));
        open.addAll(earlier.open);
        lastRecords.putAll(earlier.lastRecords);
        frontier.putAll(earlier.frontier);
        runs = earlier.runs.copy();
        source.forEach(Expr.test(Op.NOT, HighWaterMarks.rowsOf(earlier.lastRecords)), this::add);
        open.removeIf(rows -> firstOpen(rows.column(), rows.from()) >= rows.to());

        RowSet concurrent = runs.concurrent();
        Map<Integer, List<Freeze>> byAuthor = new HashMap<>();
        if (!concurrent.isEmpty()) {
            source.forEach(concurrent.bounds(), freeze -> {
                if (concurrent.contains(freeze.author(), freeze.rowId())) {
                    byAuthor.computeIfAbsent(freeze.author(), author -> new ArrayList<>())
                            .add(freeze);
                }
            });
        }
        byAuthor.values().forEach(own -> own.sort(Comparator.comparingLong(Freeze::rowId)));
        conflicts = new FreezeConflicts(byAuthor.values());
    }

    private void add(Freeze freeze) {
        close(freeze.rows());
        if (freeze.rows().closedUntil() < freeze.rows().to()) {
            open.add(freeze.rows());
        }
        lastRecords.merge(freeze.author(), freeze.rowId(), Math::max);
        freeze.rows().frontier().forEach((origin, rowId) -> frontier.merge(origin, rowId, Math::max));
        runs.add(freeze);
    }

    private void close(Freeze.FrozenRows rows) {
        if (rows.from() >= rows.closedUntil()) {
            return;
        }
        NavigableMap<Long, Long> ranges = closed.computeIfAbsent(rows.column(), column -> new TreeMap<>());
        long from = rows.from();
        long to = rows.closedUntil();
        for (Map.Entry<Long, Long> met = ranges.floorEntry(to);
                met != null && met.getValue() >= from;
                met = ranges.floorEntry(to)) {
            from = Math.min(from, met.getKey());
            to = Math.max(to, met.getValue());
            ranges.remove(met.getKey());
        }
        ranges.put(from, to);
    }

    public boolean isEmpty() {
        return lastRecords.isEmpty();
    }

    /** For each origin, the last row that any freeze could see. */
    public Map<Integer, Long> frontier() {
        return Map.copyOf(frontier);
    }

    /** The condition that a row is not frozen, as a list of parts. */
    public List<Expr> liveRows(Schema table) {
        List<Expr> parts = new ArrayList<>();
        BiConsumer<String, Expr> exclude = (column, frozen) -> parts.add(Expr.test(
                Op.OR, Expr.test(Op.NOT, frozen), Expr.test(Op.IS_NULL, new Expr.Ref(column, ColumnType.TIMESTAMP))));
        closedRanges(table).forEach(range -> exclude.accept(range.column(), range.condition()));
        for (Freeze.FrozenRows rows : open) {
            nameOf(rows.column(), table)
                    .ifPresent(column -> exclude.accept(
                            column,
                            Expr.test(
                                    Op.AND,
                                    new DropRecord.PartitionRange(column, rows.from(), rows.to()).condition(),
                                    HighWaterMarks.rowsOf(rows.frontier()))));
        }
        return parts;
    }

    /** The ranges that later rows stay out of, by the present names of their columns. */
    List<DropRecord.PartitionRange> closedRanges(Schema table) {
        List<DropRecord.PartitionRange> found = new ArrayList<>();
        closed.forEach((identity, ranges) -> nameOf(identity, table)
                .ifPresent(column ->
                        ranges.forEach((from, to) -> found.add(new DropRecord.PartitionRange(column, from, to)))));
        return found;
    }

    /** Where a new freeze begins, given the start of its first bucket and that of the range to be removed. */
    long startOfNext(String column, long firstBucket, long removedFrom) {
        NavigableMap<Long, Long> ranges = closed.getOrDefault(column, Collections.emptyNavigableMap());
        long from = firstBucket;
        if (ranges.size() >= MAX_SEPARATE_RANGES) {
            Map.Entry<Long, Long> before = ranges.floorEntry(firstBucket);
            from = before == null ? Long.MIN_VALUE : before.getKey();
        }
        return firstOpen(column, Math.max(from, removedFrom));
    }

    /** For each author, the {@code row_id} of its last record. Later rows belong to a batch that is still arriving. */
    Map<Integer, Long> lastRecords() {
        return lastRecords;
    }

    FreezeConflicts conflicts() {
        return conflicts;
    }

    private long firstOpen(String column, long time) {
        Map.Entry<Long, Long> range =
                closed.getOrDefault(column, Collections.emptyNavigableMap()).floorEntry(time);
        return range == null ? time : Math.max(time, range.getValue());
    }

    /** Empty if the column has since been dropped, or no longer holds times. */
    private static Optional<String> nameOf(String identity, Schema table) {
        return table.properties().nameOf(identity).filter(table.namesOf(ColumnType.TIMESTAMP)::contains);
    }
}
