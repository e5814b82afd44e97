package tarn.bench.engine;

import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Properties;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;
import tarn.bench.data.Workload;

/** DuckDB on a file, inside the benchmark's own process. */
public final class DuckDbEngine extends JdbcEngine {
    private final Connection connection;

    public DuckDbEngine(ServerGroup serverGroup) throws IOException, SQLException {
        Properties settings = new Properties();
        settings.setProperty("autoinstall_known_extensions", "false");
        connection = DriverManager.getConnection(
                "jdbc:duckdb:" + serverGroup.server("duckdb").directory().resolve("db"), settings);
    }

    public void load(Workload work) throws SQLException {
        execute("create table " + work.data().table() + work.data().definition("varchar", "double", "bigint"));
        try (DuckDBAppender appender = connection
                .unwrap(DuckDBConnection.class)
                .createAppender(work.data().table())) {
            work.data().<SQLException>read(0, work.rows(), (micros, cells) -> {
                appender.beginRow().appendEpochMicros(micros);
                for (Object cell : cells) {
                    if (cell instanceof Double number) {
                        appender.append(number.doubleValue());
                    } else if (cell instanceof Long number) {
                        appender.append(number.longValue());
                    } else if (cell instanceof String text) {
                        appender.append(text);
                    } else {
                        appender.appendNull();
                    }
                }
                appender.endRow();
            });
        }
        execute("checkpoint");
    }

    @Override
    public String name() {
        return "DuckDB";
    }

    @Override
    protected Connection connection() {
        return connection;
    }

    @Override
    protected String bucketFunction() {
        return "time_bucket";
    }
}
