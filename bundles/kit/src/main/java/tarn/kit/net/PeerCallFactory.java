package tarn.kit.net;

import java.time.Duration;
import java.util.Map;
import tarn.api.command.Invocation;
import tarn.api.net.Address;
import tarn.api.net.PeerCall;
import tarn.kit.Options;

/** Builds the calls that a command makes to other nodes. */
public final class PeerCallFactory {
    private PeerCallFactory() {}

    /** A call with the command's rights and cancellation, and its {@code timeout} header or else the default. */
    public static PeerCall forCommand(
            Invocation call, Address to, String path, PeerCall.BodyWriter body, Duration defaultTimeout) {
        Duration timeout = Options.saved(call.request().headers(), call.variables())
                .duration("timeout")
                .orElse(defaultTimeout);
        return new PeerCall(
                to, path, call.caller(), Map.of(), body, timeout, call.request().cancellation());
    }
}
