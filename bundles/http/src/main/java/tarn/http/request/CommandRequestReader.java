package tarn.http.request;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import tarn.api.command.Caller;
import tarn.api.command.Request;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.kit.json.Json;

/** Reads a command from any of the places where clients put it: a header, the URL or a JSON body. */
final class CommandRequestReader {
    static final Set<String> METHODS = Set.of("GET", "HEAD", "POST");

    private static final String COMMAND = "command";

    /** AnyLog's clients separate parameters with {@code ?}, which a command may also hold. */
    private static final Pattern NEXT_PARAMETER = Pattern.compile("[?&](?=[\\w-]+=)");

    private static final Pattern URL_COMMAND = Pattern.compile("(?i)(^|[?&])command=");

    /** A JSON escape can take six bytes for one character. */
    private static final int MAX_JSON_EXPANSION = 6;

    private static final int EAGER_READ_BYTES = 64 << 10;

    private final int maxCommandBytes;

    CommandRequestReader(int maxCommandBytes) {
        this.maxCommandBytes = maxCommandBytes;
    }

    static boolean hasCommand(JettyExchange exchange) {
        return exchange.rawHeader(COMMAND) != null
                || URL_COMMAND.matcher(exchange.query()).find();
    }

    Request read(JettyExchange exchange) throws IOException {
        boolean readOnly = !exchange.method().equals("POST");
        Map<String, String> headers = exchange.commandHeaders();
        Caller caller = exchange.caller();
        if (!exchange.query().isEmpty()) {
            Map<String, String> parameters = parseQuery(exchange.query());
            if (readOnly && parameters.containsKey(COMMAND) && !headers.containsKey(COMMAND)) {
                // Any web page can make a browser fetch a URL, and not every browser says where the request came from.
                caller = caller.limitedTo(Right.READER);
            }
            parameters.forEach(headers::putIfAbsent);
        }
        InputStream body = exchange.body();
        if (!headers.containsKey(COMMAND)) {
            headers.putAll(readJsonFields(body));
            body = InputStream.nullInputStream();
        } else if (exchange.declaredLength() > 0
                && exchange.declaredLength() <= EAGER_READ_BYTES
                && !exchange.isEncoded()) {
            // A hang-up can be detected only once the body has been read, and most commands never read it.
            body = new ByteArrayInputStream(body.readNBytes((int) exchange.declaredLength()));
        }
        String line = Objects.requireNonNullElse(headers.remove(COMMAND), "").strip();
        if (line.length() > maxCommandBytes / 3 && line.getBytes(UTF_8).length > maxCommandBytes) {
            throw HttpErrors.commandTooLong(maxCommandBytes);
        }
        if (line.isEmpty() && !readOnly) {
            throw missingCommand("This POST names no command.");
        }
        return new Request(
                line.isEmpty() ? "get status" : line,
                caller,
                readOnly,
                headers,
                body,
                exchange.output(),
                exchange.cancellation());
    }

    private static Map<String, String> parseQuery(String query) {
        Map<String, String> parameters = new HashMap<>();
        for (String parameter : NEXT_PARAMETER.split(query, -1)) {
            String[] parts = parameter.split("=", 2);
            try {
                parameters.put(
                        parts[0].toLowerCase(Locale.ROOT), parts.length < 2 ? "" : URLDecoder.decode(parts[1], UTF_8));
            } catch (IllegalArgumentException malformed) {
                throw new TarnException(
                        ErrorCode.BAD_SYNTAX,
                        "The URL has a % that is not part of an escape. Write it as %25.",
                        malformed);
            }
        }
        return parameters;
    }

    private Map<String, String> readJsonFields(InputStream body) throws IOException {
        byte[] content = body.readNBytes(maxCommandBytes * MAX_JSON_EXPANSION + EAGER_READ_BYTES);
        if (body.read() >= 0) {
            throw HttpErrors.commandTooLong(maxCommandBytes);
        }
        if (content.length == 0) {
            return Map.of();
        }
        Map<String, String> fields = new HashMap<>();
        for (Map.Entry<String, JsonNode> field : parse(content).properties()) {
            JsonNode value = field.getValue();
            if (!value.isNull()) {
                fields.put(
                        field.getKey().toLowerCase(Locale.ROOT),
                        value.isValueNode() ? value.asText() : value.toString());
            }
        }
        if (!fields.containsKey(COMMAND)) {
            throw missingCommand("Neither the headers nor the body name a command.");
        }
        return fields;
    }

    private static JsonNode parse(byte[] content) {
        try {
            return Json.tree(new ByteArrayInputStream(content));
        } catch (IOException malformed) {
            // The parser's own message would quote the body, which may hold a password.
            throw missingCommand("There is no command header, and the body is not JSON.");
        }
    }

    private static TarnException missingCommand(String cause) {
        return new TarnException(
                ErrorCode.BAD_SYNTAX,
                cause + " Send a 'command' header ('command: data' for rows), or a body such as"
                        + " {\"command\": \"get status\"}.");
    }
}
