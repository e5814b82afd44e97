package tarn.store.rows.sqlite;

import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.function.ScalarFunction;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.time.Timestamps;
import tarn.store.rows.sql.SqlDialect;
import tarn.store.rows.sql.SqlIdentifiers;

/**
 * SQLite's SQL. Arithmetic is not pushed down, because SQLite overflows silently. Nor are sums, because Tarn's are
 * exact.
 */
final class SqliteDialect implements SqlDialect {
    @Override
    public ScalarFunction.StoreDialect kind() {
        return ScalarFunction.StoreDialect.SQLITE;
    }

    @Override
    public String quotedTable(String name) {
        return SqlIdentifiers.quotedName(name);
    }

    @Override
    public String columnType(ColumnType type) {
        return switch (type) {
            case BOOL -> "BOOLEAN";
            case INT -> "INTEGER";
            case FLOAT -> "REAL";
            case TIMESTAMP -> "TIMESTAMP";
            case NUMERIC_TEXT, TEXT -> "TEXT";
        };
    }

    @Override
    public String literal(ColumnType type, @Nullable Object value, List<Double> parameters) {
        if (value == null) {
            return "NULL";
        }
        return switch (type) {
            case BOOL -> (Boolean) value ? "1" : "0";
            case INT -> "(" + value + ")";
            case FLOAT -> {
                // SQLite does not guarantee that it parses text to the nearest double.
                parameters.add(((Number) value).doubleValue());
                yield "?" + parameters.size();
            }
            case TIMESTAMP -> quote(new Timestamps(ZoneOffset.UTC).format((Long) value));
            case NUMERIC_TEXT, TEXT -> quote(value.toString());
        };
    }

    @Override
    public Optional<String> convert(String value, ColumnType from, ColumnType to) {
        if (from == ColumnType.INT && to == ColumnType.FLOAT) {
            return Optional.of("CAST(" + value + " AS REAL)");
        }
        return from == ColumnType.BOOL && to == ColumnType.INT ? Optional.of(value) : Optional.empty();
    }

    @Override
    public Optional<String> like(String text, String pattern, String escape) {
        return Optional.of(
                "(" + text + " LIKE " + quote(pattern) + (escape.isEmpty() ? "" : " ESCAPE " + quote(escape)) + ")");
    }

    @Override
    public Optional<String> arithmetic(Op op, ColumnType type, List<String> arguments) {
        return Optional.empty();
    }

    @Override
    public Optional<String> timeBin(String time, Expr.Bucket bucket) {
        return Optional.empty();
    }

    @Override
    public Optional<List<String>> partialState(Aggregate aggregate, String argument) {
        boolean ordered = !aggregate.argument().type().text();
        return switch (aggregate.kind()) {
            case COUNT -> Optional.of(List.of("count(" + argument + ")"));
            case MIN, MAX -> ordered ? Optional.of(List.of(aggregate.kind() + "(" + argument + ")")) : Optional.empty();
            default -> Optional.empty();
        };
    }

    @Override
    public boolean isServer() {
        return false;
    }

    @Override
    public Optional<String> spelledNumber(String text) {
        return Optional.empty();
    }

    private static String quote(String text) {
        return "'" + text.replace("'", "''") + "'";
    }
}
