package tarn.intake.mapping;

import java.util.Arrays;
import tarn.intake.rows.RowTooLargeException;

/** A growable character buffer that is reused for each row. Columns read its array directly. */
final class ReusableCharBuffer {
    /** Two bytes for the character, and two more while the array is copied to grow. */
    private static final int CHAR_BYTES = 4;

    private final long maxBytes;
    private char[] chars = new char[32];
    private int length;

    ReusableCharBuffer(long maxBytes) {
        this.maxBytes = maxBytes;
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

    private void reserve(int extra) {
        if (length + extra > chars.length) {
            if ((long) CHAR_BYTES * (length + extra) > maxBytes) {
                throw new RowTooLargeException();
            }
            chars = Arrays.copyOf(chars, Math.max(length + extra, 2 * chars.length));
        }
    }

    char[] array() {
        return chars;
    }

    int length() {
        return length;
    }
}
