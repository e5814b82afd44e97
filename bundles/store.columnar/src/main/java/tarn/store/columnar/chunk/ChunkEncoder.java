package tarn.store.columnar.chunk;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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
import tarn.columns.codec.BlockCodec;
import tarn.columns.codec.VectorCodec;

/** Turns a block into a chunk's parts: a directory, the values of each column, and the summaries. */
public final class ChunkEncoder {
    /** {@code count(*)}, as it is planned. */
    public static final Aggregate COUNT_ROWS =
            new Aggregate(Aggregate.Kind.COUNT, new Expr.Literal(ColumnType.INT, 1L), null);

    /** Below this, reading every column costs less than finding one, and a commit writes a page or two. */
    private static final double PACKED_BELOW = 1.0 / 64;

    /** A caller is waiting for a write, so it makes only the two cheapest summaries. Compaction makes the rest. */
    private static final int FACETS_WHEN_WRITTEN = 2;

    private final List<SourceColumn> columns = new ArrayList<>();
    private final Block block;
    private final String timeColumn;
    private final SortedMap<Integer, byte[]> parts = new TreeMap<>();

    /** Who is making the chunk. */
    public enum Stage {
        WRITTEN,
        MERGED,
        SETTLED
    }

    private ChunkEncoder(Block given, String timeColumn) {
        List<String> names = new ArrayList<>();
        List<Vector> vectors = new ArrayList<>();
        int[] scratch = new int[given.rows()];
        for (int i = 0; i < given.names().size(); i++) {
            SourceColumn column =
                    SourceColumn.of(given.names().get(i), given.vectors().get(i), given.rows(), scratch);
            if (column != null) {
                columns.add(column);
                names.add(column.name());
                vectors.add(column.vector());
            }
        }
        this.block = new Block(given.rows(), names, vectors);
        this.timeColumn = timeColumn;
    }

    public static EncodedChunk encode(Block rows, String timeColumn, Stage stage) {
        return new ChunkEncoder(rows, timeColumn).encode(stage);
    }

    private EncodedChunk encode(Stage stage) {
        Size size = Size.of(block);
        Range times = range(timeColumn, ColumnType.TIMESTAMP);
        boolean packed = size.chunks(columns.size()) < PACKED_BELOW;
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

    private void encodeColumns(List<Facets.Choice> choices) {
        if (columns.size() > Directory.LAST_SLOT) {
            throw new TarnException(
                    ErrorCode.TOO_LARGE,
                    "The default store holds at most " + Directory.LAST_SLOT + " columns a table. Split the table.");
        }
        List<Facet> facets = new ArrayList<>();
        int[] facetsOfSlot = new int[columns.size() + 1];
        for (Facets.Choice choice : choices) {
            Facet facet = choice.facet();
            Map<Integer, Block> summaries = summarise(choice);
            summaries.forEach((slot, states) -> {
                parts.put(Directory.summaryPart(facet, slot), BlockCodec.encode(states));
                facetsOfSlot[slot] |= 1 << facet.number();
            });
            if (!summaries.isEmpty()) {
                facets.add(facet);
            }
        }
        Map<String, Directory.Entry> entries = new LinkedHashMap<>();
        for (SourceColumn column : columns) {
            int slot = entries.size() + 1;
            entries.put(column.name(), new Directory.Entry(slot, column.vector().type(), facetsOfSlot[slot]));
            parts.put(slot, VectorCodec.encode(column.vector(), block.rows()));
        }
        parts.put(Directory.PART, new Directory(entries, facets).encode());
    }

    /** Empty if queries have taken all of the memory for groups, or a sum overflows. The rows are then read instead. */
    private Map<Integer, Block> summarise(Facets.Choice choice) {
        try {
            return new Summariser(block, columns, timeColumn).summarise(choice);
        } catch (TarnException cannot) {
            return Map.of();
        }
    }
}
