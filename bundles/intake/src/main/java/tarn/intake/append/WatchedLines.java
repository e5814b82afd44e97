package tarn.intake.append;

import java.io.IOException;
import java.nio.charset.Charset;
import java.util.Map;
import tarn.api.decode.RowSink;
import tarn.api.error.TarnException;
import tarn.intake.body.ReopenableInput;

/**
 * What can be done with text that comes under one watched name. The options are those that earlier pieces revealed;
 * the name's own take precedence. Text that cannot be read gives a {@link TarnException}.
 */
public interface WatchedLines {
    /** The name in the watch directory. */
    String name();

    Charset charset();

    boolean continues(ReopenableInput piece, String preamble) throws IOException;

    void decode(ReopenableInput text, Map<String, String> options, RowSink sink) throws IOException;

    /** How many bad rows a load would have. */
    long countBadRows(ReopenableInput text, Map<String, String> options) throws IOException;

    /** Loads once for each id and text, and returns the options that were detected. */
    Map<String, String> load(ReopenableInput text, Map<String, String> options, String id) throws IOException;

    /** Rethrows a failure that may pass, so that the piece is tried again. */
    void requirePermanent(TarnException failure);

    /** Keeps text in the error directory, under a name that loads it with these options. */
    void saveRejected(ReopenableInput text, Map<String, String> options, TarnException cause) throws IOException;
}
