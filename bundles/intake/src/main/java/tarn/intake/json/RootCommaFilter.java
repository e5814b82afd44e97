package tarn.intake.json;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;

/** Replaces the commas between top-level values with spaces, so line and column numbers stay the same. */
final class RootCommaFilter extends FilterInputStream {
    private int depth;
    private boolean inString;
    private boolean escaped;

    RootCommaFilter(InputStream utf8) {
        super(utf8);
    }

    @Override
    public int read() throws IOException {
        int next = in.read();
        return isRootComma(next) ? ' ' : next;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        int count = in.read(bytes, offset, length);
        for (int at = offset; at < offset + count; at++) {
            if (isRootComma(bytes[at])) {
                bytes[at] = ' ';
            }
        }
        return count;
    }

    private boolean isRootComma(int next) {
        if (inString) {
            inString = escaped || next != '"';
            escaped = !escaped && next == '\\';
        } else if (next == '"') {
            inString = true;
        } else if (next == '{' || next == '[') {
            depth++;
        } else if (next == '}' || next == ']') {
            depth--;
        }
        return next == ',' && depth == 0 && !inString;
    }
}
