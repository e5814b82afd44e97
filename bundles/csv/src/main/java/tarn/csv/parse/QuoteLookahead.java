package tarn.csv.parse;

import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.Reader;
import org.jspecify.annotations.Nullable;

/** Tells a cell that is too long for memory from a quote that is never closed, by reading on with a second reader. */
final class QuoteLookahead implements Closeable {
    private final TextOpener text;
    private final char separator;
    private @Nullable Reader in;
    private long position;

    QuoteLookahead(TextOpener text, char separator) {
        this.text = text;
        this.separator = separator;
    }

    /** Whether the quoted cell that is open at this offset ends as a cell should. */
    boolean closes(long offset) throws IOException {
        if (in == null || position > offset) {
            close();
            in = new BufferedReader(text.open());
            position = 0;
        }
        position += in.skip(offset - position);
        for (int c = read(in); c >= 0; c = read(in)) {
            int next = c == '"' ? read(in) : '"';
            if (next != '"') {
                return next < 0 || next == separator || next == '\n' || next == '\r';
            }
        }
        return false;
    }

    private int read(Reader reader) throws IOException {
        position++;
        return reader.read();
    }

    @Override
    public void close() throws IOException {
        if (in != null) {
            in.close();
        }
    }
}
