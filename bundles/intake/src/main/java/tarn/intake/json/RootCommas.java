package tarn.intake.json;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;

/** Turns the commas between top-level values into spaces, which leaves every line and column where it was. */
final class RootCommas extends FilterInputStream {
    private int depth;
    private boolean quoted;
    private boolean escaped;

    RootCommas(InputStream utf8) {
        super(utf8);
    }

    @Override
    public int read() throws IOException {
        int next = in.read();
        return separates(next) ? ' ' : next;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        int count = in.read(bytes, offset, length);
        for (int at = offset; at < offset + count; at++) {
            if (separates(bytes[at])) {
                bytes[at] = ' ';
            }
        }
        return count;
    }

    private boolean separates(int next) {
        if (quoted) {
            quoted = escaped || next != '"';
            escaped = !escaped && next == '\\';
        } else if (next == '"') {
            quoted = true;
        } else if (next == '{' || next == '[') {
            depth++;
        } else if (next == '}' || next == ']') {
            depth--;
        }
        return next == ',' && depth == 0 && !quoted;
    }
}
