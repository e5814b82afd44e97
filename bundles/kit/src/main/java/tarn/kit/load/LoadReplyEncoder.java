package tarn.kit.load;

import java.nio.charset.StandardCharsets;
import tarn.api.load.LoadResult;
import tarn.kit.json.Json;

/** Encodes the JSON reply to a request that loaded rows. */
public final class LoadReplyEncoder {
    private LoadReplyEncoder() {}

    /** Avoids Jackson for speed, because every streamed row gets a reply. */
    public static byte[] encode(LoadResult result) {
        String reply = "{\"AnyLog.status\":\"Success\",\"AnyLog.hash\":\"" + result.hash() + "\",\"rows\":"
                + result.rows()
                + (result.duplicate() ? ",\"duplicate\":true" : "")
                + (result.rejected() > 0
                        ? ",\"rejected\":" + result.rejected() + ",\"errors\":" + Json.toText(result.errors())
                        : "")
                + (result.copies() > 0 ? ",\"copies\":" + result.copies() : "")
                + "}";
        return reply.getBytes(StandardCharsets.UTF_8);
    }
}
