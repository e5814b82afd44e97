package tarn.http.request;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tarn.api.access.UserAccounts;
import tarn.api.command.Caller;
import tarn.api.http.Exchange;

/**
 * What a client offers as proof of who it is.
 *
 * @param secret may be a token under any scheme, since some clients have a field only for a password
 * @param login a user's name and password, with a colon between them
 */
record ClientCredentials(Scheme scheme, @Nullable String secret, String login) {
    private static final ClientCredentials NONE = new ClientCredentials(Scheme.NONE, null, "");

    /** How the credentials were sent. */
    enum Scheme {
        NONE,
        /** Basic, or InfluxDB 1's parameters {@code u} and {@code p}. */
        PASSWORD,
        BEARER,
        /** InfluxDB 2's, whose token may also be a login. */
        TOKEN
    }

    static ClientCredentials of(JettyExchange exchange) {
        String header = exchange.rawHeader("authorization");
        if (header == null) {
            // At the root, parameters stand for a command's headers, and are passed on to other nodes.
            return exchange.path().equals("/") ? NONE : fromUrl(exchange);
        }
        String[] words = header.strip().split(" ", 2);
        String value = words.length < 2 ? "" : words[1].strip();
        return switch (words[0].toLowerCase(Locale.ROOT)) {
            case "bearer" -> new ClientCredentials(Scheme.BEARER, value, "");
            case "token" -> new ClientCredentials(Scheme.TOKEN, value, new String(value.getBytes(ISO_8859_1), UTF_8));
            case "basic" -> fromBasic(value);
            default -> NONE;
        };
    }

    Optional<Caller> authenticateByPassword(UserAccounts users) {
        String[] parts = login.split(":", 2);
        return parts.length == 2 ? users.authenticateByPassword(parts[0], parts[1]) : Optional.empty();
    }

    /** Leaves out the secrets. */
    @Override
    public String toString() {
        return scheme.name();
    }

    private static ClientCredentials fromUrl(Exchange exchange) {
        return exchange.parameter("p")
                .map(password -> fromLogin(exchange.parameter("u").orElse("") + ":" + password))
                .orElse(NONE);
    }

    private static ClientCredentials fromBasic(String encoded) {
        try {
            return fromLogin(new String(Base64.getDecoder().decode(encoded), UTF_8));
        } catch (IllegalArgumentException notBase64) {
            return new ClientCredentials(Scheme.PASSWORD, null, "");
        }
    }

    private static ClientCredentials fromLogin(String login) {
        return new ClientCredentials(Scheme.PASSWORD, login.substring(login.indexOf(':') + 1), login);
    }
}
