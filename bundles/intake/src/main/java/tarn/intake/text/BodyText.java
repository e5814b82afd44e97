package tarn.intake.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FilterReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Reader;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.load.BufferedBody;
import tarn.intake.body.BoundedCountingInputStream;

/** Reads a body's bytes as text. Bytes that are not in the expected encoding are refused, never replaced. */
public final class BodyText extends FilterReader {
    private static final char BYTE_ORDER_MARK = '\uFEFF';
    private static final int BUFFER_SIZE = 8 << 10;

    private boolean atLineStart = true;

    private BodyText(Reader text) {
        super(text);
    }

    /**
     * A UTF-8 body without its trailing NULs, and without the byte-order marks that joined files leave at line starts.
     */
    public static Reader open(BufferedBody body) throws IOException {
        long length = lengthWithoutTrailingNuls(body);
        return new BodyText(
                new InputStreamReader(new BoundedCountingInputStream(body.open(), length), UTF_8.newDecoder()));
    }

    public static Charset charsetNamed(String name) {
        try {
            return Charset.forName(name.strip());
        } catch (IllegalArgumentException unknown) {
            throw new TarnException(
                    ErrorCode.BAD_OPTION,
                    "The encoding '" + TextExcerpt.of(name) + "' is unknown. Use a name such as utf-8, utf-16,"
                            + " windows-1252 or shift_jis.",
                    unknown);
        }
    }

    /** Copies text in another encoding as UTF-8. */
    public static void toUtf8(InputStream bytes, Charset charset, OutputStream out) throws IOException {
        Writer utf8 = new OutputStreamWriter(out, UTF_8);
        try {
            new InputStreamReader(bytes, charset.newDecoder()).transferTo(utf8);
        } catch (CharacterCodingException malformed) {
            throw notEncodedAs(charset, malformed);
        }
        utf8.flush();
    }

    /**
     * Refuses a body that is not UTF-8. It may end in the middle of a character, as a file that is being written does.
     */
    public static void requireUtf8(BufferedBody body) throws IOException {
        CharsetDecoder decoder = UTF_8.newDecoder();
        ByteBuffer bytes = ByteBuffer.allocate(BUFFER_SIZE);
        CharBuffer text = CharBuffer.allocate(BUFFER_SIZE);
        try (InputStream in = body.open()) {
            for (int count = 0; count >= 0; count = in.read(bytes.array(), bytes.position(), bytes.remaining())) {
                CoderResult result =
                        decoder.decode(bytes.position(bytes.position() + count).flip(), text.clear(), false);
                if (result.isError()) {
                    result.throwException();
                }
                bytes.compact();
            }
        } catch (CharacterCodingException malformed) {
            throw notEncodedAs(UTF_8, malformed);
        }
    }

    @Override
    public int read() throws IOException {
        char[] one = new char[1];
        return read(one, 0, 1) < 0 ? -1 : one[0];
    }

    @Override
    public int read(char[] text, int offset, int length) throws IOException {
        try {
            int count;
            do {
                count = in.read(text, offset, length);
                count = count > 0 ? dropByteOrderMarks(text, offset, offset + count) - offset : count;
            } while (count == 0 && length > 0);
            return count;
        } catch (CharacterCodingException malformed) {
            throw notEncodedAs(UTF_8, malformed);
        }
    }

    /** Returns the new end. */
    private int dropByteOrderMarks(char[] text, int start, int end) {
        int kept = start;
        while (kept < end && text[kept] != BYTE_ORDER_MARK) {
            kept++;
        }
        for (int at = kept; at < end; at++) {
            if (text[at] != BYTE_ORDER_MARK || !(kept == start ? atLineStart : isLineEnd(text[kept - 1]))) {
                text[kept++] = text[at];
            }
        }
        atLineStart = kept == start ? atLineStart : isLineEnd(text[kept - 1]);
        return kept;
    }

    private static boolean isLineEnd(char character) {
        return character == '\n' || character == '\r';
    }

    private static long lengthWithoutTrailingNuls(BufferedBody body) throws IOException {
        long end = body.size();
        for (int window = 16; end > 0; window = BUFFER_SIZE << 4) {
            int length = (int) Math.min(window, end);
            try (InputStream in = body.open()) {
                in.skipNBytes(end - length);
                byte[] tail = in.readNBytes(length);
                for (int at = length - 1; at >= 0; at--, end--) {
                    if (tail[at] != 0) {
                        return end;
                    }
                }
            }
        }
        return 0;
    }

    private static TarnException notEncodedAs(Charset charset, CharacterCodingException cause) {
        return new TarnException(
                ErrorCode.BAD_DATA,
                "The data is not " + charset + " text, so nothing was stored. Name its encoding, such as windows-1252"
                        + " or utf-16, in the header or policy option 'encoding', as the Content-Type's charset, or in"
                        + " a watched file's name, as in plant.pumps,encoding=windows-1252.csv.",
                cause);
    }
}
