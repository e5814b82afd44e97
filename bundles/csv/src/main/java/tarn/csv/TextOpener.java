package tarn.csv;

import java.io.IOException;
import java.io.Reader;

/** Text that can be read from its start again. */
@FunctionalInterface
interface TextOpener {
    Reader open() throws IOException;
}
