package tarn.intake.mapping;

import java.util.Arrays;
import tarn.intake.rows.OversizeRow;

/** Text that is put together again for each row, in an array that columns can read directly. */
final class Characters {
    /** Two for the character, and as many again while the array grows. */
    private static final int CHAR_BYTES = 4;

    private final long mostBytes;
    private char[] chars = new char[32];
    private int length;

    Characters(long mostBytes) {
        this.mostBytes = mostBytes;
    }

    void clear() {
        length = 0;
    }

    void append(char[] text, int offset, int count) {
        reserve(count);
        System.arraycopy(text, offset, chars, length, count);
        length += count;
    }

    void append(String text) {
        reserve(text.length());
        text.getChars(0, text.length(), chars, length);
        length += text.length();
    }

    private void reserve(int more) {
        if (length + more > chars.length) {
            if ((long) CHAR_BYTES * (length + more) > mostBytes) {
                throw new OversizeRow();
            }
            chars = Arrays.copyOf(chars, Math.max(length + more, 2 * chars.length));
        }
    }

    char[] array() {
        return chars;
    }

    int length() {
        return length;
    }
}
