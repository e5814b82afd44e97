package tarn.api.load;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.osgi.annotation.versioning.ProviderType;
import tarn.api.data.Schema;
import tarn.api.error.TarnException;
import tarn.api.wiring.ProvidedBy;

/** Takes JSON in, for the operator or the publisher, whichever is running. */
@ProviderType
@ProvidedBy("tarn.intake")
public interface RowIntake {
    /**
     * Reads a body to its end and returns once its rows are durable. If every row is bad, that is a failure. A delivery
     * that names instructions is mapped by that policy, unless it has a key: its publisher has mapped it already.
     */
    LoadResult ingest(IngestRequest request, InputStream json) throws IOException;

    /** The same through a mapping. The delivery's names may be empty where the mapping has its own. */
    LoadResult ingestMapped(IngestRequest request, RowMapping mapping, InputStream json) throws IOException;

    /**
     * Streams many messages in shared commits. What cannot be read or mapped is set aside, and is no failure.
     *
     * @param stored grows as tables commit; pass it again when repeating a failed call, so that no row is stored twice
     * @return for each message, why some of it was set aside, or empty text
     */
    List<String> ingestMessages(IngestRequest request, RowMapping mapping, List<byte[]> messages, Set<String> stored)
            throws IOException;

    /**
     * Reads a body that was loaded before, and stores nothing. The same types give the same rows, less the same bad ones.
     *
     * @param types of the table's columns once the body had joined it
     * @param arrival the microsecond that a mapping takes for the time of arrival
     * @param reader gets the rows, which last until it returns
     */
    void reread(IngestRequest request, Schema types, long arrival, InputStream json, Consumer<RowBatch> reader)
            throws IOException;

    /** Keeps a message that cannot be loaded in the error directory, under the name of its topic. */
    void saveRejected(String topic, byte[] message, String reason) throws IOException;

    /** Keeps a whole delivery that an operator refused in the error directory, under a name that loads again. */
    void saveRejected(IngestRequest request, InputStream json, TarnException reason) throws IOException;
}
