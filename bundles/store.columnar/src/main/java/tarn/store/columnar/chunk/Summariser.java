package tarn.store.columnar.chunk;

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
import tarn.columns.compute.Aggregation;
import tarn.columns.compute.Blocks;
import tarn.columns.compute.Vectors;
import tarn.columns.time.Timestamps;

/** Computes a facet with the same aggregation that queries use, so a summary and a scan cannot disagree. */
final class Summariser {
    /** A column with a value in fewer than one of this many rows is no longer than its summaries by group would be. */
    private static final int SPARSE = 4;

    private final Block block;
    private final List<SourceColumn> columns;
    private final String timeColumn;

    Summariser(Block block, List<SourceColumn> columns, String timeColumn) {
        this.block = block;
        this.columns = columns;
        this.timeColumn = timeColumn;
    }

    /** Blocks of equal length by slot: the groups under 0, and each summarised column's states under its own. */
    Map<Integer, Block> summarise(Facets.Choice choice) {
        return choice.facet().equals(Facet.WHOLE) ? whole() : grouped(choice);
    }

    private Map<Integer, Block> whole() {
        Map<Integer, Block> states =
                together(List.of(), column -> column.values().rows() == block.rows());
        for (int i = 0; i < columns.size(); i++) {
            SourceColumn column = columns.get(i);
            states.computeIfAbsent(i + 1, slot -> aggregate(column.values(), List.of(), Summary.aggregates(column)));
        }
        int rows = states.values().stream().mapToInt(Block::rows).max().orElse(1);
        states.replaceAll((slot, state) -> state.rows() == rows
                ? state
                : Blocks.concat(List.of(state, Blocks.of(rows - state.rows(), List.of()))));
        return states;
    }

    private Map<Integer, Block> grouped(Facets.Choice choice) {
        Map<Integer, Block> states = together(List.of(key(choice.facet())), this::worthGrouping);
        states.computeIfPresent(0, (slot, counts) -> groups(choice, counts));
        return states;
    }

    /** Summarises some columns in one pass. Slot 0 has the keys and the count of rows. */
    private Map<Integer, Block> together(List<Expr> keys, Predicate<SourceColumn> wanted) {
        List<Aggregate> aggregates = new ArrayList<>(List.of(ChunkEncoder.COUNT_ROWS));
        int[] widths = new int[columns.size()];
        for (int i = 0; i < widths.length; i++) {
            for (Aggregate aggregate :
                    wanted.test(columns.get(i)) ? Summary.aggregates(columns.get(i)) : List.<Aggregate>of()) {
                aggregates.add(aggregate);
                widths[i] += aggregate.stateTypes().size();
            }
        }
        Block all = aggregate(block, keys, aggregates);
        Map<Integer, Block> states = new TreeMap<>();
        int from = keys.size() + 1;
        states.put(0, Blocks.of(all.rows(), all.vectors().subList(0, from)));
        for (int i = 0; i < widths.length; from += widths[i++]) {
            if (widths[i] > 0) {
                states.put(i + 1, Blocks.of(all.rows(), all.vectors().subList(from, from + widths[i])));
            }
        }
        return states;
    }

    /** Only the first tag is grouped by. The others follow from it, and are read from each group's first row. */
    private Block groups(Facets.Choice choice, Block all) {
        int[] firstRows = new int[all.rows()];
        List<Vector> vectors = new ArrayList<>(List.of(all.vectors().get(0)));
        for (int row = 0; row < firstRows.length && !choice.firstRows().isEmpty(); row++) {
            firstRows[row] = choice.firstRows().get(row % choice.firstRows().size());
        }
        choice.facet().tags().stream()
                .skip(1)
                .forEach(tag -> vectors.add(Vectors.take(vector(tag), firstRows, firstRows.length)));
        vectors.add(all.vectors().get(1));
        return Blocks.of(all.rows(), vectors);
    }

    private Expr key(Facet facet) {
        if (facet.sliceMicros() > 0) {
            long seconds = facet.sliceMicros() / Timestamps.SECOND;
            return new Expr.Bucket(
                    new Expr.Ref(timeColumn, ColumnType.TIMESTAMP), ChronoUnit.SECONDS, seconds, ZoneOffset.UTC);
        }
        return new Expr.Ref(facet.tags().get(0), vector(facet.tags().get(0)).type());
    }

    private Vector vector(String name) {
        return Objects.requireNonNull(block.find(name));
    }

    private boolean worthGrouping(SourceColumn column) {
        return Summary.grouped(column.column(), timeColumn) && column.values().rows() >= block.rows() / SPARSE;
    }

    private static Block aggregate(Block rows, List<Expr> keys, List<Aggregate> aggregates) {
        try (Aggregation aggregation = new Aggregation(new Fragment.Group(keys, aggregates))) {
            aggregation.add(rows);
            return aggregation.layeredPartials();
        }
    }
}
