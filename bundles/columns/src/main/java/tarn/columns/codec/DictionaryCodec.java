package tarn.columns.codec;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * Encodes a text dictionary with prefix compression. Each entry is stored as the length of the prefix that it shares
 * with the previous entry, and its remaining bytes.
 */
public final class DictionaryCodec {
    private DictionaryCodec() {}

    static void write(ByteWriter out, String[] entries, int count) {
        out.writeUnsigned(count);
        byte[] previous = new byte[0];
        for (int i = 0; i < count; i++) {
            // JSON can contain a lone surrogate, which UTF-8 cannot encode.
            boolean utf16 = hasLoneSurrogate(entries[i]);
            byte[] bytes = utf16 ? toUtf16(entries[i]) : entries[i].getBytes(StandardCharsets.UTF_8);
            int mismatch = Arrays.mismatch(previous, bytes);
            int shared = mismatch < 0 ? bytes.length : mismatch;
            out.writeUnsigned(2L * shared + (utf16 ? 1 : 0));
            out.writeUnsigned(bytes.length - shared);
            out.writeBytes(bytes, shared, bytes.length - shared);
            previous = bytes;
        }
    }

    public static String[] read(ByteReader in) {
        String[] entries = new String[in.readCount()];
        DictionaryEntryReader entry = new DictionaryEntryReader();
        for (int i = 0; i < entries.length; i++) {
            entry.readNext(in, i == entries.length - 1);
            entries[i] = entry.utf16
                    ? ByteBuffer.wrap(entry.bytes, entry.start, entry.length)
                            .asCharBuffer()
                            .toString()
                    : new String(entry.bytes, entry.start, entry.length, StandardCharsets.UTF_8);
        }
        return entries;
    }

    /** Returns the index of an entry, or -1 if it is absent. It decodes no entry to a string. */
    static int indexOf(ByteReader in, String text) {
        boolean utf16 = hasLoneSurrogate(text);
        byte[] wanted = utf16 ? toUtf16(text) : text.getBytes(StandardCharsets.UTF_8);
        byte[] source = in.bytes();
        // The length of the prefix that the previous entry shares with the wanted text.
        int matched = 0;
        int count = in.readCount();
        for (int i = 0; i < count; i++) {
            int header = in.readCount();
            int shared = header / 2;
            int suffixLength = in.readCount();
            int start = in.skip(suffixLength) - shared;
            if (shared <= matched) {
                int limit = Math.min(wanted.length, shared + suffixLength);
                matched = shared;
                while (matched < limit && source[start + matched] == wanted[matched]) {
                    matched++;
                }
                if (matched == wanted.length && matched == shared + suffixLength && utf16 == (header % 2 == 1)) {
                    return i;
                }
            }
        }
        return -1;
    }

    private static boolean hasLoneSurrogate(String text) {
        int at = 0;
        while (at < text.length()) {
            int codePoint = text.codePointAt(at);
            if (codePoint >= Character.MIN_SURROGATE && codePoint <= Character.MAX_SURROGATE) {
                return true;
            }
            at += Character.charCount(codePoint);
        }
        return false;
    }

    private static byte[] toUtf16(String text) {
        byte[] bytes = new byte[2 * text.length()];
        ByteBuffer.wrap(bytes).asCharBuffer().put(text);
        return bytes;
    }

    /** Reconstructs the bytes of each entry in turn. */
    private static final class DictionaryEntryReader {
        private byte[] bytes = new byte[32];
        private int start;
        private int length;
        private boolean utf16;

        void readNext(ByteReader in, boolean last) {
            int header = in.readCount();
            int shared = header / 2;
            utf16 = header % 2 == 1;
            length = shared + in.readCount();
            if (last && shared == 0) {
                // Read in place: no later entry needs this one's prefix, and it may be megabytes long.
                bytes = in.bytes();
                start = in.skip(length);
                return;
            }
            if (length > bytes.length) {
                bytes = Arrays.copyOf(bytes, length);
            }
            in.readBytes(bytes, shared, length - shared);
        }
    }
}
