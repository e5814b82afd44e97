package tarn.api.store;

import java.util.List;
import java.util.function.Consumer;
import org.osgi.annotation.versioning.ConsumerType;
import tarn.api.data.Block;
import tarn.api.data.Column;

/** Whiteboard: other copies of this node's rows, from which damaged ones are restored. */
@ConsumerType
public interface RepairSource {
    /** How much of what was asked for has been given, the least first. */
    enum Coverage {
        /** All that there is to be had, which may not be all. */
        PARTIAL,
        /** A copy could not be reached, and may have more. */
        UNREACHED,
        /** All of it, so any other such row has been dropped. */
        WHOLE
    }

    /** Reads some columns, by name, of the rows in a span. A row may come more than once. */
    Coverage read(String dbms, String table, RowSpan span, List<Column> columns, Consumer<Block> reader);

    /**
     * Reads a table's receipts. One may come more than once, also as it stood at an earlier row.
     *
     * @return false if a copy could not be reached, and may have more
     */
    boolean readReceipts(String dbms, String table, Consumer<Receipt> reader);

    /** Whether an empty database of this name would be filled again. */
    boolean canRefill(String dbms);

    /** Whether to ask the others first, as for a source that makes rows anew from their input. */
    default boolean isFallback() {
        return false;
    }
}
