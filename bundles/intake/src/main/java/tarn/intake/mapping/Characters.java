package tarn.intake.mapping;

import java.util.Arrays;

/** Text that is put together again for each row, in an array that columns can read directly. */
final class Characters {
    private char[] chars = new char[32];
    private int length;

    void clear() {
        length = 0;
    }

    void append(char[] text, int offset, int count) {
        if (length + count > chars.length) {
            chars = Arrays.copyOf(chars, 2 * (length + count));
        }
        System.arraycopy(text, offset, chars, length, count);
        length += count;
    }

    char[] array() {
        return chars;
    }

    int length() {
        return length;
    }
}
