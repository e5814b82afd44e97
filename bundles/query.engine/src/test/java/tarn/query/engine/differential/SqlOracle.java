package tarn.query.engine.differential;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** SQLite or DuckDB, holding all the rows of the sample tables. */
final class SqlOracle implements AutoCloseable {
    private static final List<String> DUCKDB_SETUP = List.of(
            "set threads = 1",
            "set integer_division = true",
            "set default_null_order = 'nulls_first_on_asc_last_on_desc'",
            "set autoinstall_known_extensions = false",
            "set timezone = 'UTC'",
            "create macro to_char(t, pattern) as strftime(t, '%d %H:%M')",
            "create macro utc_timestamp(seconds) as to_timestamp(seconds)::timestamp",
            "create macro zoned_bucket(width, t, zone) as time_bucket(width, t::timestamptz, zone)::timestamp",
            "create macro regexp_like(text, pattern) as regexp_matches(text, pattern)",
            "create macro date_bin(width, t, origin) as time_bucket(width, t, origin)");

    private final Connection connection;

    private SqlOracle(String url, List<String> setup, List<SampleTable> tables) throws SQLException {
        connection = DriverManager.getConnection(url);
        try (Statement statement = connection.createStatement()) {
            for (String line : setup) {
                statement.execute(line);
            }
            for (SampleTable table : tables) {
                statement.execute(table.columns().stream()
                        .map(column -> column.name() + " " + column.type().sqlName())
                        .collect(Collectors.joining(", ", "create table " + table.name() + " (", ")")));
                statement.execute(table.rows().stream()
                        .map(row -> row.stream()
                                .map(value -> value instanceof String ? "'" + value + "'" : String.valueOf(value))
                                .collect(Collectors.joining(", ", "(", ")")))
                        .collect(Collectors.joining(", ", "insert into " + table.name() + " values ", "")));
            }
            for (SampleView view : SampleView.ALL) {
                statement.execute(view.definition());
            }
        }
    }

    static SqlOracle sqlite(List<SampleTable> tables) throws SQLException {
        return new SqlOracle("jdbc:sqlite::memory:", List.of(), tables);
    }

    static SqlOracle duckDb(List<SampleTable> tables) throws SQLException {
        return new SqlOracle("jdbc:duckdb:", DUCKDB_SETUP, tables);
    }

    ComparableRows rows(String select) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(inOwnWords(select))) {
            List<List<@Nullable Object>> rows = new ArrayList<>();
            int width = result.getMetaData().getColumnCount();
            while (result.next()) {
                List<@Nullable Object> row = new ArrayList<>();
                for (int column = 1; column <= width; column++) {
                    Object value = result.getObject(column);
                    row.add(value instanceof Timestamp ? result.getString(column) : value);
                }
                rows.add(row);
            }
            return ComparableRows.of(rows);
        }
    }

    /** DuckDB has other names for two aggregates, and a second type of time, which some functions take or return. */
    private static String inOwnWords(String select) {
        return select.replace("first(extract", "arg_min(extract")
                .replace("last(extract", "arg_max(extract")
                .replace("to_timestamp(", "utc_timestamp(")
                .replace("time_bucket(interval '120 minutes'", "zoned_bucket(interval '120 minutes'");
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
