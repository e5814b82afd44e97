package tarn.api.load;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/**
 * What tells a request's retry from the same file sent anew, once its rows are gone.
 *
 * @param key a hash of the sender's idempotency key; empty for none
 * @param publisher the id of the spool that the request came through; empty for none
 * @param position the batch's number in that spool
 * @param oldestWaiting no batch of this table with a lower number will come from that spool again
 */
public record RetryIdentity(String key, String publisher, long position, long oldestWaiting) {
    public static final RetryIdentity NONE = new RetryIdentity("", "", 0, 0);

    /** The header in which a publisher sends it. */
    public static final String HEADER = "retry-identity";

    private static final int KEY_DIGITS = 16;
    private static final Pattern TEXT = Pattern.compile("([0-9a-f]{0,32}),([0-9a-f]{1,32}),(\\d{1,18}),(\\d{1,18})");

    /** From a key's hash of 32 hex digits. Half of them are enough to tell the keys of one file apart. */
    public static RetryIdentity ofKey(String hash) {
        return new RetryIdentity(hash.substring(0, KEY_DIGITS), "", 0, 0);
    }

    /** Reads {@link #text()}. */
    public static RetryIdentity parse(String text) {
        Matcher parts = TEXT.matcher(text);
        if (!parts.matches()) {
            throw new TarnException(
                    ErrorCode.BAD_OPTION,
                    "The header " + HEADER + " cannot be read. Send the batch through a publisher.");
        }
        return new RetryIdentity(
                parts.group(1), parts.group(2), Long.parseLong(parts.group(3)), Long.parseLong(parts.group(4)));
    }

    public String text() {
        return key + "," + publisher + "," + position + "," + oldestWaiting;
    }
}
