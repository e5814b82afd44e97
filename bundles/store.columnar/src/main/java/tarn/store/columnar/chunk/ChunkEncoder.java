package tarn.store.columnar.chunk;

import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.columns.codec.BlockCodec;
import tarn.columns.codec.VectorCodec;
import tarn.columns.compute.Aggregation;
import tarn.columns.compute.Blocks;
import tarn.columns.compute.Decimals;
import tarn.columns.time.Timestamps;

/** Turns a block into a chunk's parts: a directory, the values of each column, and the summaries. */
public final class ChunkEncoder {
    /** Below this, reading every column costs less than finding one, and a commit writes a page or two. */
    private static final double PACKED_BELOW = 1.0 / 64;

    /** A caller is waiting for a write, so it makes only the first few summaries. Compaction makes the rest. */
    private static final int FACETS_WHEN_WRITTEN = 4;

    /** With fewer values to a group than this, a summary is no shorter than the column. */
    private static final int FEWEST_VALUES_PER_GROUP = 12;

    /** {@code count(*)}, as it is planned. */
    public static final Aggregate COUNT_ROWS =
            new Aggregate(Aggregate.Kind.COUNT, new Expr.Literal(ColumnType.INT, 1L), null);

    private final Block block;
    private final String timeColumn;
    private final SortedMap<Integer, byte[]> parts = new TreeMap<>();
    private final int[] facetsOfColumn;

    /** Who is making the chunk. */
    public enum Stage {
        WRITTEN,
        MERGED,
        SETTLED
    }

    private ChunkEncoder(Block block, String timeColumn) {
        this.block = block;
        this.timeColumn = timeColumn;
        this.facetsOfColumn = new int[block.names().size()];
    }

    public static EncodedChunk encode(Block rows, String timeColumn, Stage stage) {
        return new ChunkEncoder(withoutEmptyColumns(rows), timeColumn).encode(stage);
    }

    private EncodedChunk encode(Stage stage) {
        Size size = Size.of(block);
        Range times = range(timeColumn, ColumnType.TIMESTAMP);
        boolean packed = size.chunks(block.names().size()) < PACKED_BELOW;
        if (packed) {
            parts.put(Directory.PART, BlockCodec.encode(block));
        } else {
            encodeColumns(
                    Facets.choose(block, times, stage == Stage.WRITTEN ? FACETS_WHEN_WRITTEN : Facet.LAST_NUMBER));
        }
        Range rowIds = range(Column.ROW_ID.name(), ColumnType.INT);
        return new EncodedChunk(new Outline(size, packed, stage == Stage.SETTLED, timeColumn, times, rowIds), parts);
    }

    private Range range(String column, ColumnType type) {
        Vector vector = block.find(column);
        if (vector == null) {
            return Range.ALL_NULL;
        }
        return vector.type() == type ? Range.of((Vector.Longs) vector, block.rows()) : Range.UNKNOWN;
    }

    private void encodeColumns(List<Facet> wanted) {
        if (facetsOfColumn.length > Directory.LAST_SLOT) {
            throw new TarnException(
                    ErrorCode.TOO_LARGE,
                    "The default store holds at most " + Directory.LAST_SLOT + " columns a table. Split the table.");
        }
        List<Facet> facets = new ArrayList<>();
        for (Facet facet : wanted) {
            if (summarise(facet)) {
                facets.add(facet);
            }
        }
        Map<String, Directory.Entry> columns = new LinkedHashMap<>();
        for (int i = 0; i < facetsOfColumn.length; i++) {
            Vector vector = block.vectors().get(i);
            columns.put(block.names().get(i), new Directory.Entry(i + 1, vector.type(), facetsOfColumn[i]));
            parts.put(i + 1, VectorCodec.encode(vector, block.rows()));
        }
        parts.put(Directory.PART, new Directory(columns, facets).encode());
    }

    /** Returns false if there is no memory for it just now, or a sum overflows. Queries then read the rows instead. */
    private boolean summarise(Facet facet) {
        List<Expr> keys = keys(facet);
        List<Aggregate> aggregates = new ArrayList<>(List.of(COUNT_ROWS));
        int[] stateWidths = new int[facetsOfColumn.length];
        for (int i = 0; i < stateWidths.length; i++) {
            if (worthSummarising(facet, i)) {
                for (Aggregate aggregate :
                        Summary.aggregates(block.names().get(i), block.vectors().get(i))) {
                    aggregates.add(aggregate);
                    stateWidths[i] += aggregate.stateTypes().size();
                }
            }
        }
        Block states;
        try (Aggregation aggregation = new Aggregation(new Fragment.Group(keys, aggregates))) {
            aggregation.add(block);
            states = aggregation.layeredPartials();
        } catch (TarnException cannot) {
            return false;
        }
        int from = keys.size() + 1;
        parts.put(Directory.groupsPart(facet), encode(states, 0, from));
        for (int i = 0; i < stateWidths.length; i++) {
            if (stateWidths[i] > 0) {
                parts.put(Directory.summaryPart(facet, i + 1), encode(states, from, from + stateWidths[i]));
                facetsOfColumn[i] |= 1 << facet.number();
                from += stateWidths[i];
            }
        }
        return true;
    }

    private List<Expr> keys(Facet facet) {
        if (facet.sliceMicros() > 0) {
            long seconds = facet.sliceMicros() / Timestamps.SECOND;
            return List.of(new Expr.Bucket(column(timeColumn), ChronoUnit.SECONDS, seconds, ZoneOffset.UTC));
        }
        return facet.tags().stream().map(this::column).toList();
    }

    private Expr column(String name) {
        return new Expr.Ref(name, Objects.requireNonNull(block.find(name)).type());
    }

    private boolean worthSummarising(Facet facet, int column) {
        if (facet.equals(Facet.WHOLE)) {
            return true;
        }
        String name = block.names().get(column);
        Vector vector = block.vectors().get(column);
        boolean system = Column.SYSTEM.contains(new Column(name, vector.type())) && !name.equals(timeColumn);
        return !system
                && !vector.type().text()
                && values(vector, block.rows()) >= groups(facet) * FEWEST_VALUES_PER_GROUP;
    }

    private int groups(Facet facet) {
        return !facet.tags().isEmpty() && block.find(facet.tags().get(0)) instanceof Vector.Texts texts
                ? texts.dictionary().length
                : 1;
    }

    private static byte[] encode(Block states, int from, int to) {
        return BlockCodec.encode(Blocks.of(states.rows(), states.vectors().subList(from, to)));
    }

    private static int values(Vector vector, int rows) {
        boolean[] nulls = vector.nulls();
        int values = rows;
        for (int row = 0; nulls != null && row < rows; row++) {
            values -= nulls[row] ? 1 : 0;
        }
        return values;
    }

    /** Finding the scale once spares each facet's sums a test of every row. */
    private static Vector withScale(Vector vector, int rows) {
        return vector instanceof Vector.Doubles doubles && doubles.scale() == Vector.Doubles.NO_SCALE
                ? new Vector.Doubles(doubles.values(), doubles.nulls(), Decimals.scale(doubles.values(), rows))
                : vector;
    }

    private static Block withoutEmptyColumns(Block block) {
        List<String> names = new ArrayList<>();
        List<Vector> vectors = new ArrayList<>();
        for (int i = 0; i < block.names().size(); i++) {
            if (values(block.vectors().get(i), block.rows()) > 0) {
                names.add(block.names().get(i));
                vectors.add(withScale(block.vectors().get(i), block.rows()));
            }
        }
        return new Block(block.rows(), names, vectors);
    }
}
