package tarn.api.net;

import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import org.osgi.annotation.versioning.ProviderType;
import tarn.api.wiring.ProvidedBy;

/** Calls other nodes over kept-alive connections. */
@ProviderType
@ProvidedBy("tarn.network")
public interface PeerClient {
    /**
     * Makes a call and reads its 200 on the calling thread.
     *
     * @throws tarn.api.error.TarnException the peer's own error, or {@code UNREACHABLE} naming the peer. That has a
     *     {@link java.net.ConnectException} as its cause only if the request certainly did not arrive.
     */
    <T> T call(PeerCall call, ResponseReader<T> reader);

    /** Reads a reply. Header names are in lower case. */
    @FunctionalInterface
    interface ResponseReader<T> {
        T read(Map<String, String> headers, InputStream body) throws IOException;
    }
}
