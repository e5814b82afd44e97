package tarn.itests.sql;

import com.fasterxml.jackson.databind.JsonNode;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Plain SQLite, holding all the rows in one ordinary table. */
final class SqliteOracle implements AutoCloseable {
    private static final List<String> COLUMNS = List.of(
            "id integer",
            "timestamp text",
            "dev text",
            "n integer",
            "v real",
            "w real",
            "ok integer",
            "grown real",
            "quoted text",
            "note text",
            "state text",
            "level real",
            "level_text text");

    private final Connection sqlite = DriverManager.getConnection("jdbc:sqlite::memory:");

    /** With no table yet. */
    SqliteOracle() throws SQLException {}

    SqliteOracle(List<List<Map<String, @Nullable Object>>> batches) throws SQLException {
        SqliteTextRules.install(sqlite);
        execute("create table t (" + String.join(", ", COLUMNS) + ")");
        try (PreparedStatement insert =
                sqlite.prepareStatement("insert into t values (?" + ", ?".repeat(COLUMNS.size() - 1) + ")")) {
            for (Map<String, @Nullable Object> row :
                    batches.stream().flatMap(List::stream).toList()) {
                Map<String, @Nullable Object> cells = new HashMap<>(row);
                if (cells.get("level") instanceof String) {
                    cells.put("level_text", cells.remove("level"));
                }
                for (int i = 0; i < COLUMNS.size(); i++) {
                    insert.setObject(i + 1, cells.get(COLUMNS.get(i).split(" ", -1)[0]));
                }
                insert.execute();
            }
        }
    }

    /** Returns how many rows the statement changed. */
    long execute(String sql) throws SQLException {
        try (Statement statement = sqlite.createStatement()) {
            return statement.executeUpdate(sql);
        }
    }

    /** How an answer differs from SQLite's; empty if it does not. */
    Optional<String> difference(String select, JsonNode answer) throws SQLException {
        try (Statement statement = sqlite.createStatement();
                ResultSet expected = statement.executeQuery(select)) {
            int row = 0;
            for (; expected.next(); row++) {
                List<@Nullable Object> wanted = new ArrayList<>();
                for (int i = 1; i <= expected.getMetaData().getColumnCount(); i++) {
                    wanted.add(expected.getObject(i));
                }
                List<JsonNode> got = answer.path(row).valueStream().toList();
                if (got.size() != wanted.size()
                        || !IntStream.range(0, got.size()).allMatch(i -> same(wanted.get(i), got.get(i)))) {
                    return Optional.of("row " + row + " is " + got + ", not " + wanted);
                }
            }
            return row == answer.size() ? Optional.empty() : Optional.of(answer.size() + " rows, not " + row);
        }
    }

    private static boolean same(@Nullable Object wanted, JsonNode got) {
        if (wanted instanceof Double real) {
            return got.isNumber() && Math.abs(got.asDouble() - real) <= 1e-9 * Math.max(1, Math.abs(real));
        }
        if (wanted instanceof Number whole) {
            return (got.isIntegralNumber() || got.isBoolean()) && got.asLong() == whole.longValue();
        }
        return wanted == null ? got.isNull() : wanted.equals(got.textValue());
    }

    @Override
    public void close() throws SQLException {
        sqlite.close();
    }
}
