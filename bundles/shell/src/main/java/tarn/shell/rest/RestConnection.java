package tarn.shell.rest;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/** A node's REST port, and the credentials for it. */
public final class RestConnection {
    private final URI url;
    private final String token;
    private final HttpClient client;

    /** The token and the path of the trusted certificate may each be empty. */
    public RestConnection(URI url, String token, String certificate) throws IOException, GeneralSecurityException {
        this.url = url;
        this.token = token;
        HttpClient.Builder builder = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .proxy(HttpClient.Builder.NO_PROXY)
                .connectTimeout(Duration.ofSeconds(10));
        if (!certificate.isEmpty()) {
            builder.sslContext(sslContextTrusting(Path.of(certificate)));
        }
        client = builder.build();
    }

    public HttpClient client() {
        return client;
    }

    /** An authorised request. The query is already encoded, and may be empty. */
    public HttpRequest.Builder newRequest(String query) {
        HttpRequest.Builder request = HttpRequest.newBuilder(query.isEmpty() ? url : url.resolve("/?" + query));
        return token.isEmpty() ? request : request.header("Authorization", "Bearer " + token);
    }

    public IOException noAnswer(@Nullable Throwable cause) {
        return new IOException("No node answers at " + url + " (" + cause + "). Start one, or name its --home.", cause);
    }

    /** The failure that an error reply describes. */
    public static TarnException errorOf(int status, JsonNode reply) {
        return new TarnException(
                ErrorCode.of(reply.path("err_code").asInt()),
                reply.path("err_text").asText("HTTP " + status));
    }

    private static SSLContext sslContextTrusting(Path certificate) throws IOException, GeneralSecurityException {
        KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
        trusted.load(null, null);
        try (InputStream in = Files.newInputStream(certificate)) {
            trusted.setCertificateEntry(
                    "node", CertificateFactory.getInstance("X.509").generateCertificate(in));
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(trusted);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        return context;
    }
}
