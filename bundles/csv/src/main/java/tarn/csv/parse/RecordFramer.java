package tarn.csv.parse;

import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.util.BitSet;
import java.util.function.LongFunction;

/**
 * Finds where each record ends, and lets the parser read one sound record at a time. FastCSV by itself cannot go on
 * after a stray quote, and does not keep the text that a bad row is saved as. Here a stray quote costs its own line.
 */
public final class RecordFramer extends Reader {
    private static final int BUFFER_LENGTH = 16 << 10;
    private static final int END = -1;

    private final Reader in;
    private final QuoteLookahead lookahead;
    private final char separator;
    private final int maxLength;
    private final LongFunction<RuntimeException> tooLong;

    /** Where the record has spaces around quotes, which the parser does not allow. */
    private final BitSet padding = new BitSet();

    private char[] buffer = new char[BUFFER_LENGTH];
    private long bufferOffset;
    private int limit;
    private int start;
    private int length;
    private int lineEndLength;
    private int served;
    private long line = 1;
    private int lineCount;
    private FramingFault fault = FramingFault.NONE;

    /** Why a line is no record. */
    public enum FramingFault {
        NONE,
        STRAY_QUOTE,
        UNCLOSED_QUOTE,
        /** The text ends inside the quote, so more text might close it. */
        OPEN_AT_END
    }

    RecordFramer(TextOpener text, char separator, int maxLength, LongFunction<RuntimeException> tooLong)
            throws IOException {
        this.in = text.open();
        this.lookahead = new QuoteLookahead(text, separator);
        this.separator = separator;
        this.maxLength = maxLength;
        this.tooLong = tooLong;
    }

    /** Moves to the next record. One of several lines and more than {@code maxCells} comes of a stray quote. */
    boolean advance(int maxCells) throws IOException {
        start += length + lineEndLength;
        line += lineCount;
        lineCount = 1;
        served = 0;
        length = 0;
        lineEndLength = 0;
        fault = FramingFault.NONE;
        padding.clear();
        if (charAt(0) == END) {
            return false;
        }
        if (findLineEnd()) {
            fault = findQuotedRecordEnd(maxCells);
        }
        int last = charAt(length);
        lineEndLength = last == END ? 0 : last == '\r' && charAt(length + 1) == '\n' ? 2 : 1;
        return true;
    }

    public long line() {
        return line;
    }

    public FramingFault fault() {
        return fault;
    }

    boolean isEmpty() {
        return length == 0;
    }

    /** How many characters have been read, up to the record's end. */
    public long offset() {
        return bufferOffset + start + length + lineEndLength;
    }

    /** Whether only empty rows follow. */
    public boolean isLast() throws IOException {
        for (int at = length; at < maxLength; at++) {
            int c = charAt(at);
            if (!endsCell(c) && c != ' ') {
                return false;
            } else if (c == END) {
                return true;
            }
        }
        return false;
    }

    /** Copies the record as it was sent. */
    public void writeTo(Writer out) throws IOException {
        out.write(buffer, start, length);
        out.write('\n');
    }

    /** Gives the record without its padding, and then a line end. */
    @Override
    public int read(char[] into, int offset, int room) {
        if (served > length) {
            return END;
        }
        int runEnd = length;
        if (!padding.isEmpty()) {
            served = padding.nextClearBit(served);
            runEnd = padding.nextSetBit(served) < 0 ? length : padding.nextSetBit(served);
        }
        int count = Math.min(room, runEnd - served);
        System.arraycopy(buffer, start + served, into, offset, count);
        served += count;
        if (served == length && count < room) {
            into[offset + count++] = '\n';
            served++;
        }
        return count;
    }

    @Override
    public void close() throws IOException {
        try (lookahead) {
            in.close();
        }
    }

    /** Sets the length to that of the line, and tells whether it holds a quote. */
    private boolean findLineEnd() throws IOException {
        boolean quoted = false;
        do {
            char[] chars = buffer;
            int end = limit;
            for (int at = start + length; at < end; at++) {
                char c = chars[at];
                if (c <= '"') {
                    if (c == '\n' || c == '\r') {
                        length = at - start;
                        return quoted;
                    }
                    quoted |= c == '"';
                }
            }
            length = end - start;
        } while (fill());
        return quoted;
    }

    /** Extends the record over quoted line ends. At a fault it stays one line long. */
    private FramingFault findQuotedRecordEnd(int maxCells) throws IOException {
        int lines = 1;
        for (int at = 0, cells = 1; lines == 1 || cells <= maxCells; at++, cells++) {
            int first = skipPadding(at);
            if (charAt(first) == '"') {
                padding.set(at, first);
                for (at = first + 1; charAt(at) != '"' || charAt(++at) == '"'; at++) {
                    int c = charAt(at);
                    if (c == END) {
                        return FramingFault.OPEN_AT_END;
                    } else if (lines > 1 && at >= maxLength - 2) {
                        return faultPastLimit(at + 1);
                    }
                    lines += c == '\n' || (c == '\r' && charAt(at + 1) != '\n') ? 1 : 0;
                }
                int next = skipPadding(at);
                padding.set(at, next);
                at = next;
                if (!endsCell(charAt(at))) {
                    return lines == 1 ? FramingFault.STRAY_QUOTE : FramingFault.UNCLOSED_QUOTE;
                }
            }
            while (!endsCell(charAt(at))) {
                at++;
            }
            if (charAt(at) != separator) {
                length = at;
                lineCount = lines;
                return FramingFault.NONE;
            }
        }
        return FramingFault.UNCLOSED_QUOTE;
    }

    private FramingFault faultPastLimit(int at) throws IOException {
        if (lookahead.closes(bufferOffset + start + at)) {
            throw tooLong.apply(line);
        }
        return FramingFault.UNCLOSED_QUOTE;
    }

    private int skipPadding(int from) throws IOException {
        int at = from;
        while (charAt(at) != separator && (charAt(at) == ' ' || charAt(at) == '\t')) {
            at++;
        }
        return at;
    }

    private boolean endsCell(int c) {
        return c == separator || c == '\n' || c == '\r' || c == END;
    }

    /** Counts from the record's start. */
    private int charAt(int at) throws IOException {
        return start + at < limit || fill() ? buffer[start + at] : END;
    }

    /** Reads on, keeping the current record. False at the end of the text. */
    private boolean fill() throws IOException {
        int kept = limit - start;
        if (kept > maxLength + 1) {
            throw tooLong.apply(line);
        }
        if (limit == buffer.length) {
            boolean grows = kept > buffer.length / 2 && buffer.length < maxLength + BUFFER_LENGTH;
            char[] target = grows ? new char[Math.min(buffer.length * 2, maxLength + BUFFER_LENGTH)] : buffer;
            System.arraycopy(buffer, start, target, 0, kept);
            buffer = target;
            bufferOffset += start;
            start = 0;
            limit = kept;
        }
        int count = in.read(buffer, limit, buffer.length - limit);
        limit += Math.max(0, count);
        return count > 0;
    }
}
