package tarn.api.http;

import java.util.Optional;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.osgi.annotation.versioning.ProviderType;
import tarn.api.net.Address;
import tarn.api.wiring.ProvidedBy;

/** The addresses on which this node listens, and the credentials with which it calls peers. */
@ProviderType
@ProvidedBy("tarn.http")
public interface HttpListeners {
    /** The address that peers should call; empty while that listener is closed. */
    Optional<Address> peer();

    Optional<Address> rest();

    /** The material for mutual TLS; empty without {@code --network-key}. */
    Optional<NetworkKey> networkKey();

    /** The token that proves to a peer on this machine that the caller is a node. For networks without a key. */
    String proofFor(Address peer);

    /** Presents the network's certificate, and trusts that alone. */
    record NetworkKey(KeyManager keys, TrustManager trust, SSLContext context) {}
}
