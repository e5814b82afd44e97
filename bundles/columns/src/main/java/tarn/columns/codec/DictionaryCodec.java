package tarn.columns.codec;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** A dictionary's entries. Each is stored as the length that it shares with the one before, and the rest. */
public final class DictionaryCodec {
    private DictionaryCodec() {}

    static void write(ByteWriter out, String[] entries, int count) {
        out.writeUnsigned(count);
        byte[] previous = new byte[0];
        for (int i = 0; i < count; i++) {
            // JSON can spell half of a surrogate pair, which UTF-8 cannot hold.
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
        DictionaryEntryReader dictionaryEntryReader = new DictionaryEntryReader();
        for (int i = 0; i < entries.length; i++) {
            dictionaryEntryReader.readNext(in, i == entries.length - 1);
            entries[i] = dictionaryEntryReader.utf16
                    ? ByteBuffer.wrap(
                                    dictionaryEntryReader.bytes,
                                    dictionaryEntryReader.start,
                                    dictionaryEntryReader.length)
                            .asCharBuffer()
                            .toString()
                    : new String(
                            dictionaryEntryReader.bytes,
                            dictionaryEntryReader.start,
                            dictionaryEntryReader.length,
                            StandardCharsets.UTF_8);
        }
        return entries;
    }

    /** The place of an entry, found without making strings of the others; -1 if there is none. */
    static int indexOf(ByteReader in, String text) {
        boolean utf16 = hasLoneSurrogate(text);
        byte[] wanted = utf16 ? toUtf16(text) : text.getBytes(StandardCharsets.UTF_8);
        byte[] source = in.bytes();
        // How many bytes the latest entry has in common with the wanted one.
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

    /** Each entry's bytes in turn. */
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
                // No later entry needs a copy, and this one may be megabytes long.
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
