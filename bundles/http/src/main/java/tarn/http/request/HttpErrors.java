package tarn.http.request;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.handler.ErrorHandler;
import org.eclipse.jetty.util.Callback;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.command.Output;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.kit.json.Json;

/** Turns failures into error replies. It is also Jetty's error handler, for requests that Jetty cannot parse. */
public final class HttpErrors implements Request.Handler {
    private static final Logger LOG = LoggerFactory.getLogger(HttpErrors.class);

    private final int commandLimit;

    public HttpErrors(int commandLimit) {
        this.commandLimit = commandLimit;
    }

    public static TarnException toTarnException(Throwable failure) {
        if (failure instanceof OutOfMemoryError) {
            LOG.warn("A request ran out of memory", failure);
            return new TarnException(
                    ErrorCode.BUSY, "The node is short of memory. Try again, or raise -Xmx in JAVA_OPTS.", failure);
        }
        // Parsers and streams wrap what the body or the reply threw.
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof TarnException known) {
                return known;
            }
        }
        LOG.error("A request failed unexpectedly", failure);
        return TarnException.of("serve the request", failure);
    }

    static TarnException commandTooLong(int limit) {
        return new TarnException(
                ErrorCode.TOO_LARGE,
                "The command is longer than the limit of " + limit
                        + " bytes. Shorten it, or raise tarn.limit.command.");
    }

    static TarnException listenerClosing() {
        return new TarnException(ErrorCode.BUSY, "The listener is closing. Try again.");
    }

    static void send(JettyExchange exchange, TarnException failure) throws IOException {
        int status = failure.code().httpStatus();
        Map<String, Object> body =
                errorBody(exchange.method(), exchange.remoteAddress().getHostAddress(), failure);
        if (!exchange.listener().peer() && !exchange.path().equals("/")) {
            // Grafana and InfluxDB 2's clients show 'message', and those of InfluxDB 1 and 3 show 'error'.
            // AnyLog's clients call only the root.
            body.put("code", influxCode(status));
            body.put("message", failure.getMessage());
            body.put("error", failure.getMessage());
        }
        byte[] content = Json.toBytes(body);
        exchange.discardReply();
        exchange.reply(status, Output.JSON, headersFor(status), content);
    }

    static Map<String, String> headersFor(int status) {
        return switch (status) {
            case 401 -> Map.of("WWW-Authenticate", "Basic realm=\"Tarn\", charset=\"UTF-8\"");
            case 503 -> Map.of("Retry-After", "1");
            case 507 -> Map.of("Retry-After", "30");
            default -> Map.of();
        };
    }

    private static String influxCode(int status) {
        return switch (status) {
            case 400 -> "invalid";
            case 401 -> "unauthorized";
            case 403 -> "forbidden";
            case 404 -> "not found";
            case 413 -> "request too large";
            case 422 -> "unprocessable entity";
            case 503, 507 -> "unavailable";
            default -> "internal error";
        };
    }

    @Override
    public boolean handle(Request request, Response response, Callback callback) {
        TarnException failure = switch (response.getStatus()) {
            case 414, 431 -> commandTooLong(commandLimit);
            case 500, 503 -> listenerClosing();
            default ->
                new TarnException(
                        ErrorCode.BAD_SYNTAX,
                        "The request is not valid HTTP (%s). Check its URL and headers."
                                .formatted(request.getAttribute(ErrorHandler.ERROR_MESSAGE)));
        };
        response.setStatus(failure.code().httpStatus());
        response.getHeaders().put(HttpHeader.CONTENT_TYPE, Output.JSON);
        headersFor(response.getStatus()).forEach(response.getHeaders()::put);
        byte[] content = Json.toBytes(errorBody(request.getMethod(), Request.getRemoteAddr(request), failure));
        response.write(true, ByteBuffer.wrap(content), callback);
        return true;
    }

    private static Map<String, Object> errorBody(String method, String caller, TarnException failure) {
        Map<String, Object> body = new LinkedHashMap<>();
        body.put("method", method.toLowerCase(Locale.ROOT));
        body.put("node", caller);
        body.put("err_code", failure.code().number());
        body.put("err_text", failure.getMessage());
        return body;
    }
}
