package tarn.store.columnar.encode;

import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.columns.aggregate.HashAggregation;
import tarn.columns.time.Timestamps;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.VectorOps;
import tarn.store.columnar.encode.GroupingSetSelector.ChosenGroupingSet;
import tarn.store.columnar.metadata.ColumnSummary;
import tarn.store.columnar.metadata.GroupingSet;

/**
 * Computes a chunk's summaries for one grouping set. It uses the same aggregation as queries, so that a summary and a
 * scan always agree.
 */
final class ChunkSummariser {
    /**
     * A column with values in less than this fraction of the rows is not summarised by group. Its summary would be no
     * smaller than the column.
     */
    private static final int SPARSE_DIVISOR = 4;

    private final Block block;
    private final List<SourceColumn> columns;
    private final String timeColumn;

    ChunkSummariser(Block block, List<SourceColumn> columns, String timeColumn) {
        this.block = block;
        this.columns = columns;
        this.timeColumn = timeColumn;
    }

    /**
     * Returns blocks of equal length by slot. Slot 0 has the groups, and each summarised column's slot has its states.
     */
    Map<Integer, Block> summarise(ChosenGroupingSet choice) {
        return choice.groupingSet().equals(GroupingSet.ALL_ROWS) ? summariseAllRows() : summariseByGroup(choice);
    }

    private Map<Integer, Block> summariseAllRows() {
        Map<Integer, Block> states =
                summariseInOnePass(List.of(), column -> column.nonNullValues().rows() == block.rows());
        for (int i = 0; i < columns.size(); i++) {
            SourceColumn column = columns.get(i);
            states.computeIfAbsent(
                    i + 1, slot -> aggregate(column.nonNullValues(), List.of(), column.summaryAggregates()));
        }
        int rows = states.values().stream().mapToInt(Block::rows).max().orElse(1);
        states.replaceAll((slot, state) -> state.rows() == rows
                ? state
                : BlockOps.concat(List.of(state, BlockOps.of(rows - state.rows(), List.of()))));
        return states;
    }

    private Map<Integer, Block> summariseByGroup(ChosenGroupingSet choice) {
        Map<Integer, Block> states = summariseInOnePass(List.of(key(choice.groupingSet())), this::isWorthGrouping);
        states.computeIfPresent(0, (slot, counts) -> groupKeysAndCounts(choice, counts));
        return states;
    }

    /** Slot 0 of the result has the keys and the row counts. */
    private Map<Integer, Block> summariseInOnePass(List<Expr> keys, Predicate<SourceColumn> include) {
        List<Aggregate> aggregates = new ArrayList<>(List.of(Aggregate.COUNT_ROWS));
        int[] widths = new int[columns.size()];
        for (int i = 0; i < widths.length; i++) {
            for (Aggregate aggregate :
                    include.test(columns.get(i)) ? columns.get(i).summaryAggregates() : List.<Aggregate>of()) {
                aggregates.add(aggregate);
                widths[i] += aggregate.stateTypes().size();
            }
        }
        Block all = aggregate(block, keys, aggregates);
        Map<Integer, Block> states = new TreeMap<>();
        int from = keys.size() + 1;
        states.put(0, BlockOps.of(all.rows(), all.vectors().subList(0, from)));
        for (int i = 0; i < widths.length; from += widths[i++]) {
            if (widths[i] > 0) {
                states.put(i + 1, BlockOps.of(all.rows(), all.vectors().subList(from, from + widths[i])));
            }
        }
        return states;
    }

    /**
     * Rows were grouped by the first tag only. It determines the other tags, which are read from each group's first
     * row.
     */
    private Block groupKeysAndCounts(ChosenGroupingSet choice, Block all) {
        int[] firstRows = new int[all.rows()];
        List<Vector> vectors = new ArrayList<>(List.of(all.vectors().get(0)));
        for (int row = 0; row < firstRows.length && !choice.firstRows().isEmpty(); row++) {
            firstRows[row] = choice.firstRows().get(row % choice.firstRows().size());
        }
        choice.groupingSet().tags().stream()
                .skip(1)
                .forEach(tag -> vectors.add(VectorOps.take(vector(tag), firstRows, firstRows.length)));
        vectors.add(all.vectors().get(1));
        return BlockOps.of(all.rows(), vectors);
    }

    private Expr key(GroupingSet groupingSet) {
        if (groupingSet.sliceMicros() > 0) {
            long seconds = groupingSet.sliceMicros() / Timestamps.SECOND;
            return new Expr.Bucket(
                    new Expr.Ref(timeColumn, ColumnType.TIMESTAMP), ChronoUnit.SECONDS, seconds, ZoneOffset.UTC);
        }
        return new Expr.Ref(
                groupingSet.tags().get(0), vector(groupingSet.tags().get(0)).type());
    }

    private Vector vector(String name) {
        return Objects.requireNonNull(block.find(name));
    }

    private boolean isWorthGrouping(SourceColumn column) {
        return ColumnSummary.isSummarisedByGroup(column.column(), timeColumn)
                && column.nonNullValues().rows() >= block.rows() / SPARSE_DIVISOR;
    }

    private static Block aggregate(Block rows, List<Expr> keys, List<Aggregate> aggregates) {
        try (HashAggregation aggregation = new HashAggregation(new Fragment.Group(keys, aggregates))) {
            aggregation.add(rows);
            return aggregation.layeredPartials();
        }
    }
}
