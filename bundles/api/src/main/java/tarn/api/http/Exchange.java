package tarn.api.http;

import java.io.IOException;
import java.io.InputStream;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.osgi.annotation.versioning.ProviderType;
import tarn.api.command.Caller;
import tarn.api.command.Cancellation;
import tarn.api.command.Output;

/** One HTTP request and its reply. */
@ProviderType
public interface Exchange {
    String method();

    String path();

    /** A header, read as UTF-8, unless it is missing or blank. */
    Optional<String> header(String name);

    /** The URL's parameters by their lower-case names, without the blank ones. They may hold a password. */
    Map<String, String> parameters();

    /** One of the {@link #parameters}, by its name in any case. */
    default Optional<String> parameter(String name) {
        return Optional.ofNullable(parameters().get(name.toLowerCase(Locale.ROOT)));
    }

    /** Gunzipped. On the REST listener, reading past the body limit fails with {@code TOO_LARGE}. */
    InputStream body() throws IOException;

    Caller caller();

    /** Fires if the client hangs up. */
    Cancellation cancellation();

    /** Sends a whole reply. */
    void reply(int status, String contentType, Map<String, String> headers, byte[] content) throws IOException;

    /** Streams a 200. A failure after bytes have left aborts the connection. */
    Output output();
}
