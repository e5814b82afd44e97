package tarn.api.load;

import java.io.IOException;
import org.osgi.annotation.versioning.ProviderType;
import tarn.api.wiring.ProvidedBy;

/** Spools JSON and sends it on to operators. The publisher bundle provides it. */
@ProviderType
@ProvidedBy("tarn.publisher")
public interface BatchForwarder {
    /**
     * Where an operator takes a batch. The headers are the fields of its {@link IngestRequest}, and {@link #CLUSTER}.
     */
    String BATCH_PATH = "/publisher/batch";

    /** Where an operator answers with an empty 200 if it is ready for a batch. */
    String READY_PATH = "/publisher/ready";

    /** The header that names the intended cluster, since another site may have taken over the address. */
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
