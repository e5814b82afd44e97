package tarn.operator.archive;

import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import tarn.api.data.Block;
import tarn.api.data.TableProperties;
import tarn.api.store.Receipt;

/**
 * A copy of consecutive rows of one table and origin.
 *
 * @param after the {@code row_id} before the first row
 * @param receipts as they were after the last row; at least one
 * @param properties those of their table that the rows depend on
 */
public record RestorableRows(
        long after, long upTo, List<Receipt> receipts, TableProperties properties, RestorableBlockSource source) {
    /** Reads the rows on demand. */
    @FunctionalInterface
    public interface RestorableBlockSource {
        /**
         * Pushes the rows in order, with their system columns. Pushes none and returns false if the copy is damaged.
         */
        boolean read(Consumer<Block> reader) throws IOException;
    }

    public String table() {
        return receipts.get(0).table();
    }

    public int origin() {
        return receipts.get(0).batch().member();
    }
}
