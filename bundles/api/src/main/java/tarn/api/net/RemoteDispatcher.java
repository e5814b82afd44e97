package tarn.api.net;

import java.io.IOException;
import java.util.List;
import org.osgi.annotation.versioning.ProviderType;
import tarn.api.command.Caller;
import tarn.api.command.Invocation;
import tarn.api.wiring.ProvidedBy;

/** Sends commands to other nodes. */
@ProviderType
@ProvidedBy("tarn.network")
public interface RemoteDispatcher {
    /** The peers that a destination names: addresses, or a {@code blockchain get} that brings them. */
    List<Address> resolve(String destination, Caller caller) throws IOException;

    /** Runs the request's line on each peer of its {@code destination} header, and prints their replies. */
    void run(Invocation call) throws IOException;
}
