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

/** The rows of one body for one table. Give each {@link Field} its value, then {@link #endRow}. */
public final class TableRows {
    private static final String TIME_COLUMN = "timestamp";
    private static final int BLOCK_ROWS = 65_536;
    private static final int CELL_BYTES = Long.BYTES + 1;

    /** By this row a block has met its usual columns. */
    private static final int RESERVE_AT_ROW = 64;

    private final Pass pass;
    private final Target target;
    private final Map<String, ColumnType> known;
    private final Map<String, Field> fields = new LinkedHashMap<>();
    private final List<Field> voters = new ArrayList<>();
    private final Blocks blocks;
    private @Nullable String failure;
    private int columns;
    private int rowBytes;
    private long rowTextBytes;
    private int row;
    private long serial;
    private long rejected;
    private final BitSet rejectedAt = new BitSet(0);
    private long expected;

    TableRows(Pass pass, Target target, Map<String, ColumnType> known, Blocks blocks) {
        this.pass = pass;
        this.target = target;
        this.known = known;
        this.blocks = blocks;
        this.columns = known.size();
    }

    /** The column of a normalised name. A declared type applies if the table has no such column yet. */
    public Field field(String name, @Nullable ColumnType declared) {
        Field field = fields.get(name);
        if (field == null) {
            ColumnType type = known.get(name);
            if (type == null) {
                pass.checkColumns(target, ++columns);
                type = declared == null && name.equals(TIME_COLUMN) ? ColumnType.TIMESTAMP : declared;
            }
            pass.countKey(name.length());
            field = new Field(this, name, type);
            fields.put(name, field);
        }
        return field;
    }

    /** Says about how many rows there will be in all. */
    public void expect(long rows) {
        expected = rows + rows / 16;
    }

    /** Gives the block's columns their length at once, since growing to it makes three times as much garbage. */
    private void reserve() {
        long fitting = Math.min(BLOCK_ROWS, pass.openAllowance() / Math.max(1, rowBytes));
        int rows = (int) Math.min(fitting, expected - serial + row);
        fields.values().forEach(field -> field.reserve(rows));
    }

    /** Throws {@link OversizeRow} if the current row cannot take a further text of this size */
    public void checkRoom(long textBytes) {
        if (rowTextBytes + textBytes > pass.largestRow()) {
            throw new OversizeRow();
        }
    }

    void countText(long textBytes) {
        checkRoom(textBytes);
        rowTextBytes += textBytes;
    }

    /** Makes the current row bad. The first reason is kept. */
    public void fail(String reason) {
        if (failure == null) {
            failure = reason;
        }
    }

    /** Keeps the current row and returns null, or drops it and returns the reason. */
    public @Nullable String endRow() {
        serial++;
        rowTextBytes = 0;
        String reason = failure;
        if (reason != null) {
            failure = null;
            voters.clear();
            fields.values().forEach(field -> field.undo(row));
            rejected++;
            rejectedAt.set(Math.toIntExact(serial - 1));
        } else {
            if (!voters.isEmpty()) {
                voters.forEach(Field::countVote);
                voters.clear();
                pass.unsettle();
            }
            pass.grew(rowBytes);
            row++;
            if (row == RESERVE_AT_ROW) {
                reserve();
            }
        }
        endBlockIfFull();
        return reason;
    }

    /** Begins a pass that reads a later piece of the body under the same types, to be {@linkplain #append appended}. */
    public Pass passForPiece(int allowance) {
        return pass.forPiece(target, known, allowance);
    }

    /** Takes in the rows of a piece whose pass has finished settled, as if they had been read here. */
    public void append(TableRows piece) {
        piece.fields.values().forEach(other -> field(other.name(), other.type()).learnFrom(other));
        piece.blocks.forEach(block -> {
            if (row + block.rows() > BLOCK_ROWS) {
                pass.endBlocks();
            }
            for (int i = 0; i < block.names().size(); i++) {
                field(block.names().get(i), null).putAll(block.vectors().get(i), block.rows());
            }
            row += block.rows();
            serial += block.rows();
            pass.grew((long) block.rows() * rowBytes);
            endBlockIfFull();
        });
    }

    private void endBlockIfFull() {
        if (row == BLOCK_ROWS || pass.full()) {
            pass.endBlocks();
        }
    }

    public Target target() {
        return target;
    }

    /** The columns that some row has a value in, in the order in which their keys came. */
    public Schema schema() {
        List<Column> stored = new ArrayList<>();
        for (Field field : fields.values()) {
            if (field.stored()) {
                stored.add(new Column(field.name(), Objects.requireNonNull(field.type())));
            }
        }
        return new Schema(stored);
    }

    /** The keys that came only as null. */
    public Set<String> untyped() {
        Set<String> keys = Set.of();
        for (Field field : fields.values()) {
            if (field.onlyNull()) {
                keys = keys.isEmpty() ? new LinkedHashSet<>() : keys;
                keys.add(field.name());
            }
        }
        return keys;
    }

    public Rows rows() {
        return blocks;
    }

    public long count() {
        return serial - rejected;
    }

    public long rejected() {
        return rejected;
    }

    /** The positions of the rejected rows among all, from 0. */
    public BitSet rejectedAt() {
        return rejectedAt;
    }

    /** Whether the rows carry a time of their own, so that the same body again is a repeat. */
    public boolean timed() {
        return fields.values().stream().anyMatch(Field::timed);
    }

    Pass pass() {
        return pass;
    }

    Timestamps times() {
        return pass.times();
    }

    int row() {
        return row;
    }

    long serial() {
        return serial;
    }

    void voted(Field field) {
        voters.add(field);
    }

    void grew(long bytes) {
        pass.grew(bytes);
    }

    /** Notes one more column in the block, which has a cell in the earlier rows too. */
    void widened() {
        rowBytes += CELL_BYTES;
        pass.grew((long) row * CELL_BYTES);
    }

    void endBlock(boolean keep, boolean spill) {
        List<String> names = new ArrayList<>();
        List<Vector> vectors = new ArrayList<>();
        for (Field field : fields.values()) {
            Vector vector = field.finish(row);
            if (vector != null) {
                names.add(field.name());
                vectors.add(vector);
            }
        }
        if (keep && row > 0) {
            blocks.add(new Block(row, names, vectors), spill);
        }
        row = 0;
        rowBytes = 0;
    }

    Map<String, ColumnType> settledTypes() {
        Map<String, ColumnType> types = new HashMap<>(known);
        for (Field field : fields.values()) {
            ColumnType type = field.settledType();
            if (type != null) {
                types.put(field.name(), type);
            }
        }
        return types;
    }
}
