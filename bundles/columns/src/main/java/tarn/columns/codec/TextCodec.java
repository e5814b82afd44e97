package tarn.columns.codec;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** A dictionary's entries. Each is stored as the length that it shares with the one before, and the rest. */
public final class TextCodec {
    private TextCodec() {}

    static void write(ByteWriter out, String[] entries, int count) {
        out.writeUnsigned(count);
        byte[] previous = new byte[0];
        for (int i = 0; i < count; i++) {
            // JSON can spell half of a surrogate pair, which UTF-8 cannot hold.
            boolean wide = hasLoneSurrogate(entries[i]);
            byte[] bytes = wide ? chars(entries[i]) : entries[i].getBytes(StandardCharsets.UTF_8);
            int mismatch = Arrays.mismatch(previous, bytes);
            int shared = mismatch < 0 ? bytes.length : mismatch;
            out.writeUnsigned(2L * shared + (wide ? 1 : 0));
            out.writeUnsigned(bytes.length - shared);
            out.writeBytes(bytes, shared, bytes.length - shared);
            previous = bytes;
        }
    }

    public static String[] read(ByteReader in) {
        String[] entries = new String[in.readCount()];
        Entry entry = new Entry();
        for (int i = 0; i < entries.length; i++) {
            entry.next(in, i == entries.length - 1);
            entries[i] = entry.wide
                    ? ByteBuffer.wrap(entry.bytes, entry.start, entry.length)
                            .asCharBuffer()
                            .toString()
                    : new String(entry.bytes, entry.start, entry.length, StandardCharsets.UTF_8);
        }
        return entries;
    }

    /** The place of an entry, found without making strings of the others; -1 if there is none. */
    static int indexOf(ByteReader in, String text) {
        boolean wide = hasLoneSurrogate(text);
        byte[] wanted = wide ? chars(text) : text.getBytes(StandardCharsets.UTF_8);
        byte[] source = in.bytes();
        // How many bytes the latest entry has in common with the wanted one.
        int matched = 0;
        int count = in.readCount();
        for (int i = 0; i < count; i++) {
            int head = in.readCount();
            int shared = head / 2;
            int rest = in.readCount();
            int start = in.advance(rest) - shared;
            if (shared <= matched) {
                int most = Math.min(wanted.length, shared + rest);
                matched = shared;
                while (matched < most && source[start + matched] == wanted[matched]) {
                    matched++;
                }
                if (matched == wanted.length && matched == shared + rest && wide == (head % 2 == 1)) {
                    return i;
                }
            }
        }
        return -1;
    }

    private static boolean hasLoneSurrogate(String text) {
        int at = 0;
        while (at < text.length()) {
            int point = text.codePointAt(at);
            if (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
                return true;
            }
            at += Character.charCount(point);
        }
        return false;
    }

    private static byte[] chars(String text) {
        byte[] bytes = new byte[2 * text.length()];
        ByteBuffer.wrap(bytes).asCharBuffer().put(text);
        return bytes;
    }

    /** Each entry's bytes in turn. */
    private static final class Entry {
        private byte[] bytes = new byte[32];
        private int start;
        private int length;
        private boolean wide;

        void next(ByteReader in, boolean last) {
            int head = in.readCount();
            int shared = head / 2;
            wide = head % 2 == 1;
            length = shared + in.readCount();
            if (last && shared == 0) {
                // No later entry needs a copy, and this one may be megabytes long.
                bytes = in.bytes();
                start = in.advance(length);
                return;
            }
            if (length > bytes.length) {
                bytes = Arrays.copyOf(bytes, length);
            }
            in.readBytes(bytes, shared, length - shared);
        }
    }
}
