package tarn.intake.refusal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.regex.Pattern;
import tarn.api.load.IngestRequest;
import tarn.kit.io.ContentHash;

/** Parts of file names that come from senders. */
public final class SafeFileNames {
    private static final Pattern UNSAFE = Pattern.compile("[^\\p{L}\\p{M}\\p{N}_-]");

    /** Enough for a UUID. */
    private static final int MAX_SOURCE_BYTES = 36;

    private SafeFileNames() {}

    /** Text with nothing in it that separates a name's parts or leads to another directory. */
    public static String sanitise(String text) {
        return UNSAFE.matcher(text).replaceAll("_");
    }

    /** A data source's id as it is registered. A long one ends in its hash, so that it stays distinct. */
    public static String normaliseSource(String sent) {
        if (sent.isBlank() || sent.equals(IngestRequest.NONE)) {
            return IngestRequest.NONE;
        }
        return shorten(sanitise(sent.strip()), MAX_SOURCE_BYTES);
    }

    /** A name, or if it is too long, its beginning and a hash of the whole. */
    static String shorten(String name, int maxBytes) {
        if (name.getBytes(UTF_8).length <= maxBytes) {
            return name;
        }
        String hashSuffix = "_" + ContentHash.of(name).substring(0, 8);
        CharBuffer rest = CharBuffer.wrap(name);
        UTF_8.newEncoder().encode(rest, ByteBuffer.allocate(maxBytes - hashSuffix.length()), true);
        return name.substring(0, rest.position()) + hashSuffix;
    }
}
