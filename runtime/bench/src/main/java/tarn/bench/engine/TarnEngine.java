package tarn.bench.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tarn.bench.data.BenchmarkQuery;
import tarn.bench.data.Dataset;
import tarn.bench.measure.RepeatTimer;

/** A Tarn node, started through its launcher with default settings. */
public final class TarnEngine implements HttpEngine, AutoCloseable {
    public static final String DBMS = "plant";
    public static final String JSON = "format=json:list and stat=false";

    private final ServerProcess serverProcess;
    private final List<String> command = new ArrayList<>();
    private final Map<String, String> environment;
    private final String nodeName;
    private boolean archiving;

    public TarnEngine(ServerGroup serverGroup, String role, String... flags) throws IOException {
        serverProcess = serverGroup.server(role);
        environment = Map.of("JAVA_OPTS", serverGroup.javaOptions(), "TZ", "UTC");
        nodeName = role + serverProcess.port();
        archiving = role.equals("standalone") || role.equals("operator");
        command.addAll(List.of(
                ServerGroup.CHECKOUT.resolve("runtime/tarn").toString(),
                "run",
                "--role",
                role,
                "--name",
                nodeName,
                "--home",
                serverProcess.directory().resolve("home").toString(),
                "--port",
                Integer.toString(serverProcess.port()),
                "--rest-port",
                Integer.toString(httpPort())));
        command.addAll(List.of(flags));
    }

    /** A node that is ready. */
    public static TarnEngine started(ServerGroup serverGroup, String role, String... flags)
            throws IOException, InterruptedException {
        return new TarnEngine(serverGroup, role, flags).start();
    }

    public TarnEngine start() throws IOException, InterruptedException {
        serverProcess.launch(command, environment);
        serverProcess.awaitReady(() -> !run("get status").isEmpty());
        return this;
    }

    /** Starts the node with its console showing. */
    public NodeTerminal startOnTerminal() throws IOException {
        return new NodeTerminal(serverProcess, command, environment, nodeName + "> ");
    }

    public TarnEngine withoutArchive() throws IOException {
        run("run operator where archive_json = false");
        archiving = false;
        return this;
    }

    public ServerProcess server() {
        return serverProcess;
    }

    public String address() {
        return "127.0.0.1:" + serverProcess.port();
    }

    /** A directory of the node's tree, such as {@code data/watch}. */
    public Path directory(String path) {
        return serverProcess.directory().resolve("home/AnyLog-Network").resolve(path);
    }

    public String run(String line, String... headers) throws IOException {
        return LoopbackHttpConnection.sendOnNewConnection(httpPort(), command(line, new byte[0], headers));
    }

    public static LoopbackHttpConnection.Request command(String line, byte[] body, String... headers) {
        return LoopbackHttpConnection.Request.of(
                "POST /",
                body,
                Stream.concat(Stream.of("command: " + line), Arrays.stream(headers))
                        .toArray(String[]::new));
    }

    /** A query of the network. */
    public static LoopbackHttpConnection.Request select(String options, String sql) {
        return command("sql " + DBMS + " " + options + " \"" + sql + "\"", new byte[0], "destination: network");
    }

    /** A query of this node alone. */
    public static LoopbackHttpConnection.Request selectLocally(String sql) {
        return command("sql " + DBMS + " " + JSON + " \"" + sql + "\"", new byte[0]);
    }

    /** The command that the web console makes of a SELECT, and that can be typed on a terminal. */
    public static String typed(String sql) {
        return "run client () sql \"" + DBMS + "\" timezone=\"UTC\" " + sql;
    }

    /** A query as the web console sends it. */
    public static LoopbackHttpConnection.Request fromWebConsole(String sql) throws IOException {
        return LoopbackHttpConnection.Request.of(
                "POST /",
                new ObjectMapper().writeValueAsBytes(Map.of("command", typed(sql))),
                "Content-Type: text/plain;charset=UTF-8");
    }

    /** The rows loaded since the node started. Unlike a count, it costs a loading store nothing. */
    public long rowsLoaded() throws IOException {
        return new ObjectMapper()
                .readTree(run("get operator summary where format = json"))
                .required("total rows")
                .asLong();
    }

    public static String sql(String table, BenchmarkQuery query) {
        return query.sql(
                table, "increments(minute, " + query.minutes() + ", timestamp)" + (query.zoned() ? "" : " as t"), "");
    }

    @Override
    public String name() {
        return "Tarn";
    }

    @Override
    public int httpPort() {
        return serverProcess.port() + 1;
    }

    @Override
    public LoopbackHttpConnection.Request write(Dataset data, long from, long to, boolean streaming) {
        return LoopbackHttpConnection.Request.of(
                "PUT /",
                data.json(from, to),
                "dbms: " + DBMS,
                "table: " + data.table(),
                "mode: " + (streaming ? "streaming" : "file"));
    }

    @Override
    public LoopbackHttpConnection.Request writeLines(Dataset data, long from, long to) {
        return LoopbackHttpConnection.Request.of("POST /write?db=" + DBMS, data.lines(from, to));
    }

    @Override
    public LoopbackHttpConnection.Request writeCsv(Dataset data, long from, long to) {
        return LoopbackHttpConnection.Request.of(
                "PUT /",
                data.csv(from, to).getBytes(StandardCharsets.UTF_8),
                "dbms: " + DBMS,
                "table: " + data.table(),
                "type: csv");
    }

    @Override
    public LoopbackHttpConnection.Request request(String table, BenchmarkQuery query) {
        return select(JSON + " and timezone=" + (query.zoned() ? BenchmarkQuery.ZONE : "utc"), sql(table, query));
    }

    @Override
    public JsonNode rows(JsonNode reply) {
        return reply;
    }

    @Override
    public void prepare(Dataset data) throws InterruptedException {
        serverProcess.awaitIdle();
    }

    /** With the archive on, a load is done when every request has its file there. */
    @Override
    public void awaitLoadEnd(String table, long requests) throws InterruptedException {
        String name = DBMS + "." + table + ".";
        if (archiving) {
            RepeatTimer.await(
                    "the archive",
                    () -> ServerGroup.files(directory("data/archive")).stream()
                                    .filter(file ->
                                            String.valueOf(file.getFileName()).startsWith(name))
                                    .count()
                            >= requests);
        }
    }

    @Override
    public void close() {
        serverProcess.close();
    }
}
