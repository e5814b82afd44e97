package tarn.api.store;

import java.util.List;
import java.util.function.Consumer;
import org.osgi.annotation.versioning.ConsumerType;
import tarn.api.data.Block;
import tarn.api.data.Column;

/** Whiteboard: other copies of this node's rows, from which damaged ones are restored. */
@ConsumerType
public interface RepairSource {
    /** How completely a read was answered, from least to most. */
    enum Coverage {
        /** Every copy was read, but some rows may be in none of them. */
        PARTIAL,
        /** A copy could not be reached, and may have more. */
        UNREACHED,
        /** Every row was read, so any row that did not come has been dropped. */
        WHOLE
    }

    /** Reads some columns, by name, of the rows in a span. They include the ids. A row may come more than once, but never as it was before a change that this member has applied. */
    Coverage read(String dbms, String table, RowSpan span, List<Column> columns, Consumer<Block> reader);

    /**
     * Reads a table's receipts. One may come more than once, also as it stood at an earlier row.
     *
     * @return false if a copy could not be reached, and may have more
     */
    boolean readReceipts(String dbms, String table, Consumer<Receipt> reader);

    /** Whether an empty database of this name would be filled again. */
    boolean canRefill(String dbms);

    /** Whether to try the other sources first. True for one that decodes the original input again. */
    default boolean isFallback() {
        return false;
    }
}
