package tarn.api.load;

import java.util.BitSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Rows;
import tarn.api.data.Schema;

/**
 * Typed rows for the loader, without system columns.
 *
 * @param request with normalised database and table names
 * @param schema the types that the rows were read as
 * @param untypedKeys the keys that no row has a value for
 * @param rejectedAt the positions of the rejected rows among all that were sent, from 0
 * @param hash of the body, or the request's key; "0" when streaming
 * @param deduplicate whether the rows are skipped if the table has already loaded this hash
 * @param bytes the size of the JSON, which counts toward a streaming buffer's volume
 * @param body the JSON as received, for the archive; null if the rows are only a part of it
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
