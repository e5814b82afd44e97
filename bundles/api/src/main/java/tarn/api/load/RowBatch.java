package tarn.api.load;

import java.util.BitSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Rows;
import tarn.api.data.Schema;

/**
 * Typed rows for the loader, without system columns.
 *
 * @param request with normalised names
 * @param schema the types that the rows were read as
 * @param untypedKeys the keys that no row has a value for
 * @param rejectedAt the positions of the rows that were set aside among all that were sent, from 0
 * @param hash of the body, or the delivery's key; "0" when streaming
 * @param deduplicate whether the rows are skipped if the table has already loaded this hash
 * @param bytes the size of the JSON, which counts toward a streaming buffer's volume
 * @param body the JSON as received, if the rows are all of it, read plainly or by the delivery's instructions
 */
public record RowBatch(
        IngestRequest request,
        Schema schema,
        Set<String> untypedKeys,
        Rows rows,
        long rowCount,
        BitSet rejectedAt,
        String hash,
        boolean deduplicate,
        long bytes,
        @Nullable BufferedBody body) {

    public long rejected() {
        return rejectedAt.cardinality();
    }
}
