package tarn.bench.engine;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import tarn.bench.data.BenchmarkQuery;
import tarn.bench.measure.AnswerComparison;
import tarn.bench.measure.RepeatTimer;

/** An engine that is queried over JDBC. It pays nothing for HTTP or JSON, which favours it. */
public abstract class JdbcEngine implements BenchmarkEngine, AutoCloseable {
    protected abstract Connection connection();

    /** The function that takes an interval, a timestamp and an origin, and gives a bucket's start. */
    protected abstract String bucketFunction();

    protected final void execute(String sql) throws SQLException {
        try (Statement statement = connection().createStatement()) {
            statement.execute(sql);
        }
    }

    @Override
    public final List<List<Object>> answer(String table, BenchmarkQuery query) throws SQLException {
        return answer(sql(table, query));
    }

    public final List<List<Object>> answer(String sql) throws SQLException {
        List<List<Object>> rows = new ArrayList<>();
        run(sql, row -> rows.add(Arrays.stream(row).map(AnswerComparison::cell).toList()));
        return rows;
    }

    @Override
    public final double millis(String table, BenchmarkQuery query, RepeatTimer timer) throws Exception {
        return millis(sql(table, query), timer);
    }

    public final double millis(String sql, RepeatTimer timer) throws Exception {
        return timer.medianMillis(() -> run(sql, row -> {}));
    }

    private String sql(String table, BenchmarkQuery query) {
        String bucket =
                bucketFunction() + "(interval '" + query.minutes() + " minutes', timestamp, " + query.origin() + ")";
        return query.sql(table, bucket);
    }

    private void run(String sql, Consumer<Object[]> reader) throws SQLException {
        try (Statement statement = connection().createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            Object[] row = new Object[result.getMetaData().getColumnCount()];
            while (result.next()) {
                for (int i = 0; i < row.length; i++) {
                    row[i] = result.getObject(i + 1);
                }
                reader.accept(row);
            }
        }
    }

    @Override
    public void close() throws SQLException {
        connection().close();
    }
}
