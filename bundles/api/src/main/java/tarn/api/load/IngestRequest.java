package tarn.api.load;

import java.time.ZoneId;
import org.jspecify.annotations.Nullable;
import tarn.api.command.Caller;
import tarn.api.decode.InputOptions;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/**
 * The target table and the options of a load. Names are as sent; the intake normalises them.
 *
 * @param source the data source's id, or "0"
 * @param instructions the id of the mapping policy, or "0"
 * @param zone the zone of times that name none
 * @param key set by a publisher: 32 hex digits under which these rows load at most once, in place of the body's hash
 * @param sender who sent the rows, which may go only to the databases that it sees
 * @param input the body's format and how to read it
 * @param idempotencyKey the sender's name for this request, under which it is stored once; empty for none
 */
public record IngestRequest(
        String dbms,
        String table,
        boolean streaming,
        String source,
        String instructions,
        ZoneId zone,
        @Nullable String key,
        Caller sender,
        InputOptions input,
        String idempotencyKey,
        RetryIdentity retry) {
    /** The source or the instructions of a request that has none, and the hash of streamed rows. */
    public static final String NONE = "0";

    /** The header that gives the idempotency key. */
    public static final String IDEMPOTENCY_KEY = "Idempotency-Key";

    /** A load of JSON, without options. */
    public IngestRequest(
            String dbms,
            String table,
            boolean streaming,
            String source,
            String instructions,
            ZoneId zone,
            @Nullable String key,
            Caller sender) {
        this(
                dbms,
                table,
                streaming,
                source,
                instructions,
                zone,
                key,
                sender,
                InputOptions.JSON,
                "",
                RetryIdentity.NONE);
    }

    /** A load that the node itself starts, such as a watched file's. */
    public IngestRequest(
            String dbms,
            String table,
            boolean streaming,
            String source,
            String instructions,
            ZoneId zone,
            @Nullable String key) {
        this(dbms, table, streaming, source, instructions, zone, key, Caller.OWNER);
    }

    public IngestRequest sentBy(Caller caller) {
        return new IngestRequest(
                dbms, table, streaming, source, instructions, zone, key, caller, input, idempotencyKey, retry);
    }

    public IngestRequest withInput(InputOptions other) {
        return new IngestRequest(
                dbms, table, streaming, source, instructions, zone, key, sender, other, idempotencyKey, retry);
    }

    public IngestRequest withIdempotencyKey(String other) {
        return new IngestRequest(dbms, table, streaming, source, instructions, zone, key, sender, input, other, retry);
    }

    public IngestRequest withRetry(RetryIdentity other) {
        return new IngestRequest(
                dbms, table, streaming, source, instructions, zone, key, sender, input, idempotencyKey, other);
    }

    /** The failure of a request whose idempotency key a table has already seen with other bytes. */
    public static TarnException keyReused(String table) {
        return new TarnException(
                ErrorCode.KEY_REUSED,
                "This Idempotency-Key came to " + table + " before with other bytes, so these rows were not stored."
                        + " Give each request a key of its own, and repeat a key only to retry.");
    }
}
