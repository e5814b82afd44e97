package tarn.http.request;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.eclipse.jetty.http.HttpField;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.BufferUtil;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.thread.Scheduler;
import org.jspecify.annotations.Nullable;
import tarn.api.command.Caller;
import tarn.api.command.Cancellation;
import tarn.api.command.Output;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.http.Exchange;
import tarn.http.port.ListenerConfig;
import tarn.http.port.ListenerConnector;

/** An {@link Exchange} on a Jetty request. Reads and writes block the calling thread. */
final class JettyExchange implements Exchange {
    private static final Duration DRAIN_TIMEOUT = Duration.ofSeconds(30);

    /** A query node leaves one site's rows unread while it merges another's, or waits for memory or for its client. */
    private static final Duration PEER_WRITE_TIMEOUT = Duration.ofMinutes(30);

    private static final int MAX_FORM_BYTES = 64 << 10;

    private final Request request;
    private final Response response;
    private final ListenerConfig listener;
    private final long bodyLimit;
    private final RawRequestBody rawBody;
    private final Cancellation cancellation = new Cancellation();
    private final StallTimer stallTimer = new StallTimer();
    private Caller caller = new Caller("", Right.ANY);
    private String kind = "other";
    private @Nullable Map<String, String> parameters;
    private @Nullable InputStream body;
    private @Nullable BufferedReplyStream stream;
    private boolean replied;
    private boolean watchForHangUp = true;

    JettyExchange(Request request, Response response, ListenerConfig listener, long bodyLimit) {
        this.request = request;
        this.response = response;
        this.listener = listener;
        this.bodyLimit = listener.peer() ? Long.MAX_VALUE : bodyLimit;
        boolean chunked = request.getHeaders().contains(HttpHeader.TRANSFER_ENCODING);
        this.rawBody = new RawRequestBody(request, chunked ? -1 : Math.max(0, request.getLength()), stallTimer);
    }

    @Override
    public String method() {
        return request.getMethod();
    }

    @Override
    public String path() {
        return Objects.requireNonNullElse(request.getHttpURI().getDecodedPath(), "/");
    }

    @Override
    public Optional<String> header(String name) {
        String value = request.getHeaders().get(name);
        return value == null || value.isBlank() ? Optional.empty() : Optional.of(decodeHeader(name, value));
    }

    @Override
    public Map<String, String> parameters() {
        if (parameters == null) {
            parameters = query().isEmpty() ? Map.of() : FormFields.parse(query());
        }
        return parameters;
    }

    @Override
    public InputStream body() throws IOException {
        if (body == null) {
            body = DecodedRequestBody.of(rawBody, header("content-encoding").orElse("identity"), bodyLimit);
        }
        return body;
    }

    @Override
    public Caller caller() {
        return caller;
    }

    @Override
    public Cancellation cancellation() {
        return cancellation;
    }

    @Override
    public void reply(int status, String contentType, Map<String, String> headers, byte[] content) throws IOException {
        BufferedReplyStream out = beginReply(status, contentType, headers);
        response.getHeaders().put(HttpHeader.CONTENT_LENGTH, content.length);
        out.write(content);
        out.finish();
    }

    @Override
    public Output output() {
        return (contentType, headers) -> beginReply(200, contentType, headers);
    }

    ListenerConfig listener() {
        return listener;
    }

    /** The length of the body on the wire; -1 if it comes in chunks. */
    long declaredLength() {
        return rawBody.declaredLength();
    }

    boolean isEncoded() {
        return request.getHeaders().contains(HttpHeader.CONTENT_ENCODING);
    }

    String query() {
        return Objects.requireNonNullElse(request.getHttpURI().getQuery(), "");
    }

    /**
     * If the body is a form with that field, its fields join the parameters. Any other body can still be read whole.
     */
    boolean hasParameterOrFormField(String name) throws IOException {
        if (parameter(name).isEmpty()
                && header("content-type").orElse("").startsWith("application/x-www-form-urlencoded")) {
            byte[] head = body().readNBytes(MAX_FORM_BYTES);
            body = new SequenceInputStream(new ByteArrayInputStream(head), body());
            String form = new String(head, UTF_8);
            if (head.length < MAX_FORM_BYTES && FormFields.isFormWith(form, name)) {
                parameters = FormFields.parse(query() + "&" + form);
            }
        }
        return parameter(name).isPresent();
    }

    /** A header as Jetty read it, a character for each byte. */
    @Nullable
    String rawHeader(String name) {
        return request.getHeaders().get(name);
    }

    /** The headers for a command: the non-standard ones, User-Agent and Content-Type. Authorization is left out. */
    Map<String, String> commandHeaders() {
        Map<String, String> headers = new HashMap<>();
        for (HttpField field : request.getHeaders()) {
            if (field.getHeader() == null) {
                headers.putIfAbsent(field.getLowerCaseName(), decodeHeader(field.getName(), field.getValue()));
            } else if (field.getHeader() == HttpHeader.USER_AGENT || field.getHeader() == HttpHeader.CONTENT_TYPE) {
                headers.putIfAbsent(field.getLowerCaseName(), field.getValue());
            }
        }
        return headers;
    }

    boolean isSecure() {
        return connection().getEndPoint().isSecure();
    }

    InetAddress remoteAddress() {
        return ((InetSocketAddress) request.getConnectionMetaData().getRemoteSocketAddress()).getAddress();
    }

    void setCaller(Caller authenticated) {
        caller = authenticated;
    }

    /** Sets the kind of request that is reported to each {@code RequestObserver}. */
    void setKind(String requestKind) {
        kind = requestKind;
    }

    String kind() {
        return kind;
    }

    int status() {
        return response.getStatus();
    }

    long nanosSinceArrival() {
        return System.nanoTime() - request.getBeginNanoTime();
    }

    long stalledNanos() {
        return stallTimer.nanos();
    }

    /** Ends a read or a write that is waiting for the client. */
    void disconnect() {
        socket().close();
    }

    boolean isCommitted() {
        return response.isCommitted();
    }

    /** Sends what is left of the reply. */
    void finish() throws IOException {
        if (!replied) {
            (stream != null ? stream : beginReply(200, Output.TEXT, Map.of())).finish();
        }
    }

    /** Discards a reply that is not yet committed, so that another can replace it. */
    void discardReply() {
        response.getHeaders().clear();
        stream = null;
    }

    /**
     * Hands the request back to Jetty. What the client is still sending is read and dropped first: closing on unread
     * bytes resets the connection, and the client would lose the reply.
     */
    void complete(Callback callback) {
        release();
        if (rawBody.isFinished()) {
            callback.succeeded();
            return;
        }
        Scheduler.Task deadline = request.getComponents()
                .getScheduler()
                .schedule(() -> connection().getEndPoint().close(), DRAIN_TIMEOUT);
        Content.Source.consumeAll(request, Callback.from(() -> {
            deadline.cancel();
            callback.succeeded();
        }));
    }

    /** Closes the connection, which is the only way to signal a failure after a 200 has been sent. */
    void abort(Callback callback, Throwable failure) {
        release();
        connection().getEndPoint().close(failure);
        callback.failed(new Request.Handler.AbortException(failure));
    }

    /**
     * Checks whether the client has closed the connection, which Jetty does not do while a request is being handled. If
     * this reads a byte of a pipelined request, it hands the byte back and stops checking.
     */
    synchronized boolean clientHungUp() {
        if (!watchForHangUp || !rawBody.isFinished()) {
            return false;
        }
        ByteBuffer probe = BufferUtil.allocate(1);
        try {
            int filled = connection().getEndPoint().fill(probe);
            watchForHangUp = filled == 0;
            if (filled > 0) {
                ((Connection.UpgradeTo) connection()).onUpgradeTo(probe);
            }
            return filled < 0;
        } catch (IOException reset) {
            watchForHangUp = false;
            return true;
        }
    }

    static TarnException hangUpError(@Nullable Throwable cause) {
        return new TarnException(ErrorCode.CANCELLED, "The caller hung up before the reply was complete.", cause);
    }

    private BufferedReplyStream beginReply(int status, String contentType, Map<String, String> headers) {
        if (stream != null) {
            throw new IllegalStateException("The reply has already begun");
        }
        response.setStatus(status);
        response.getHeaders().put(HttpHeader.CONTENT_TYPE, contentType);
        headers.forEach(
                (name, value) -> response.getHeaders().put(name, new String(value.getBytes(UTF_8), ISO_8859_1)));
        stream = new BufferedReplyStream(this::write, listener.peer());
        return stream;
    }

    private void write(ByteBuffer buffer, boolean last) {
        if (last) {
            stopWatching();
        }
        int bytes = buffer.remaining();
        if (listener.peer() && !last) {
            connection().getEndPoint().setIdleTimeout(PEER_WRITE_TIMEOUT.toMillis());
        }
        stallTimer.beginWait();
        try {
            Content.Sink.write(response, last, buffer);
            replied = last;
        } catch (IOException disconnected) {
            TarnException hungUp = hangUpError(disconnected);
            cancellation.cancel(hungUp);
            throw hungUp;
        } finally {
            stallTimer.endWait(bytes);
        }
    }

    private synchronized void stopWatching() {
        watchForHangUp = false;
    }

    private void release() {
        stopWatching();
        if (listener.peer()) {
            connection()
                    .getEndPoint()
                    .setIdleTimeout(
                            request.getConnectionMetaData().getConnector().getIdleTimeout());
        }
        rawBody.release();
        try {
            if (body != null) {
                body.close();
            }
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
    }

    EndPoint socket() {
        return ListenerConnector.socketOf(connection());
    }

    private Connection connection() {
        return request.getConnectionMetaData().getConnection();
    }

    private String decodeHeader(String name, String value) {
        try {
            if (listener.peer()) {
                return URLDecoder.decode(value, UTF_8);
            }
            byte[] sent = value.getBytes(ISO_8859_1);
            // Only ASCII has the same bytes in both.
            return Arrays.equals(sent, value.getBytes(UTF_8))
                    ? value
                    : UTF_8.newDecoder().decode(ByteBuffer.wrap(sent)).toString();
        } catch (CharacterCodingException | IllegalArgumentException unreadable) {
            throw new TarnException(
                    ErrorCode.BAD_SYNTAX,
                    "The header '" + name + "' is not UTF-8. Encode it as UTF-8, or send the command in a JSON body.",
                    unreadable);
        }
    }
}
