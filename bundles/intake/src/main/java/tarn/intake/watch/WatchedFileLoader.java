package tarn.intake.watch;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.Map;
import tarn.api.decode.RowSink;
import tarn.api.load.IngestRequest;

/** Reads the content of files claimed from the watch directory. */
public interface WatchedFileLoader {
    /** Whether an operator or a publisher is running. */
    boolean isAcceptingRows();

    /**
     * Returns once the rows are durable. The same content under the same id loads once, however often it is given.
     *
     * @param skipsBrokenLines whether a line of JSON lines that does not parse is a bad row, instead of failing the
     *     file
     * @return the options that were detected
     */
    Map<String, String> load(IngestRequest request, InputStream content, String id, boolean skipsBrokenLines)
            throws IOException;

    /** How many bad rows a load would have. Nothing is stored. */
    long countBadRows(IngestRequest request, InputStream content) throws IOException;

    /** Runs only the format's decoder. */
    void decode(IngestRequest request, InputStream content, RowSink sink) throws IOException;

    /** Asks the format's decoder whether the content is more of a file that began with this preamble. */
    boolean continues(IngestRequest request, InputStream content, String preamble) throws IOException;

    /** The charset that the request or its policy names. */
    Charset charsetOf(IngestRequest request);
}
