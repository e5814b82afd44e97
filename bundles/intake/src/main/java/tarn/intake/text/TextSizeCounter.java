package tarn.intake.text;

import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;
import java.io.Writer;

/** Measures a string's size in the larger of its two forms during loading: a Java string, or UTF-8. */
public final class TextSizeCounter extends Writer {
    /** A string longer than this is passed on as it is, and never copied to a character array. */
    public static final int LONG_TEXT_LENGTH = 64 << 10;

    /** Stores and output formats escape a control character as six bytes. */
    private static final int CONTROL_BYTES = 6;

    private long characters;
    private long utf8Bytes;
    private boolean beyondLatin1;

    public static long of(String text) {
        TextSizeCounter size = new TextSizeCounter();
        for (int at = 0; at < text.length(); at++) {
            size.write(text.charAt(at));
        }
        return size.bytes();
    }

    /** The size of the parser's current text, which is not copied. */
    public static long of(JsonParser parser) throws IOException {
        TextSizeCounter size = new TextSizeCounter();
        parser.getText(size);
        return size.bytes();
    }

    public long characters() {
        return characters;
    }

    /** A single character beyond Latin-1 makes a Java string take two bytes per character. */
    public long bytes() {
        return Math.max(utf8Bytes, beyondLatin1 ? 2 * characters : characters);
    }

    @Override
    public void write(int character) {
        characters++;
        beyondLatin1 |= character > 0xFF;
        if (character < 0x80) {
            utf8Bytes += character < ' ' && !Character.isWhitespace(character) ? CONTROL_BYTES : 1;
        } else {
            utf8Bytes += character < 0x800 || Character.isSurrogate((char) character) ? 2 : 3;
        }
    }

    @Override
    public void write(char[] text, int offset, int length) {
        for (int at = offset; at < offset + length; at++) {
            write(text[at]);
        }
    }

    @Override
    public void flush() {
        // Nothing to flush.
    }

    @Override
    public void close() {
        // Nothing to release.
    }
}
