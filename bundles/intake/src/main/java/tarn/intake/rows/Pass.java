package tarn.intake.rows;

import java.io.IOException;
import java.time.ZoneId;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.Home;
import tarn.api.node.Limits;
import tarn.columns.time.Timestamps;

/**
 * One reading of a body into tables. Values are stored under the types known when it began. If some value needs a new
 * or a wider column, the pass only counts votes from there on, and the body is read again under the types elected. So
 * a table's first body is read twice, and every ordinary one once.
 */
public final class Pass implements AutoCloseable {
    private static final int KEYS_PER_COLUMN = 40;
    private static final int USUAL_KEY_LENGTH = 100;

    private final Setting setting;
    private final Map<Target, Map<String, ColumnType>> elected;
    private final Map<Target, TableRows> tables = new LinkedHashMap<>();
    private final Timestamps times;
    private final Spill spill;
    private long openBytes;
    private long heldBytes;
    private long largestRow = Long.MAX_VALUE;
    private int keys;
    private boolean settled = true;

    public Pass(Setting setting) {
        this(setting, Map.of());
    }

    private Pass(Setting setting, Map<Target, Map<String, ColumnType>> elected) {
        this.setting = setting;
        this.elected = elected;
        this.times = new Timestamps(setting.zone());
        this.spill = new Spill(setting.home());
    }

    public TableRows table(Target target) {
        TableRows table = tables.get(target);
        if (table == null) {
            if (tables.size() == setting.limits().tables()) {
                throw new TarnException(
                        ErrorCode.TOO_LARGE,
                        "The rows name more than " + tables.size() + " tables. Check the mapping's table expression.");
            }
            table = new TableRows(this, target, typesOf(target), new Blocks(spill));
            tables.put(target, table);
        }
        return table;
    }

    /** Ends the pass, and tells whether its blocks hold the rows. If not, read the body again with {@link #next}. */
    public boolean finish() {
        endBlocks();
        return settled;
    }

    /** Whether every value so far has fitted its column. */
    public boolean settled() {
        return settled;
    }

    public Pass next() {
        Map<Target, Map<String, ColumnType>> types = new HashMap<>();
        tables.forEach((target, table) -> types.put(target, table.settledTypes()));
        return new Pass(setting, types);
    }

    public Collection<TableRows> tables() {
        return tables.values();
    }

    /** Sets the most that one row's texts may take together. */
    public void limitRows(long bytes) {
        largestRow = bytes;
    }

    long largestRow() {
        return largestRow;
    }

    public int allowance() {
        return setting.allowance();
    }

    /** A pass over another piece of the same body, with memory of its own. */
    Pass forPiece(Target target, Map<String, ColumnType> types, int allowance) {
        Pass piece = new Pass(
                new Setting(setting.schemas(), setting.zone(), setting.limits(), setting.home(), allowance),
                Map.of(target, types));
        piece.limitRows(largestRow);
        return piece;
    }

    Timestamps times() {
        return times;
    }

    /** Counts something kept for each distinct key. Spellings and empty objects make keys without making columns. */
    public void countKey(int length) {
        keys += 1 + length / USUAL_KEY_LENGTH;
        if (keys > KEYS_PER_COLUMN * setting.limits().columns()) {
            throw new TarnException(
                    ErrorCode.TOO_LARGE,
                    "The rows have too many different keys. Send what varies as values, and keep the keys the same.");
        }
    }

    @Override
    public void close() throws IOException {
        spill.close();
    }

    void checkColumns(Target target, int columns) {
        int limit = setting.limits().columns();
        if (columns > limit) {
            throw new TarnException(
                    ErrorCode.TOO_LARGE,
                    "Table " + target + " would have more than " + limit + " columns. Send what varies as values, or"
                            + " raise tarn.limit.columns.");
        }
    }

    void unsettle() {
        settled = false;
    }

    void grew(long bytes) {
        openBytes += bytes;
    }

    /** Open blocks get a quarter of the allowance, since their arrays grow by doubling; ended ones get half. */
    int openAllowance() {
        return setting.allowance() / 4;
    }

    boolean full() {
        return openBytes > openAllowance();
    }

    void endBlocks() {
        heldBytes += openBytes;
        openBytes = 0;
        for (TableRows table : tables.values()) {
            table.endBlock(settled, heldBytes > setting.allowance() / 2);
        }
    }

    private Map<String, ColumnType> typesOf(Target target) {
        Map<String, ColumnType> types = elected.get(target);
        if (types == null) {
            types = new HashMap<>();
            for (Column column : setting.schemas().apply(target).columns()) {
                if (!Column.SYSTEM.contains(column)) {
                    types.put(column.name(), column.type());
                }
            }
        }
        return types;
    }

    /**
     * What the passes over one body share.
     *
     * @param schemas the types already settled for a table
     * @param allowance the bytes of heap that the rows may take
     */
    public record Setting(Function<Target, Schema> schemas, ZoneId zone, Limits limits, Home home, int allowance) {}
}
