package tarn.api.http;

import java.io.IOException;
import java.util.List;
import org.osgi.annotation.versioning.ConsumerType;
import tarn.api.error.TarnException;

/** Whiteboard: serves some routes, on the calling thread, once the caller's right has been checked. */
@ConsumerType
public interface Endpoint {
    List<Route> routes();

    /** A {@link TarnException} becomes the error reply. Returning without replying gives an empty 200. */
    void handle(Exchange exchange) throws IOException;
}
