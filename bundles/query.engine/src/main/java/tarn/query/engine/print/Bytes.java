package tarn.query.engine.print;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tarn.columns.time.Timestamps;

/** A buffer that values are printed into without becoming objects on the way. */
final class Bytes {
    /** Until this much is printed nothing is sent, so an early failure is still an ordinary error reply. */
    private static final int SEND_AT = 64 << 10;

    private static final int NUMBER_ROOM = 32;

    private final Printer.Target target;
    private @Nullable OutputStream out;
    private byte[] buffer;
    private int at;

    Bytes(Printer.Target target) {
        this(target, 1 << 10);
    }

    private Bytes(Printer.Target target, int capacity) {
        this.target = target;
        this.buffer = new byte[capacity];
    }

    /** A second buffer that is sent to the same stream. */
    Bytes aside(int capacity) {
        return new Bytes(this::stream, capacity);
    }

    void add(byte[] bytes) {
        reserve(bytes.length);
        System.arraycopy(bytes, 0, buffer, at, bytes.length);
        at += bytes.length;
    }

    void add(String text) {
        add(text.getBytes(StandardCharsets.UTF_8));
    }

    /** Adds text in quotes, unless it has a character that is not ASCII or that JSON escapes. */
    boolean addIfPlain(String text) {
        int length = text.length();
        reserve(length + 2);
        byte[] bytes = buffer;
        int start = at + 1;
        for (int i = 0; i < length; i++) {
            char c = text.charAt(i);
            if (c < ' ' || c > '~' || c == '"' || c == '\\') {
                return false;
            }
            bytes[start + i] = (byte) c;
        }
        bytes[at] = '"';
        bytes[start + length] = '"';
        at += length + 2;
        return true;
    }

    void addLong(long value) {
        reserve(NUMBER_ROOM);
        at = NumberOutput.outputLong(value, buffer, at);
    }

    void addDouble(double value) {
        reserve(NUMBER_ROOM);
        at = FloatDigits.print(value, buffer, at);
    }

    void add(char ascii) {
        reserve(1);
        buffer[at++] = (byte) ascii;
    }

    /** Moves along what was added after a position. A count below 1 does nothing. */
    void insertSpaces(int position, int count) {
        if (count > 0) {
            reserve(count);
            System.arraycopy(buffer, position, buffer, position + count, at - position);
            Arrays.fill(buffer, position, position + count, (byte) ' ');
            at += count;
        }
    }

    /** Holds until the row ends. */
    int position() {
        return at;
    }

    void addQuotedTime(long micros, Timestamps times, boolean iso) {
        add('"');
        addTime(micros, times, iso);
        add('"');
    }

    void addTime(long micros, Timestamps times, boolean iso) {
        reserve(Timestamps.MAX_PRINTED);
        at = iso ? times.printUtc(micros, buffer, at) : times.print(micros, buffer, at);
    }

    void endRow() throws IOException {
        if (at >= SEND_AT) {
            send();
        }
    }

    void send() throws IOException {
        stream().write(buffer, 0, at);
        at = 0;
    }

    private OutputStream stream() throws IOException {
        if (out == null) {
            out = target.open();
        }
        return out;
    }

    private void reserve(int room) {
        if (buffer.length - at < room) {
            buffer = Arrays.copyOf(buffer, Math.max(at + room, Math.min(4 * buffer.length, at + 2 * SEND_AT)));
        }
    }
}
