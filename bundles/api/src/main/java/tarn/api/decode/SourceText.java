package tarn.api.decode;

import java.io.IOException;
import java.io.Writer;

/**
 * Copies a part of a body as it was sent, for the error directory or for one table's share of the body. After the
 * {@linkplain RowSink#setPreamble preamble}, and with the same options, the copy must decode to the same values.
 */
@FunctionalInterface
public interface SourceText {
    /** Writes whole lines, with their line ends. */
    void writeTo(Writer out) throws IOException;
}
