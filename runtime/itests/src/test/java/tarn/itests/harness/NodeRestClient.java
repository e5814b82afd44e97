package tarn.itests.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/**
 * Talks to a node on loopback. Headers are given as names and values in turn; a later one replaces an earlier one or a
 * default, and an empty value removes it.
 */
public class NodeRestClient {
    /** The database that {@link #put} and {@link #query} use unless told otherwise. */
    public static final String DBMS = "plant";

    /** Generous, so that a loaded machine fails no test. */
    public static final Duration PATIENCE = Duration.ofSeconds(120);

    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private final int port;

    public NodeRestClient() {
        this(LoopbackPorts.freeBlock());
    }

    NodeRestClient(int port) {
        this.port = port;
    }

    /** Awaitility with the harness's patience, polling on the test's own thread. */
    public static ConditionFactory eventually() {
        return Awaitility.await()
                .atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(100))
                .pollInSameThread();
    }

    public int port() {
        return port;
    }

    public int restPort() {
        return port + 1;
    }

    /** The peer address, as {@code --master} and {@code run client} take it. */
    public String address() {
        return "127.0.0.1:" + port;
    }

    public URI uri(String path) {
        return URI.create("http://127.0.0.1:" + restPort() + path);
    }

    public RestResponse get(String command, String... headers) {
        return request("GET", "/", new byte[0], join(headers, "command", command));
    }

    public RestResponse post(String command, String... headers) {
        return postBody(command, "", headers);
    }

    /** The body is bytes, text, or anything else as JSON. */
    public RestResponse postBody(String command, Object body, String... headers) {
        return request("POST", "/", body, join(headers, "command", command));
    }

    /** Loads rows in file mode. The body is bytes, text, or anything else as JSON. */
    public RestResponse put(String table, Object body, String... headers) {
        return request("PUT", "/", body, join(headers, "type", "json", "dbms", DBMS, "table", table, "mode", "file"));
    }

    public RestResponse stream(String table, Object body, String... headers) {
        return put(table, body, join(headers, "mode", "streaming"));
    }

    /** Queries the network, for a JSON list. */
    public RestResponse query(String select, String... headers) {
        return sql(DBMS, "format=json:list and stat=false", select, headers);
    }

    public RestResponse sql(String dbms, String options, String select, String... headers) {
        return get("sql " + dbms + " " + options + " \"" + select + "\"", join(headers, "destination", "network"));
    }

    /** Waits until so many members store what this one takes. It writes to the table {@code warm}. */
    public void awaitCopies(int members) {
        eventually()
                .until(() -> stream("warm", "{\"n\": 0}").json().path("copies").asInt() == members);
    }

    /** Posts a statement that changes data to the network. */
    public RestResponse change(String statement, String... headers) {
        return post(
                "sql " + DBMS + " format=json:list and stat=false \"" + statement + "\"",
                join(headers, "destination", "network"));
    }

    /** The rows of a query, each a list of its cells. */
    public List<List<JsonNode>> rows(String select, String... headers) {
        List<List<JsonNode>> rows = new ArrayList<>();
        for (JsonNode row : query(select, headers).ok().json()) {
            rows.add(row.valueStream().toList());
        }
        return rows;
    }

    /** The first cell of a query's answer. */
    public JsonNode value(String select, String... headers) {
        return rows(select, headers).get(0).get(0);
    }

    public long count(String table, String... headers) {
        return value("select count(*) from " + table, headers).asLong();
    }

    /** A work directory by its key in the dictionary, such as {@code prep_dir}. */
    public Path directory(String key) {
        return Path.of(
                get("get dictionary where format=json").ok().json().get(key).asText());
    }

    /** The header that makes a request the first admin's. */
    public String[] asAdmin() {
        try {
            String token = Files.readString(directory("anylog_dir").resolve("admin.token"));
            return new String[] {"Authorization", "Bearer " + token.strip()};
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public RestResponse request(String method, String path, Object body, String... headers) {
        Map<String, String> last = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (int i = 0; i < headers.length; i += 2) {
            last.put(headers[i], headers[i + 1]);
        }
        last.values().removeIf(String::isEmpty);
        try {
            byte[] content = body instanceof byte[] bytes
                    ? bytes
                    : body instanceof String text ? text.getBytes(UTF_8) : RestResponse.JSON.writeValueAsBytes(body);
            HttpRequest.Builder request = HttpRequest.newBuilder(uri(path))
                    .timeout(PATIENCE)
                    .method(method, HttpRequest.BodyPublishers.ofByteArray(content));
            last.forEach(request::header);
            HttpResponse<String> reply = HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
            return new RestResponse(reply.statusCode(), reply.headers(), reply.body());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    /**
     * Sends text as it is and returns all that comes back, for what the JDK's client will not send: a {@code Host} of
     * one's own, or a header outside ASCII. The request must ask for {@code Connection: close}.
     */
    public String raw(String request) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), restPort())) {
            socket.setSoTimeout((int) PATIENCE.toMillis());
            socket.getOutputStream().write(request.getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    /** Whether {@code get status} answers 200. A 401 counts too: a node that has users tells strangers no more. */
    public boolean isReady() {
        try {
            return List.of(200, 401).contains(get("get status").status());
        } catch (UncheckedIOException notListening) {
            return false;
        }
    }

    private static String[] join(String[] given, String... defaults) {
        return Stream.concat(Stream.of(defaults), Stream.of(given)).toArray(String[]::new);
    }
}
