package tarn.intake.refusal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.regex.Pattern;
import tarn.api.load.Delivery;
import tarn.kit.Digests;

/** Parts of file names that come from senders. */
public final class FileNames {
    private static final Pattern UNSAFE = Pattern.compile("[^\\p{L}\\p{M}\\p{N}_-]");

    /** Enough for a UUID. */
    private static final int LONGEST_SOURCE_BYTES = 36;

    private FileNames() {}

    /** Text with nothing in it that separates a name's parts or leads to another directory. */
    public static String safe(String text) {
        return UNSAFE.matcher(text).replaceAll("_");
    }

    /** A data source's id as it is registered. A long one ends in its hash, so that it stays distinct. */
    public static String source(String sent) {
        if (sent.isBlank() || sent.equals(Delivery.NONE)) {
            return Delivery.NONE;
        }
        return fit(safe(sent.strip()), LONGEST_SOURCE_BYTES);
    }

    /** A name, or if it is too long, its beginning and a hash of the whole. */
    static String fit(String name, int bytes) {
        if (name.getBytes(UTF_8).length <= bytes) {
            return name;
        }
        String mark = "_" + Digests.of(name).substring(0, 8);
        CharBuffer rest = CharBuffer.wrap(name);
        UTF_8.newEncoder().encode(rest, ByteBuffer.allocate(bytes - mark.length()), true);
        return name.substring(0, rest.position()) + mark;
    }
}
