package tarn.api.load;

import java.io.IOException;
import org.osgi.annotation.versioning.ProviderType;
import tarn.api.wiring.ProvidedBy;

/** The publisher: spools JSON and passes it on to operators. */
@ProviderType
@ProvidedBy("tarn.publisher")
public interface BatchForwarder {
    /** Where an operator takes a batch. The headers are the fields of its {@link IngestRequest}, and {@link #CLUSTER}. */
    String BATCH_PATH = "/publisher/batch";

    /** Where an operator says, by an empty 200, that it would take one. */
    String READY_PATH = "/publisher/ready";

    /** The header that names the cluster meant, since an address may pass to another site. */
    String CLUSTER = "cluster";

    /** Whether {@code run publisher} is in force. */
    boolean running();

    /**
     * Returns once the body, which is known to be JSON rows, is durable in the spool.
     *
     * @param request with normalised names
     * @param hash of the body
     * @param deduplicate whether a body with this hash should load only once
     */
    LoadResult forward(IngestRequest request, BufferedBody body, long rows, String hash, boolean deduplicate)
            throws IOException;
}
