package tarn.intake.rows;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.data.Vector;
import tarn.api.decode.CellWriter;
import tarn.intake.block.SpillableBlocks;

/** Collects one body's rows for one table. Give each {@link ColumnWriter} its value, then call {@link #endRow}. */
public final class TableRows {
    private static final int BLOCK_ROWS = 65_536;
    private static final int CELL_BYTES = Long.BYTES + 1;

    /** By this row a block has seen its usual columns, so their arrays are sized here. */
    private static final int RESERVE_AT_ROW = 64;

    private final ParsePass pass;
    private final TargetTable target;
    private final TableColumns columns;
    private final List<ColumnFindings> pendingFindings = new ArrayList<>();
    private final SpillableBlocks blocks;
    private @Nullable String rejectionReason;
    private @Nullable String refusal;
    private @Nullable ColumnWriter discardingColumn;
    private int rowBytes;
    private long rowTextBytes;
    private int blockRow;
    private long rowsRead;
    private long rejectedCount;
    private final BitSet rejectedAt = new BitSet(0);
    private long expectedRows;

    TableRows(ParsePass pass, TargetTable target, TablePlan plan, SpillableBlocks blocks) {
        this.pass = pass;
        this.target = target;
        this.blocks = blocks;
        this.columns = new TableColumns(this, plan);
    }

    /** Rejects every row for one reason, and makes no columns. */
    void refuse(String reason) {
        refusal = reason;
        rejectionReason = reason;
        discardingColumn = new ColumnWriter(this, "", null, columns.plan());
    }

    /** The cell of a key, as it was sent. */
    public CellWriter cell(String key) {
        return key.isBlank() ? new EmptyKeyCell(this) : column(key, null);
    }

    /** Finds or creates the column that a key fills. The declared type applies only if the table lacks the column. */
    public ColumnWriter column(String key, @Nullable ColumnType declared) {
        return column(key, key, declared);
    }

    /** The same for a key that is already spelled out. */
    ColumnWriter column(String key, String asSent, @Nullable ColumnType declared) {
        if (discardingColumn != null) {
            return discardingColumn;
        }
        ColumnWriter column = columns.forKey(key, declared);
        columns.noteKey(asSent, column);
        return column;
    }

    /** How many values of the kept rows went to each companion column. */
    public Map<String, Long> oddValues() {
        return columns.oddValues();
    }

    /** Logs the keys that these rows moved to a new column. Call it once they are stored. */
    public void logMovedKeys() {
        columns.logMovedKeys();
    }

    /** Sets the estimated total number of rows. */
    public void expectRows(long rows) {
        expectedRows = rows + rows / 16;
    }

    /** Sizes the block's columns in one step, because growing them gradually makes three times as much garbage. */
    private void reserveCapacity() {
        long maxRows = Math.min(BLOCK_ROWS, pass.openBlockLimit() / Math.max(1, rowBytes));
        int rows = (int) Math.min(maxRows, expectedRows - rowsRead + blockRow);
        columns.all().forEach(column -> column.reserve(rows));
    }

    /** Throws {@link RowTooLargeException} if another string of this size would exceed the row's limit. */
    public void checkRowSize(long textBytes) {
        if (rowTextBytes + textBytes > pass.maxRowBytes()) {
            throw new RowTooLargeException();
        }
    }

    void countText(long textBytes) {
        checkRowSize(textBytes);
        rowTextBytes += textBytes;
    }

    /** Rejects the current row. The first reason is kept. */
    public void rejectRow(String reason) {
        if (rejectionReason == null) {
            rejectionReason = reason;
        }
    }

    /** Rejects the current row because it is a value of another JSON type. */
    public void rejectNonObject() {
        rejectRow("it is not a JSON object; write it like {\"value\": 1}");
    }

    void rejectEmptyKey() {
        rejectRow("a key is empty; give it a name");
    }

    /** Keeps the current row and returns null, or drops it and returns the reason. */
    public @Nullable String endRow() {
        rowsRead++;
        rowTextBytes = 0;
        String reason = rejectionReason;
        if (reason != null) {
            rejectionReason = refusal;
            pendingFindings.clear();
            columns.all().forEach(column -> column.discardRow(blockRow));
            rejectedCount++;
            rejectedAt.set(Math.toIntExact(rowsRead - 1));
        } else {
            if (!pendingFindings.isEmpty()) {
                pendingFindings.forEach(ColumnFindings::rowKept);
                pendingFindings.clear();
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

    /** Starts a pass that parses a later split of the body with the same types, for {@link #append}. */
    public ParsePass newSplitPass(int memoryLimit) {
        return pass.forSplit(target, columns.plan(), memoryLimit);
    }

    /** Appends the rows of a split, whose pass must have finished with stable types. */
    public void append(TableRows split) {
        for (ColumnWriter other : split.columns.all()) {
            columns.named(other.name(), other.type()).findings().mergeFrom(other.findings());
        }
        split.blocks.forEach(block -> {
            if (blockRow + block.rows() > BLOCK_ROWS) {
                pass.finishBlocks();
            }
            for (int i = 0; i < block.names().size(); i++) {
                columns.named(block.names().get(i), null).putAll(block.vectors().get(i), block.rows());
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

    /** The table as it was before these rows. */
    public Schema storedSchema() {
        return columns.plan().stored();
    }

    public TargetTable target() {
        return target;
    }

    /**
     * The columns in which some row has a value, in the order in which their keys first appeared. It has all the
     * table's properties, so that it reads the same body the same way again.
     */
    public Schema schema() {
        return columns.schema();
    }

    /** The columns whose values were all null. */
    public Set<String> untypedColumns() {
        Set<String> keys = Set.of();
        for (ColumnWriter column : columns.all()) {
            if (column.findings().sawEmptyValue && !column.findings().isStored()) {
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

    /** The positions of the rejected rows among all rows, from 0. */
    public BitSet rejectedAt() {
        return rejectedAt;
    }

    /**
     * Whether the body itself gives the time column a time of day, or differing times. Only then can it be a resend.
     */
    public boolean hasEventTime() {
        return columns.all().stream().anyMatch(column -> column.findings().hasEventTime());
    }

    /** Whether some row was given the time of its arrival. */
    public boolean usesArrivalTime() {
        return columns.all().stream().anyMatch(column -> column.findings().usesArrivalTime);
    }

    ParsePass pass() {
        return pass;
    }

    int blockRow() {
        return blockRow;
    }

    long rowsRead() {
        return rowsRead;
    }

    void addPending(ColumnFindings findings) {
        pendingFindings.add(findings);
    }

    /** Accounts for the memory of a new column in the block, including its cells in earlier rows. */
    void columnAdded() {
        rowBytes += CELL_BYTES;
        pass.addBytes((long) blockRow * CELL_BYTES);
    }

    void finishBlock(boolean keep, boolean spill) {
        List<String> names = new ArrayList<>();
        List<Vector> vectors = new ArrayList<>();
        for (ColumnWriter column : columns.all()) {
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

    TableColumns columns() {
        return columns;
    }
}
