package tarn.kit;

import java.nio.charset.StandardCharsets;
import tarn.api.load.Outcome;

/** The reply to a request that brought rows. */
public final class Outcomes {
    private Outcomes() {}

    /** Put together by hand, since every streamed row has one. */
    public static byte[] reply(Outcome outcome) {
        String reply = "{\"AnyLog.status\":\"Success\",\"AnyLog.hash\":\"" + outcome.hash() + "\",\"rows\":"
                + outcome.rows()
                + (outcome.duplicate() ? ",\"duplicate\":true" : "")
                + (outcome.rejected() > 0
                        ? ",\"rejected\":" + outcome.rejected() + ",\"errors\":" + Json.text(outcome.errors())
                        : "")
                + (outcome.copies() > 0 ? ",\"copies\":" + outcome.copies() : "")
                + "}";
        return reply.getBytes(StandardCharsets.UTF_8);
    }
}
