package tarn.csv.parse;

import java.io.IOException;
import java.io.Reader;

/** Text that can be read from its start again. */
@FunctionalInterface
public interface TextOpener {
    Reader open() throws IOException;
}
