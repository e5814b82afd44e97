package tarn.databases.key;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.store.Receipt;
import tarn.api.store.RowSet;
import tarn.columns.spill.BlockBuffer;
import tarn.columns.vector.BlockOps;
import tarn.databases.connection.DatabaseConnection;

/**
 * Finds the rows of a table that a later write of their key replaces. Incoming rows are hashed a window at a time, and
 * only the stored rows in a window's ranges are read. So a load in time order reads almost none.
 */
public final class KeyResolver {
    private static final long WINDOW_BYTES = 2 << 20;

    private final DatabaseConnection connection;
    private final String table;
    private final List<Column> key;
    private final Schema columns;
    private final RowPrecedence precedence;
    private final RowSet ignored;
    private final RowSet replaced = new RowSet();

    /**
     * @param schema the table's, as the write will leave it
     * @param ignored stored rows that the same write deletes or gives other keys
     */
    public KeyResolver(
            DatabaseConnection connection, String table, Schema schema, List<Receipt> incoming, RowSet ignored) {
        this.connection = connection;
        this.table = table;
        this.ignored = ignored;
        key = schema.properties().primaryKey().stream()
                .map(name -> schema.find(name).orElse(new Column(name, ColumnType.TEXT)))
                .toList();
        columns = new Schema(
                Stream.concat(key.stream(), RowPrecedence.COLUMNS.stream()).toList());
        precedence = new RowPrecedence(connection, table, incoming);
    }

    /** The rows, stored or incoming, that were found to be replaced. */
    public RowSet replaced() {
        return replaced;
    }

    /** Compares all the stored rows with each other. */
    public void compareAllStored() {
        SortedKeyRuns.addReplaced(reader -> scan(all(), null, reader), key.size(), precedence, replaced);
    }

    /** Compares some of the stored rows with all of them. */
    public void compareStored(RowSet rows) {
        try (BlockBuffer buffer = new BlockBuffer()) {
            scan(all(), rows, buffer::add);
            compare(buffer::forEach, null);
        }
    }

    /**
     * Compares incoming rows with each other and with the stored ones.
     *
     * @param among the stored rows to compare them with; null for all
     */
    public void compare(Rows incoming, @Nullable RowSet among) {
        Rows keys = reader -> incoming.forEach(block -> reader.accept(BlockOps.conform(block, columns)));
        KeyWindowSequence windows = new KeyWindowSequence(among);
        keys.forEach(block -> BlockOps.pushInSlices(block, windows));
        windows.flush();
        if (windows.unordered) {
            SortedKeyRuns.addReplaced(keys, key.size(), precedence, replaced);
        }
    }

    private Fragment all() {
        List<Expr> outputs = columns.columns().stream().map(Expr::column).toList();
        return new Fragment(table, null, new Fragment.Select(outputs, List.of(), Fragment.Select.ALL));
    }

    private void scan(Fragment fragment, @Nullable RowSet among, Consumer<Block> reader) {
        List<String> names = columns.columns().stream().map(Column::name).toList();
        Fragment narrowed = among == null ? fragment : fragment.and(among.bounds());
        connection.store().scan(connection.database(), narrowed, new Cancellation(), found -> {
            Block block = new Block(found.rows(), names, found.vectors());
            if (among != null) {
                block = BlockOps.take(block, among.positionsIn(block).stream().toArray());
            }
            reader.accept(ignored.isEmpty() ? block : BlockOps.take(block, ignored.positionsOutside(block)));
            return true;
        });
    }

    /** Cuts incoming rows into windows, and compares each with the store and with the window before it. */
    private final class KeyWindowSequence implements BlockSink {
        private final @Nullable RowSet among;
        private final List<Block> pending = new ArrayList<>();
        private final List<KeyRanges> earlier = new ArrayList<>();
        private long pendingBytes;
        private @Nullable Block previous;

        /** Whether a window may share keys with one that is no longer at hand. */
        private boolean unordered;

        KeyWindowSequence(@Nullable RowSet among) {
            this.among = among;
        }

        @Override
        public boolean accept(Block block) {
            if (block.rows() > 0) {
                pending.add(block);
                pendingBytes +=
                        (long) block.rows() * Long.BYTES * block.vectors().size();
            }
            if (pendingBytes >= WINDOW_BYTES) {
                flush();
            }
            return true;
        }

        void flush() {
            if (pending.isEmpty()) {
                return;
            }
            Block rows = pending.size() == 1 ? pending.get(0) : BlockOps.concat(pending, columns);
            pending.clear();
            pendingBytes = 0;
            KeyWindow window = new KeyWindow(rows, key.size(), precedence, replaced);
            KeyRanges ranges = new KeyRanges(key, rows);
            scan(ranges.narrow(all()), among, window::match);
            if (previous != null && !unordered) {
                unordered = earlier.subList(0, earlier.size() - 1).stream().anyMatch(ranges::mayShareKeys);
                if (ranges.mayShareKeys(earlier.get(earlier.size() - 1))) {
                    window.match(previous);
                }
            }
            earlier.add(ranges);
            previous = rows;
        }
    }
}
