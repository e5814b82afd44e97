package tarn.kit;

import java.time.Duration;
import java.util.Map;
import tarn.api.command.Invocation;
import tarn.api.net.Address;
import tarn.api.net.PeerCall;

/** Calls that a command makes to other nodes. */
public final class PeerCalls {
    private PeerCalls() {}

    /** A call with the command's rights and cancellation, and its {@code timeout} header or else the usual one. */
    public static PeerCall of(Invocation call, Address to, String path, PeerCall.Content content, Duration usual) {
        Duration timeout = Options.saved(call.request().headers(), call.variables())
                .duration("timeout")
                .orElse(usual);
        return new PeerCall(
                to,
                path,
                call.caller(),
                Map.of(),
                content,
                timeout,
                call.request().cancellation());
    }
}
