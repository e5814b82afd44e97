package tarn.intake.rows;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.data.Vector;
import tarn.columns.time.Timestamps;
import tarn.intake.block.SpillableBlocks;

/** The rows of one body for one table. Give each {@link ColumnWriter} its value, then {@link #endRow}. */
public final class TableRows {
    private static final String TIME_COLUMN = "timestamp";
    private static final int BLOCK_ROWS = 65_536;
    private static final int CELL_BYTES = Long.BYTES + 1;

    /** By this row a block has met its usual columns. */
    private static final int RESERVE_AT_ROW = 64;

    private final ParsePass pass;
    private final TargetTable target;
    private final Map<String, ColumnType> knownTypes;
    private final Map<String, ColumnWriter> columns = new LinkedHashMap<>();
    private final List<ColumnWriter> pendingVoters = new ArrayList<>();
    private final SpillableBlocks blocks;
    private @Nullable String rejectionReason;
    private int columnCount;
    private int rowBytes;
    private long rowTextBytes;
    private int blockRow;
    private long rowsRead;
    private long rejectedCount;
    private final BitSet rejectedAt = new BitSet(0);
    private long expectedRows;

    TableRows(ParsePass pass, TargetTable target, Map<String, ColumnType> knownTypes, SpillableBlocks blocks) {
        this.pass = pass;
        this.target = target;
        this.knownTypes = knownTypes;
        this.blocks = blocks;
        this.columnCount = knownTypes.size();
    }

    /** The column of a normalised name. A declared type applies if the table has no such column yet. */
    public ColumnWriter column(String name, @Nullable ColumnType declared) {
        ColumnWriter column = columns.get(name);
        if (column == null) {
            ColumnType type = knownTypes.get(name);
            if (type == null) {
                pass.checkColumnLimit(target, ++columnCount);
                type = declared == null && name.equals(TIME_COLUMN) ? ColumnType.TIMESTAMP : declared;
            }
            pass.countKey(name.length());
            column = new ColumnWriter(this, name, type);
            columns.put(name, column);
        }
        return column;
    }

    /** Says about how many rows there will be in all. */
    public void expectRows(long rows) {
        expectedRows = rows + rows / 16;
    }

    /** Gives the block's columns their length at once, since growing to it makes three times as much garbage. */
    private void reserveCapacity() {
        long maxRows = Math.min(BLOCK_ROWS, pass.openBlockLimit() / Math.max(1, rowBytes));
        int rows = (int) Math.min(maxRows, expectedRows - rowsRead + blockRow);
        columns.values().forEach(column -> column.reserve(rows));
    }

    /** Throws {@link RowTooLargeException} if the current row cannot take a further text of this size */
    public void checkRowSize(long textBytes) {
        if (rowTextBytes + textBytes > pass.maxRowBytes()) {
            throw new RowTooLargeException();
        }
    }

    void countText(long textBytes) {
        checkRowSize(textBytes);
        rowTextBytes += textBytes;
    }

    /** Makes the current row bad. The first reason is kept. */
    public void rejectRow(String reason) {
        if (rejectionReason == null) {
            rejectionReason = reason;
        }
    }

    /** Keeps the current row and returns null, or drops it and returns the reason. */
    public @Nullable String endRow() {
        rowsRead++;
        rowTextBytes = 0;
        String reason = rejectionReason;
        if (reason != null) {
            rejectionReason = null;
            pendingVoters.clear();
            columns.values().forEach(column -> column.discardRow(blockRow));
            rejectedCount++;
            rejectedAt.set(Math.toIntExact(rowsRead - 1));
        } else {
            if (!pendingVoters.isEmpty()) {
                pendingVoters.forEach(ColumnWriter::commitVote);
                pendingVoters.clear();
                pass.requireAnotherPass();
            }
            pass.addBytes(rowBytes);
            blockRow++;
            if (blockRow == RESERVE_AT_ROW) {
                reserveCapacity();
            }
        }
        finishBlocksIfFull();
        return reason;
    }

    /** Begins a pass that reads a later piece of the body under the same types, to be {@linkplain #append appended}. */
    public ParsePass newSplitPass(int memoryLimit) {
        return pass.forSplit(target, knownTypes, memoryLimit);
    }

    /** Takes in the rows of a piece whose pass has finished settled, as if they had been read here. */
    public void append(TableRows split) {
        split.columns
                .values()
                .forEach(other -> column(other.name(), other.type()).mergeFrom(other));
        split.blocks.forEach(block -> {
            if (blockRow + block.rows() > BLOCK_ROWS) {
                pass.finishBlocks();
            }
            for (int i = 0; i < block.names().size(); i++) {
                column(block.names().get(i), null).putAll(block.vectors().get(i), block.rows());
            }
            blockRow += block.rows();
            rowsRead += block.rows();
            pass.addBytes((long) block.rows() * rowBytes);
            finishBlocksIfFull();
        });
    }

    private void finishBlocksIfFull() {
        if (blockRow == BLOCK_ROWS || pass.isFull()) {
            pass.finishBlocks();
        }
    }

    public TargetTable target() {
        return target;
    }

    /** The columns that some row has a value in, in the order in which their keys came. */
    public Schema schema() {
        List<Column> stored = new ArrayList<>();
        for (ColumnWriter column : columns.values()) {
            if (column.isStored()) {
                stored.add(new Column(column.name(), Objects.requireNonNull(column.type())));
            }
        }
        return new Schema(stored);
    }

    /** The keys that came only as null. */
    public Set<String> untypedColumns() {
        Set<String> keys = Set.of();
        for (ColumnWriter column : columns.values()) {
            if (column.hasOnlyNulls()) {
                keys = keys.isEmpty() ? new LinkedHashSet<>() : keys;
                keys.add(column.name());
            }
        }
        return keys;
    }

    public Rows rows() {
        return blocks;
    }

    public long rowCount() {
        return rowsRead - rejectedCount;
    }

    public long rejectedCount() {
        return rejectedCount;
    }

    /** The positions of the rejected rows among all, from 0. */
    public BitSet rejectedAt() {
        return rejectedAt;
    }

    /** Whether the rows carry a time of their own, so that the same body again is a repeat. */
    public boolean hasEventTime() {
        return columns.values().stream().anyMatch(ColumnWriter::hasEventTime);
    }

    ParsePass pass() {
        return pass;
    }

    Timestamps timestamps() {
        return pass.timestamps();
    }

    int blockRow() {
        return blockRow;
    }

    long rowsRead() {
        return rowsRead;
    }

    void addVoter(ColumnWriter column) {
        pendingVoters.add(column);
    }

    void addBytes(long bytes) {
        pass.addBytes(bytes);
    }

    /** Notes one more column in the block, which has a cell in the earlier rows too. */
    void columnAdded() {
        rowBytes += CELL_BYTES;
        pass.addBytes((long) blockRow * CELL_BYTES);
    }

    void finishBlock(boolean keep, boolean spill) {
        List<String> names = new ArrayList<>();
        List<Vector> vectors = new ArrayList<>();
        for (ColumnWriter column : columns.values()) {
            Vector vector = column.finishBlock(blockRow);
            if (vector != null) {
                names.add(column.name());
                vectors.add(vector);
            }
        }
        if (keep && blockRow > 0) {
            blocks.add(new Block(blockRow, names, vectors), spill);
        }
        blockRow = 0;
        rowBytes = 0;
    }

    Map<String, ColumnType> nextPassTypes() {
        Map<String, ColumnType> types = new HashMap<>(knownTypes);
        for (ColumnWriter column : columns.values()) {
            ColumnType type = column.nextPassType();
            if (type != null) {
                types.put(column.name(), type);
            }
        }
        return types;
    }
}
