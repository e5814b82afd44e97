package tarn.store.columnar.rollup;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.data.Vector;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.columns.codec.BlockCodec;
import tarn.columns.vector.BlockOps;
import tarn.store.columnar.chunk.ChunkReader;
import tarn.store.columnar.encode.EncodedChunk;
import tarn.store.columnar.metadata.ChunkDirectory;
import tarn.store.columnar.metadata.ChunkStats;
import tarn.store.columnar.metadata.ColumnSummary;
import tarn.store.columnar.metadata.GroupingSet;

/**
 * Encodes a rollup's parts: a grouping set of all rows, and one for each tag. A rollup has many more rows than a chunk,
 * so it can also summarise the high-cardinality tags and sparse columns that a chunk cannot.
 */
public final class RollupEncoder {
    /**
     * An aggregate state takes about as much space as four values, so a summary with fewer than this saves too little.
     */
    private static final int MIN_VALUES_PER_STATE = 8;

    private final RollupAggregator aggregator;
    private final SortedMap<Integer, byte[]> parts = new TreeMap<>();
    private final List<GroupingSet> groupingSets = new ArrayList<>();
    private final List<Column> columns;
    private final int[] groupingSetsBySlot;

    /** Aggregates the rows that the rollup covers. */
    @FunctionalInterface
    public interface RollupAggregator {
        /**
         * Returns {@linkplain tarn.columns.aggregate.HashAggregation#layeredPartials layered partial rows}, or null if
         * there are too many groups or a sum overflows.
         */
        @Nullable
        Block states(Fragment.Group group, long maxGroups);
    }

    private RollupEncoder(RollupAggregator aggregator, List<Column> columns) {
        this.aggregator = aggregator;
        this.columns = columns;
        this.groupingSetsBySlot = new int[columns.size() + 1];
    }

    /**
     * Encodes a rollup.
     *
     * @param sample one of the chunks, whose grouping sets show which tags belong together
     */
    public static EncodedChunk encode(
            ChunkStats stats, Schema schema, ChunkReader sample, RollupAggregator aggregator) {
        RollupEncoder encoder = new RollupEncoder(aggregator, schema.columns());
        encoder.addGroupingSets(stats, sample);
        ChunkDirectory directory =
                ChunkDirectory.of(schema.columns(), encoder.groupingSetsBySlot, encoder.groupingSets);
        encoder.parts.put(ChunkDirectory.PART, directory.encode());
        return new EncodedChunk(stats, encoder.parts);
    }

    private void addGroupingSets(ChunkStats stats, ChunkReader sample) {
        Map<Column, Block> totals =
                columns.size() > ChunkDirectory.MAX_SLOT ? Map.of() : addGroupingSet(List.of(), columns, 1);
        if (totals.isEmpty()) {
            return;
        }
        List<Column> measures = columns.stream()
                .filter(column -> ColumnSummary.isSummarisedByGroup(column, stats.timeColumn()))
                .toList();
        long values = stats.size().rows();
        for (Column measure : measures) {
            values += count(totals, measure);
        }
        long maxGroups = values / (measures.size() + 1) / MIN_VALUES_PER_STATE;
        for (List<Column> tags : tagGroups(sample)) {
            if (groupingSets.size() < GroupingSet.MAX_NUMBER && count(totals, tags.get(0)) > 0) {
                addGroupingSet(tags, measures, maxGroups);
            }
        }
    }

    private static long count(Map<Column, Block> totals, Column column) {
        return ((Vector.Longs)
                        Objects.requireNonNull(totals.get(column)).vectors().get(0))
                .values()[0];
    }

    /** The sets of tags that the sample groups by, and then each remaining text column alone. */
    private List<List<Column>> tagGroups(ChunkReader sample) {
        Map<String, Column> ungrouped = new LinkedHashMap<>();
        columns.stream()
                .filter(column -> !Column.SYSTEM.contains(column))
                .forEach(column -> ungrouped.put(column.name(), column));
        List<List<Column>> groupings = new ArrayList<>();
        for (GroupingSet groupingSet : sample.groupingSets()) {
            groupings.add(groupingSet.tags().stream()
                    .map(ungrouped::remove)
                    .filter(Objects::nonNull)
                    .toList());
        }
        groupings.removeIf(List::isEmpty);
        ungrouped.values().stream()
                .filter(column -> column.type() == ColumnType.TEXT)
                .forEach(column -> groupings.add(List.of(column)));
        return groupings;
    }

    /** Returns the states of each measure; empty if the grouping set cannot be computed. */
    private Map<Column, Block> addGroupingSet(List<Column> tags, List<Column> measures, long maxGroups) {
        List<Aggregate> aggregates = new ArrayList<>(List.of(Aggregate.COUNT_ROWS));
        measures.forEach(measure -> aggregates.addAll(aggregates(measure)));
        List<Expr> keys = tags.stream().<Expr>map(Expr::column).toList();
        Block all = aggregator.states(new Fragment.Group(keys, aggregates), maxGroups);
        if (all == null) {
            return Map.of();
        }
        GroupingSet groupingSet = new GroupingSet(
                groupingSets.size() + 1, tags.stream().map(Column::name).toList(), 0, all.rows());
        groupingSets.add(groupingSet);
        int from = tags.size() + 1;
        parts.put(
                ChunkDirectory.groupsPart(groupingSet),
                BlockCodec.encode(BlockOps.of(all.rows(), all.vectors().subList(0, from))));
        Map<Column, Block> states = new HashMap<>();
        for (Column measure : measures) {
            int to = from
                    + new Fragment.Group(List.of(), aggregates(measure)).types().size();
            Block state = BlockOps.of(all.rows(), all.vectors().subList(from, to));
            int slot = columns.indexOf(measure) + 1;
            parts.put(ChunkDirectory.summaryPart(groupingSet, slot), BlockCodec.encode(state));
            groupingSetsBySlot[slot] |= 1 << groupingSet.number();
            states.put(measure, state);
            from = to;
        }
        return states;
    }

    /** Texts get no bounds in a rollup, because some chunks may have none for texts that are too long. */
    private static List<Aggregate> aggregates(Column column) {
        return ColumnSummary.aggregates(column, !column.type().text());
    }
}
