package tarn.intake.sql;

import java.io.EOFException;
import java.io.IOException;
import java.io.Reader;
import org.jspecify.annotations.Nullable;
import tarn.api.decode.DecoderInput;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.intake.sql.SqlFileToken.SqlFileTokenKind;

/** Reads a SQL file token by token, so that a statement of any length takes little memory. Comments are dropped. */
final class SqlFileScanner {
    private static final int END = -1;
    private static final int MAX_TAG_LENGTH = 64;

    private final DecoderInput input;
    private final Reader in;
    private final char[] buffer = new char[8 << 10];
    private int position;
    private int limit;
    private long line = 1;
    private long tokenLine = 1;
    private long rowLength;
    private boolean backslashEscapes;
    private @Nullable SqlFileToken peeked;

    SqlFileScanner(DecoderInput input, Reader in) {
        this.input = input;
        this.in = in;
    }

    /** Where the last token or line that was looked at begins. */
    long line() {
        return tokenLine;
    }

    /** Starts to count the characters that are held for one row or one statement. */
    void startRow() {
        rowLength = 0;
    }

    /** For a dump made with {@code standard_conforming_strings = off}. */
    void setBackslashEscapes(boolean inAllStrings) {
        backslashEscapes = inAllStrings;
    }

    SqlFileToken peek() throws IOException {
        if (peeked == null) {
            peeked = scan();
        }
        return peeked;
    }

    SqlFileToken next() throws IOException {
        SqlFileToken token = peek();
        peeked = null;
        return token;
    }

    boolean accept(String keyword) throws IOException {
        boolean found = peek().is(keyword);
        if (found) {
            next();
        }
        return found;
    }

    void expect(String keyword) throws IOException {
        if (!accept(keyword)) {
            throw invalid("'" + keyword + "' was expected");
        }
    }

    /** The rest of the current line; null at the end of the file. No token may have been peeked. */
    @Nullable
    String readLine() throws IOException {
        tokenLine = line;
        StringBuilder text = new StringBuilder();
        int c = read();
        for (; c != END && c != '\n'; c = read()) {
            if (c != '\r' || charAt(0) != '\n') {
                hold(text, c);
            }
        }
        return c == END && text.isEmpty() ? null : text.toString();
    }

    /** At the end of the file, the cause tells the watch directory that more text may mend it. */
    TarnException invalid(String reason) throws IOException {
        boolean cut = charAt(0) == END && (peeked == null || !peeked.is(";"));
        return invalid(tokenLine, reason, cut ? new EOFException() : null);
    }

    static TarnException invalid(long line, String reason, @Nullable Throwable cause) {
        return new TarnException(
                ErrorCode.BAD_DATA,
                "The SQL at line " + line + " cannot be loaded: " + reason + ". Nothing was stored.",
                cause);
    }

    private SqlFileToken scan() throws IOException {
        skipSpaceAndComments();
        tokenLine = line;
        int c = charAt(0);
        if (c == END) {
            return SqlFileToken.END;
        } else if (c == '\'') {
            return new SqlFileToken(SqlFileTokenKind.STRING, readString(backslashEscapes));
        } else if (c == '"' || c == '`') {
            return new SqlFileToken(SqlFileTokenKind.QUOTED_NAME, readQuoted((char) c, false));
        } else if (charAt(1) == '\'' && "EeNnXx".indexOf(c) >= 0) {
            int prefix = Character.toUpperCase(read());
            // A blob is spelled as PostgreSQL spells it.
            return new SqlFileToken(SqlFileTokenKind.STRING, (prefix == 'X' ? "\\x" : "") + readString(prefix == 'E'));
        } else if (isDigit(c) || (c == '.' && isDigit(charAt(1)))) {
            return new SqlFileToken(SqlFileTokenKind.NUMBER, readNumber());
        } else if (c == '$' && dollarTagLength() > 0) {
            return new SqlFileToken(SqlFileTokenKind.STRING, readDollarQuoted());
        }
        StringBuilder text = new StringBuilder();
        boolean word = isWordPart(c);
        do {
            hold(text, read());
        } while (word ? isWordPart(charAt(0)) : text.length() == 1 && (c == ':' || c == '|') && charAt(0) == c);
        return new SqlFileToken(word ? SqlFileTokenKind.WORD : SqlFileTokenKind.SYMBOL, text.toString());
    }

    private void skipSpaceAndComments() throws IOException {
        for (int c = charAt(0); c != END; c = charAt(0)) {
            if (c == '-' && charAt(1) == '-') {
                while (charAt(0) != END && charAt(0) != '\n' && charAt(0) != '\r') {
                    read();
                }
            } else if (c == '/' && charAt(1) == '*') {
                position += 2;
                while (charAt(0) != END && (read() != '*' || charAt(0) != '/')) {
                    tokenLine = line;
                }
                read();
            } else if (Character.isWhitespace(c)) {
                read();
            } else {
                return;
            }
        }
    }

    private String readString(boolean escapes) throws IOException {
        String text = readQuoted('\'', escapes);
        return escapes ? SqlEscapes.ofPostgres(text, true, tokenLine) : text;
    }

    /** A doubled quote stands for itself. */
    private String readQuoted(char quote, boolean escapes) throws IOException {
        StringBuilder text = new StringBuilder();
        read();
        for (int c = read(); c != END; c = read()) {
            if (c == quote && charAt(0) != quote) {
                return text.toString();
            }
            hold(text, c);
            if (c == quote) {
                read();
            } else if (c == '\\' && escapes && charAt(0) != END) {
                hold(text, read());
            }
        }
        throw invalid("a quote is never closed");
    }

    private String readNumber() throws IOException {
        StringBuilder text = new StringBuilder();
        int last = END;
        while (isWordPart(charAt(0))
                || charAt(0) == '.'
                || ((last == 'e' || last == 'E') && (charAt(0) == '+' || charAt(0) == '-'))) {
            last = read();
            hold(text, last);
        }
        return text.toString();
    }

    /** The length of a {@code $tag$} that begins here, or 0. */
    private int dollarTagLength() throws IOException {
        int length = 1;
        while (length < MAX_TAG_LENGTH && charAt(length) != '$' && isWordPart(charAt(length))) {
            length++;
        }
        return charAt(length) == '$' ? length + 1 : 0;
    }

    private String readDollarQuoted() throws IOException {
        int length = dollarTagLength();
        String tag = new String(buffer, position, length);
        position += length;
        StringBuilder text = new StringBuilder();
        for (int c = read(); c != END; c = read()) {
            hold(text, c);
            if (c == '$' && text.length() >= length && text.indexOf(tag, text.length() - length) >= 0) {
                return text.substring(0, text.length() - length);
            }
        }
        throw invalid("a quote is never closed");
    }

    private void hold(StringBuilder text, int c) {
        if (++rowLength > input.maxRowLength()) {
            throw input.rowTooLong(tokenLine);
        }
        text.append((char) c);
    }

    private int read() throws IOException {
        int c = charAt(0);
        position += c == END ? 0 : 1;
        line += c == '\n' ? 1 : 0;
        return c;
    }

    private int charAt(int ahead) throws IOException {
        while (position + ahead >= limit) {
            System.arraycopy(buffer, position, buffer, 0, limit - position);
            limit -= position;
            position = 0;
            int count = in.read(buffer, limit, buffer.length - limit);
            if (count < 0) {
                return END;
            }
            limit += count;
        }
        return buffer[position + ahead];
    }

    private static boolean isDigit(int c) {
        return c >= '0' && c <= '9';
    }

    private static boolean isWordPart(int c) {
        return c == '_' || c == '$' || c > 0x7F || (c > 0 && Character.isLetterOrDigit(c));
    }
}
