package tarn.api.store;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Rows;
import tarn.api.data.Schema;

/**
 * Rows for one table, which is created or grown to the schema first.
 *
 * @param schema holds at least the blocks' columns, system ones included, and is merged into the stored one
 * @param receipts stored with the rows, replacing any earlier ones of the same batches
 * @param partitioning a hint: the time ranges that are likely to be deleted whole
 */
public record Write(
        String table,
        Schema schema,
        Rows rows,
        List<Receipt> receipts,
        @Nullable Partitioning partitioning) {}
