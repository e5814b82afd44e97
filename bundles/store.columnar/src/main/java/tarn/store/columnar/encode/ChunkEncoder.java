package tarn.store.columnar.encode;

import java.util.ArrayList;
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
import tarn.columns.codec.BlockCodec;
import tarn.columns.codec.VectorCodec;
import tarn.store.columnar.encode.GroupingSetSelector.ChosenGroupingSet;
import tarn.store.columnar.metadata.ChunkDirectory;
import tarn.store.columnar.metadata.ChunkStats;
import tarn.store.columnar.metadata.ColumnRange;
import tarn.store.columnar.metadata.DecodedSize;
import tarn.store.columnar.metadata.GroupingSet;

/** Encodes a block of rows as a chunk's parts: a directory, the values of each column, and the summaries. */
public final class ChunkEncoder {
    /**
     * A chunk below this fraction of the full size is packed into one part. Reading it whole is then cheaper than
     * finding a column, and its commit writes only a page or two.
     */
    private static final double MAX_PACKED_FRACTION = 1.0 / 64;

    /** A write has a caller waiting, so it computes only the two cheapest grouping sets. Compaction adds the rest. */
    public static final int GROUPING_SETS_ON_WRITE = 2;

    private final List<SourceColumn> columns = new ArrayList<>();
    private final Block block;
    private final String timeColumn;
    private final SortedMap<Integer, byte[]> parts = new TreeMap<>();

    /** The step that creates a chunk: a write, a merge of small chunks, or the final step of compaction. */
    public enum ChunkStage {
        WRITTEN,
        MERGED,
        SEALED
    }

    private ChunkEncoder(Block source, String timeColumn) {
        List<String> names = new ArrayList<>();
        List<Vector> vectors = new ArrayList<>();
        int[] scratch = new int[source.rows()];
        for (int i = 0; i < source.names().size(); i++) {
            SourceColumn column =
                    SourceColumn.of(source.names().get(i), source.vectors().get(i), source.rows(), scratch);
            if (column != null) {
                columns.add(column);
                names.add(column.name());
                vectors.add(column.vector());
            }
        }
        this.block = new Block(source.rows(), names, vectors);
        this.timeColumn = timeColumn;
    }

    public static EncodedChunk encode(Block rows, String timeColumn, ChunkStage stage) {
        return new ChunkEncoder(rows, timeColumn).encode(stage);
    }

    private EncodedChunk encode(ChunkStage stage) {
        DecodedSize size = DecodedSize.of(block);
        ColumnRange times = range(timeColumn, ColumnType.TIMESTAMP);
        boolean packed = size.inChunks(columns.size()) < MAX_PACKED_FRACTION;
        if (packed) {
            parts.put(ChunkDirectory.PART, BlockCodec.encode(block));
        } else {
            encodeColumns(GroupingSetSelector.choose(
                    block, times, stage == ChunkStage.WRITTEN ? GROUPING_SETS_ON_WRITE : GroupingSet.MAX_NUMBER));
        }
        ColumnRange rowIds = range(Column.ROW_ID.name(), ColumnType.INT);
        return new EncodedChunk(
                new ChunkStats(size, packed, stage == ChunkStage.SEALED, timeColumn, times, rowIds), parts);
    }

    private ColumnRange range(String column, ColumnType type) {
        Vector vector = block.find(column);
        if (vector == null) {
            return ColumnRange.ALL_NULL;
        }
        return vector.type() == type ? ColumnRange.of((Vector.Longs) vector, block.rows()) : ColumnRange.UNKNOWN;
    }

    private void encodeColumns(List<ChosenGroupingSet> choices) {
        if (columns.size() > ChunkDirectory.MAX_SLOT) {
            throw new TarnException(
                    ErrorCode.TOO_LARGE,
                    "The default store holds at most " + ChunkDirectory.MAX_SLOT
                            + " columns a table. Split the table.");
        }
        List<GroupingSet> groupingSets = new ArrayList<>();
        int[] groupingSetsBySlot = new int[columns.size() + 1];
        for (ChosenGroupingSet choice : choices) {
            GroupingSet groupingSet = choice.groupingSet();
            Map<Integer, Block> summaries = summarise(choice);
            summaries.forEach((slot, states) -> {
                parts.put(ChunkDirectory.summaryPart(groupingSet, slot), BlockCodec.encode(states));
                groupingSetsBySlot[slot] |= 1 << groupingSet.number();
            });
            if (!summaries.isEmpty()) {
                groupingSets.add(groupingSet);
            }
        }
        for (int i = 0; i < columns.size(); i++) {
            parts.put(i + 1, VectorCodec.encode(columns.get(i).vector(), block.rows()));
        }
        List<Column> stored = columns.stream().map(SourceColumn::column).toList();
        parts.put(
                ChunkDirectory.PART,
                ChunkDirectory.of(stored, groupingSetsBySlot, groupingSets).encode());
    }

    /** Empty if the memory budget is used up or a sum overflows. Queries then read the rows instead. */
    private Map<Integer, Block> summarise(ChosenGroupingSet choice) {
        try {
            return new ChunkSummariser(block, columns, timeColumn).summarise(choice);
        } catch (TarnException failure) {
            return Map.of();
        }
    }
}
