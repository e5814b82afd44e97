package tarn.bench.engine;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import tarn.bench.data.Dataset;
import tarn.bench.data.Workload;
import tarn.bench.measure.RepeatTimer;

/** A PostgreSQL server from Debian's binaries, with the database that Tarn also uses. */
public final class PostgresEngine extends JdbcEngine {
    private static final long EPOCH_MICROS = 946_684_800_000_000L;
    private static final String USER = "bench";

    private final ServerProcess serverProcess;
    private final Connection connection;

    public PostgresEngine(ServerGroup serverGroup) throws IOException, InterruptedException, SQLException {
        serverProcess = serverGroup.server("postgres");
        Files.setPosixFilePermissions(serverProcess.directory(), PosixFilePermissions.fromString("rwxrwxrwx"));
        serverProcess.launch(command("initdb -A trust --locale=C -E UTF8 -U " + USER + " data"), Map.of());
        serverProcess.awaitSuccess();
        serverProcess.launch(
                command("postgres -D data -p " + serverProcess.port()
                        + " -k . -c listen_addresses=127.0.0.1 -c shared_buffers=2GB"
                        + " -c work_mem=64MB -c max_wal_size=4GB -c jit=off -c random_page_cost=1.1"),
                Map.of());
        serverProcess.awaitReady(() -> {
            try (Connection first = connect("postgres")) {
                return first.createStatement().executeUpdate("create database " + TarnEngine.DBMS) == 0;
            }
        });
        connection = connect(TarnEngine.DBMS);
    }

    /** PostgreSQL refuses to run as root. */
    private static List<String> command(String line) throws IOException {
        try (Stream<Path> versions = Files.list(Path.of("/usr/lib/postgresql"))) {
            String asUser = System.getProperty("user.name").equals("root")
                    ? "setpriv --reuid=postgres --regid=postgres --clear-groups "
                    : "";
            return List.of(
                    (asUser + versions.max(Comparator.naturalOrder()).orElseThrow() + "/bin/" + line).split(" ", -1));
        }
    }

    private Connection connect(String database) throws SQLException {
        return DriverManager.getConnection(
                "jdbc:postgresql://127.0.0.1:" + serverProcess.port() + "/" + database, USER, "");
    }

    public String connectCommand() {
        return "connect dbms " + TarnEngine.DBMS + " where type = psql and ip = 127.0.0.1 and port = "
                + serverProcess.port() + " and user = " + USER + " and password = unused";
    }

    /** Tarn's index on time puts nulls first, so it does not serve a plain ORDER BY in PostgreSQL's own SQL. */
    public void indexTime(String table) throws SQLException {
        execute("create index on " + table + " (timestamp)");
    }

    public void awaitIdle() throws SQLException {
        execute("vacuum analyze");
        execute("checkpoint");
    }

    /**
     * Loads a table by binary COPY alone, a transaction a request, and returns the rows a second.
     *
     * @param like a table whose columns and indexes it copies, after which come Tarn's four system columns; empty for
     *     the dataset's own columns and no index
     */
    public double copy(Workload work, String table, String like, int connections) throws Exception {
        execute("create table " + table
                + (like.isEmpty()
                        ? work.data().definition("text", "float8", "int8")
                        : " (like " + like + " including all)"));
        int each = Dataset.BULK_ROWS;
        List<byte[]> bodies = new ArrayList<>();
        for (long from = 0; from < work.rows(); from += each) {
            bodies.add(binary(work.data(), from, Math.min(work.rows(), from + each), !like.isEmpty()));
        }
        double millis = RepeatTimer.millis(() -> RepeatTimer.runConcurrently(connections, thread -> {
            try (Connection own = connect(TarnEngine.DBMS)) {
                for (int i = thread; i < bodies.size(); i += connections) {
                    own.unwrap(PGConnection.class)
                            .getCopyAPI()
                            .copyIn(
                                    "copy " + table + " from stdin (format binary)",
                                    new ByteArrayInputStream(bodies.get(i)));
                }
            }
        }));
        return work.rows() / millis * 1_000;
    }

    /** Times a {@link #copy} whose table goes afterwards, so that the next load finds the server as this one did. */
    public double copyAndDrop(Workload work, String like, int connections) throws Exception {
        double rate = copy(work, "copied", like, connections);
        execute("drop table copied");
        awaitIdle();
        return rate;
    }

    private static byte[] binary(Dataset data, long from, long to, boolean systemColumns) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.write("PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0".getBytes(StandardCharsets.ISO_8859_1));
        AtomicLong rowId = new AtomicLong(from);
        data.<IOException>read(from, to, (micros, cells) -> {
            List<@Nullable Object> row = new ArrayList<>();
            if (systemColumns) {
                row.addAll(List.of(rowId.incrementAndGet(), from, "123456789", from));
            }
            row.add(micros - EPOCH_MICROS);
            row.addAll(Arrays.asList(cells));
            out.writeShort(row.size());
            for (Object cell : row) {
                if (cell instanceof Number number) {
                    out.writeInt(Long.BYTES);
                    out.writeLong(cell instanceof Double real ? Double.doubleToLongBits(real) : number.longValue());
                } else {
                    out.writeInt(cell == null ? -1 : cell.toString().length());
                    out.writeBytes(Objects.toString(cell, ""));
                }
            }
        });
        out.writeShort(-1);
        return bytes.toByteArray();
    }

    @Override
    public String name() {
        return "PostgreSQL";
    }

    @Override
    protected Connection connection() {
        return connection;
    }

    @Override
    protected String bucketFunction() {
        return "date_bin";
    }
}
