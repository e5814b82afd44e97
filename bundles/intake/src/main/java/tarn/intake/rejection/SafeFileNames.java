package tarn.intake.rejection;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.regex.Pattern;
import tarn.api.load.IngestRequest;
import tarn.kit.io.ContentHash;

/** Makes text from senders safe to use in file names. */
public final class SafeFileNames {
    private static final Pattern UNSAFE = Pattern.compile("[^\\p{L}\\p{M}\\p{N}_-]");

    /** Enough for a UUID. */
    private static final int MAX_SOURCE_BYTES = 36;

    private SafeFileNames() {}

    /** Replaces each character that could separate a name's parts or lead to another directory. */
    public static String sanitise(String text) {
        return UNSAFE.matcher(text).replaceAll("_");
    }

    /** A data source's id in its registered form. A long id is shortened and ends in its hash, so it stays distinct. */
    public static String normaliseSource(String sent) {
        if (sent.isBlank() || sent.equals(IngestRequest.NONE)) {
            return IngestRequest.NONE;
        }
        return shorten(sanitise(sent.strip()), MAX_SOURCE_BYTES);
    }

    /** Returns the name if it fits, and otherwise its beginning and a hash of all of it. */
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
