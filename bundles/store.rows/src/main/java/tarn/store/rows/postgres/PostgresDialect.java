package tarn.store.rows.postgres;

import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.function.ScalarFunction;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.time.Timestamps;
import tarn.store.rows.sql.SqlDialect;
import tarn.store.rows.sql.SqlIdentifiers;

/**
 * PostgreSQL's SQL. Text columns use the C collation, which orders by code point and folds only ASCII case.
 *
 * @param unicode whether the database's encoding is UTF-8, so that it counts characters rather than bytes
 */
record PostgresDialect(boolean unicode) implements SqlDialect {
    private static final Map<Op, String> OPERATORS = Map.of(Op.ADD, " + ", Op.SUBTRACT, " - ", Op.MULTIPLY, " * ");

    static String relation(String stored) {
        return "public." + SqlIdentifiers.quote(stored);
    }

    static String tableRelation(String table) {
        return relation(SqlIdentifiers.storedName(table));
    }

    static String timestampLiteral(long micros) {
        LocalDateTime time = LocalDateTime.ofInstant(Timestamps.instant(micros), ZoneOffset.UTC);
        String pattern = time.getYear() < 1
                ? "yyyy-MM-dd HH:mm:ss.SSSSSS 'BC'"
                : "y".repeat(time.getYear() > 9_999 ? 5 : 4) + "-MM-dd HH:mm:ss.SSSSSS";
        return "timestamp '" + DateTimeFormatter.ofPattern(pattern, Locale.ROOT).format(time) + "'";
    }

    /** An escape string (E'...') means the same whatever the server's settings are. */
    static String quote(String text) {
        return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'";
    }

    @Override
    public ScalarFunction.StoreDialect kind() {
        return ScalarFunction.StoreDialect.POSTGRESQL;
    }

    @Override
    public String quotedTable(String name) {
        return tableRelation(name);
    }

    @Override
    public String columnType(ColumnType type) {
        return switch (type) {
            case BOOL -> "boolean";
            case INT -> "bigint";
            case FLOAT -> "float8";
            case TIMESTAMP -> "timestamp";
            case NUMERIC_TEXT, TEXT -> "text COLLATE \"C\"";
        };
    }

    @Override
    public String literal(ColumnType type, @Nullable Object value, List<Double> parameters) {
        if (type == ColumnType.TIMESTAMP && value != null) {
            return timestampLiteral((Long) value);
        }
        String text = value == null ? "NULL" : type.text() ? quote(value.toString()) : "'" + value + "'";
        return "(" + text + "::" + columnType(type) + ")";
    }

    @Override
    public Optional<String> convert(String value, ColumnType from, ColumnType to) {
        if (from.text() && to == ColumnType.FLOAT) {
            return from == ColumnType.TEXT
                    ? PostgresTextNumbers.toFloat(value)
                    : PostgresTextNumbers.quotedNumberToFloat(value);
        }
        if (from.numeric() && to == ColumnType.FLOAT) {
            return Optional.of(value + "::float8");
        }
        return from == ColumnType.BOOL && to == ColumnType.INT
                ? Optional.of(value + "::int::bigint")
                : Optional.empty();
    }

    @Override
    public Optional<String> like(String text, String pattern, String escape) {
        return unicode || !pattern.contains("_")
                ? Optional.of("(" + text + " ILIKE " + quote(pattern) + " COLLATE \"C\" ESCAPE " + quote(escape) + ")")
                : Optional.empty();
    }

    @Override
    public Optional<String> arithmetic(Op op, ColumnType type, List<String> arguments) {
        if (type != ColumnType.INT && (type != ColumnType.FLOAT || op == Op.REMAINDER)) {
            return Optional.empty();
        }
        String first = arguments.get(0);
        return Optional.of(
                switch (op) {
                    case NEGATE -> "(- " + first + ")";
                    case ABS -> "abs(" + first + ")";
                    case DIVIDE, REMAINDER ->
                        "(" + first + (op == Op.DIVIDE ? " / " : " % ") + "nullif(" + arguments.get(1) + ", 0))";
                    default -> "(" + first + OPERATORS.get(op) + arguments.get(1) + ")";
                });
    }

    @Override
    public Optional<String> timeBin(String time, Expr.Bucket bucket) {
        return PostgresTimeBins.of(bucket).map(bins -> bins.toSql(time));
    }

    @Override
    public Optional<List<String>> partialState(Aggregate aggregate, String argument) {
        ColumnType type = aggregate.argument().type();
        boolean greatest = aggregate.kind() == Aggregate.Kind.MAX;
        List<String> templates = switch (aggregate.kind()) {
            case COUNT -> List.of("count(%s)");
            case MIN, MAX ->
                switch (type) {
                    case BOOL -> List.of(greatest ? "bool_or(%s)" : "bool_and(%s)");
                    case NUMERIC_TEXT, TEXT -> List.of();
                    default -> List.of(greatest ? "max(%s)" : "min(%s)");
                };
            case SUM, AVG ->
                switch (type) {
                    case FLOAT -> List.of("count(%s)", "0::bigint", "0::bigint", "sum(%s)");
                    // A sum beyond 64 bits is returned in units of 10^9, with the remainder in the float column.
                    case INT ->
                        List.of(
                                "count(%s)",
                                "(CASE WHEN abs(sum(%1$s)) < 9e18 THEN sum(%1$s) ELSE div(sum(%1$s), 1e9) END)::bigint",
                                "(CASE WHEN abs(sum(%s)) >= 9e18 THEN -9 ELSE 0 END)::bigint",
                                "(CASE WHEN abs(sum(%1$s)) >= 9e18 THEN mod(sum(%1$s), 1e9) ELSE 0 END)::float8");
                    default -> List.of();
                };
            case STDDEV ->
                type.text() || !type.numeric()
                        ? List.of()
                        : List.of("count(%s)", "avg(%s::float8)", "var_pop(%1$s::float8) * count(%1$s)");
            case COUNT_DISTINCT, LOWER_BOUND, UPPER_BOUND, FIRST, LAST, FUNCTION -> List.of();
        };
        return Optional.of(templates.stream()
                        .map(template -> template.formatted(argument))
                        .toList())
                .filter(state -> !state.isEmpty());
    }

    @Override
    public boolean isServer() {
        return true;
    }

    @Override
    public Optional<String> spelledNumber(String text) {
        return PostgresTextNumbers.toNumeric(text);
    }

    /** The SQL that converts a column to a wider type, with the same result as {@code VectorOps.widen}. */
    static String widenExpression(Column column, ColumnType wider) {
        String template = !wider.text()
                ? "%s"
                : switch (column.type()) {
                    case TIMESTAMP -> "to_char(%s, 'YYYY-MM-DD\"T\"HH24:MI:SS.US\"Z\"')";
                    case FLOAT -> """
                    CASE WHEN %1$s = trunc(%1$s) AND %1$s >= -(2::float8 ^ 63) AND %1$s < 2::float8 ^ 63
                            THEN %1$s::bigint::text ELSE regexp_replace(
                        CASE WHEN abs(%1$s) >= 1e-9 AND abs(%1$s) < 1e16 THEN %1$s::text::numeric::text
                        ELSE regexp_replace(%1$s::text, 'e[+]?', 'E') END,
                        '^(-?[0-9]+)(E.*)?$', E'\\\\1.0\\\\2') END""";
                    default -> "%s::text";
                };
        return template.formatted(SqlIdentifiers.quotedName(column.name()));
    }
}
