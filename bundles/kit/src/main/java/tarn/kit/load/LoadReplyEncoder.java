package tarn.kit.load;

import java.nio.charset.StandardCharsets;
import tarn.api.load.LoadResult;
import tarn.kit.json.Json;

/** The reply to a request that brought rows. */
public final class LoadReplyEncoder {
    private LoadReplyEncoder() {}

    /** Put together by hand, since every streamed row has one. */
    public static byte[] encode(LoadResult loadResult) {
        String reply = "{\"AnyLog.status\":\"Success\",\"AnyLog.hash\":\"" + loadResult.hash() + "\",\"rows\":"
                + loadResult.rows()
                + (loadResult.duplicate() ? ",\"duplicate\":true" : "")
                + (loadResult.rejected() > 0
                        ? ",\"rejected\":" + loadResult.rejected() + ",\"errors\":" + Json.toText(loadResult.errors())
                        : "")
                + (loadResult.copies() > 0 ? ",\"copies\":" + loadResult.copies() : "")
                + "}";
        return reply.getBytes(StandardCharsets.UTF_8);
    }
}
