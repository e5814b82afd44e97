package tarn.intake.json;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import tarn.kit.io.BulkInputStream;

/**
 * Rewrites what devices send around and inside JSON into what the parser accepts. Between top-level values, commas,
 * NULs and byte-order marks become spaces. Every spelling of NaN and infinity becomes {@code NaN}, and is remembered
 * for {@link NonFiniteNumberParser}. No byte moves, so offsets, lines and columns stay the same.
 */
final class LenientJsonFilter extends BulkInputStream {
    /** Longer than any spelling that is replaced. */
    private static final int LOOKAHEAD = 16;

    /** Far more than the parser reads ahead. */
    private static final int REMEMBERED_BYTES = 64 << 10;

    private static final byte[] NAN = "NaN".getBytes(US_ASCII);
    private static final Set<String> NON_FINITE = Set.of("nan", "inf", "infinity");

    private final InputStream source;
    private final byte[] buffer = new byte[4 << 10];
    private final NavigableMap<Long, String> spellings = new TreeMap<>();
    private long bufferOffset;
    private int position;
    private int filtered;
    private int limit;
    private int depth;
    private boolean inString;
    private boolean escaped;
    private boolean inWord;

    LenientJsonFilter(InputStream utf8) {
        this.source = utf8;
    }

    /** What was sent in place of the {@code NaN} at an offset; null if nothing was replaced there. */
    @Nullable
    String spellingAt(long offset) {
        return spellings.get(offset);
    }

    @Override
    protected int readSome(byte[] target, int offset, int length) throws IOException {
        if (position == filtered) {
            refill();
        }
        int count = Math.min(length, filtered - position);
        System.arraycopy(buffer, position, target, offset, count);
        position += count;
        return count == 0 ? -1 : count;
    }

    @Override
    public void close() throws IOException {
        source.close();
    }

    private void refill() throws IOException {
        limit -= filtered;
        System.arraycopy(buffer, filtered, buffer, 0, limit);
        bufferOffset += filtered;
        position = 0;
        limit += source.readNBytes(buffer, limit, buffer.length - limit);
        int end = limit == buffer.length ? limit - LOOKAHEAD : limit;
        spellings.headMap(bufferOffset - REMEMBERED_BYTES).clear();
        filtered = 0;
        while (filtered < end) {
            filtered += filter(filtered);
        }
    }

    /** Returns how many bytes it has dealt with. */
    private int filter(int at) {
        byte next = buffer[at];
        if (inString) {
            inString = escaped || next != '"';
            escaped = !escaped && next == '\\';
            return 1;
        }
        boolean startsWord = !inWord;
        inWord = isWordByte(next);
        if (inWord) {
            return startsWord ? replaceNonFinite(at) : 1;
        }
        if (next == '"') {
            inString = true;
        } else if (next == '{' || next == '[') {
            depth++;
        } else if (next == '}' || next == ']') {
            depth--;
        } else if (depth == 0 && (next == ',' || next == 0)) {
            buffer[at] = ' ';
        } else if (depth == 0 && isByteOrderMark(at)) {
            Arrays.fill(buffer, at, at + 3, (byte) ' ');
        }
        return 1;
    }

    private int replaceNonFinite(int start) {
        int letters = buffer[start] == '-' || buffer[start] == '+' ? start + 1 : start;
        int end = letters;
        while (end < limit && end - start < LOOKAHEAD && isWordByte(buffer[end])) {
            end++;
        }
        if (end - letters < NAN.length
                || buffer[letters] <= '9'
                || !NON_FINITE.contains(
                        new String(buffer, letters, end - letters, US_ASCII).toLowerCase(Locale.ROOT))) {
            return 1;
        }
        spellings.put(bufferOffset + start, new String(buffer, start, end - start, US_ASCII));
        Arrays.fill(buffer, start, end, (byte) ' ');
        System.arraycopy(NAN, 0, buffer, start, NAN.length);
        return end - start;
    }

    private boolean isByteOrderMark(int at) {
        return at + 2 < limit
                && buffer[at] == (byte) 0xEF
                && buffer[at + 1] == (byte) 0xBB
                && buffer[at + 2] == (byte) 0xBF;
    }

    private static boolean isWordByte(byte value) {
        return (value > 0 && Character.isLetterOrDigit(value)) || value == '-' || value == '+' || value == '.';
    }
}
