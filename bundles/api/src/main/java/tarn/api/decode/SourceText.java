package tarn.api.decode;

import java.io.IOException;
import java.io.Writer;

/**
 * Copies a part of a body, for the error directory or for one table's share of the body. The copy is stored as UTF-8.
 * After the {@linkplain RowSink#setPreamble preamble}, it must decode to the same values with none of the format's options.
 */
@FunctionalInterface
public interface SourceText {
    /** Writes whole lines, with their line ends. */
    void writeTo(Writer out) throws IOException;
}
