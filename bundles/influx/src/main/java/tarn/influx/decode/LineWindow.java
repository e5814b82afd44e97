package tarn.influx.decode;

import java.io.IOException;
import java.io.Reader;
import java.util.Arrays;
import tarn.api.decode.DecoderInput;

/** The part of a body that is in memory. What it shows always ends with a line feed, so a scan needs no other bound. */
final class LineWindow {
    private static final int USUAL_CAPACITY = 16 << 10;

    private final DecoderInput input;
    private final Reader reader;
    private char[] chars;
    private int filled;
    private int end;
    private boolean exhausted;

    LineWindow(DecoderInput input, Reader reader) {
        this.input = input;
        this.reader = reader;
        this.chars = new char[(int) Math.min(Math.min(USUAL_CAPACITY, input.size()), input.maxRowLength()) + 2];
    }

    char[] chars() {
        return chars;
    }

    /** Where the last whole line ends. */
    int end() {
        return end;
    }

    /** Whether the body ends at {@link #end}. */
    boolean exhausted() {
        return exhausted;
    }

    /** Moves the text at {@code start} to the front, and adds at least one whole line unless the body has no more. */
    void advance(int start, long line) throws IOException {
        System.arraycopy(chars, start, chars, 0, filled - start);
        filled -= start;
        int shown = end - start;
        end = shown;
        while (end == shown && !exhausted) {
            if (filled == chars.length) {
                grow(line);
            }
            fill();
        }
    }

    private void fill() throws IOException {
        int searched = filled;
        while (filled < chars.length && !exhausted) {
            int read = reader.read(chars, filled, chars.length - filled);
            exhausted = read < 0;
            filled += Math.max(read, 0);
        }
        if (exhausted && filled > 0 && chars[filled - 1] != '\n') {
            chars[filled++] = '\n';
        }
        for (int at = filled; at > searched; at--) {
            if (chars[at - 1] == '\n') {
                end = at;
                return;
            }
        }
    }

    private void grow(long line) {
        long maxLength = input.maxRowLength() + 2L;
        if (chars.length >= maxLength) {
            throw input.rowTooLong(line);
        }
        chars = Arrays.copyOf(chars, (int) Math.min(maxLength, 2L * chars.length));
    }
}
