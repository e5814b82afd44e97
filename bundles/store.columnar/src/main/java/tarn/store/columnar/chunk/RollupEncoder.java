package tarn.store.columnar.chunk;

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
import tarn.columns.compute.Blocks;

/**
 * Makes a rollup's parts: a facet of all its rows, and one for each tag. Many chunks together have enough rows to a
 * value for tags, and enough values for sparse columns, that one chunk does not summarise by group.
 */
public final class RollupEncoder {
    /** A state takes about as much room as four values do. */
    private static final int FEWEST_VALUES_PER_STATE = 8;

    private final Source source;
    private final SortedMap<Integer, byte[]> parts = new TreeMap<>();
    private final List<Facet> facets = new ArrayList<>();
    private final List<Column> columns;
    private final int[] facetsOfSlot;

    /** Aggregates the rows that the rollup covers. */
    @FunctionalInterface
    public interface Source {
        /**
         * {@linkplain Aggregation#layeredPartials Layered partial rows}; null if there are too many, or they overflow.
         */
        @Nullable
        Block states(Fragment.Group group, long mostGroups);
    }

    private RollupEncoder(Source source, List<Column> columns) {
        this.source = source;
        this.columns = columns;
        this.facetsOfSlot = new int[columns.size() + 1];
    }

    /**
     * Encodes a rollup.
     *
     * @param sample one of the chunks, whose facets tell which tags belong together
     */
    public static EncodedChunk encode(Outline outline, Schema schema, ChunkReader sample, Source source) {
        RollupEncoder encoder = new RollupEncoder(source, schema.columns());
        encoder.addFacets(outline, sample);
        Map<String, Directory.Entry> entries = new LinkedHashMap<>();
        for (Column column : schema.columns()) {
            int slot = entries.size() + 1;
            entries.put(column.name(), new Directory.Entry(slot, column.type(), encoder.facetsOfSlot[slot]));
        }
        encoder.parts.put(Directory.PART, new Directory(entries, encoder.facets).encode());
        return new EncodedChunk(outline, encoder.parts);
    }

    private void addFacets(Outline outline, ChunkReader sample) {
        Map<Column, Block> whole = columns.size() > Directory.LAST_SLOT ? Map.of() : addFacet(List.of(), columns, 1);
        if (whole.isEmpty()) {
            return;
        }
        List<Column> measures = columns.stream()
                .filter(column -> Summary.grouped(column, outline.timeColumn()))
                .toList();
        long values = outline.size().rows();
        for (Column measure : measures) {
            values += count(whole, measure);
        }
        long mostGroups = values / (measures.size() + 1) / FEWEST_VALUES_PER_STATE;
        for (List<Column> tags : tags(sample)) {
            if (facets.size() < Facet.LAST_NUMBER && count(whole, tags.get(0)) > 0) {
                addFacet(tags, measures, mostGroups);
            }
        }
    }

    private static long count(Map<Column, Block> whole, Column column) {
        return ((Vector.Longs)
                        Objects.requireNonNull(whole.get(column)).vectors().get(0))
                .values()[0];
    }

    /** The sample's groupings by tags, and each other text on its own. */
    private List<List<Column>> tags(ChunkReader sample) {
        Map<String, Column> left = new LinkedHashMap<>();
        columns.stream()
                .filter(column -> !Column.SYSTEM.contains(column))
                .forEach(column -> left.put(column.name(), column));
        List<List<Column>> groupings = new ArrayList<>();
        for (Facet facet : sample.facets()) {
            groupings.add(facet.tags().stream()
                    .map(left::remove)
                    .filter(Objects::nonNull)
                    .toList());
        }
        groupings.removeIf(List::isEmpty);
        left.values().stream()
                .filter(column -> column.type() == ColumnType.TEXT)
                .forEach(column -> groupings.add(List.of(column)));
        return groupings;
    }

    /** Returns the states of each measure, or none if the facet cannot be made. */
    private Map<Column, Block> addFacet(List<Column> tags, List<Column> measures, long mostGroups) {
        List<Aggregate> aggregates = new ArrayList<>(List.of(ChunkEncoder.COUNT_ROWS));
        measures.forEach(measure -> aggregates.addAll(aggregates(measure)));
        List<Expr> keys = tags.stream().<Expr>map(Expr::column).toList();
        Block all = source.states(new Fragment.Group(keys, aggregates), mostGroups);
        if (all == null) {
            return Map.of();
        }
        Facet facet =
                new Facet(facets.size() + 1, tags.stream().map(Column::name).toList(), 0, all.rows());
        facets.add(facet);
        int from = tags.size() + 1;
        parts.put(
                Directory.groupsPart(facet),
                BlockCodec.encode(Blocks.of(all.rows(), all.vectors().subList(0, from))));
        Map<Column, Block> states = new HashMap<>();
        for (Column measure : measures) {
            int to = from
                    + new Fragment.Group(List.of(), aggregates(measure)).types().size();
            Block state = Blocks.of(all.rows(), all.vectors().subList(from, to));
            int slot = columns.indexOf(measure) + 1;
            parts.put(Directory.summaryPart(facet, slot), BlockCodec.encode(state));
            facetsOfSlot[slot] |= 1 << facet.number();
            states.put(measure, state);
            from = to;
        }
        return states;
    }

    /** Texts have no bounds here, since some chunk's may be too long to have any. */
    private static List<Aggregate> aggregates(Column column) {
        return Summary.aggregates(column, !column.type().text());
    }
}
