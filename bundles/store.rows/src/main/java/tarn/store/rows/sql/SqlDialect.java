package tarn.store.rows.sql;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.function.ScalarFunction;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Op;

/**
 * The SQL syntax of one database. A method returns empty if the database cannot compute the expression exactly as Tarn
 * does.
 */
public interface SqlDialect {
    /** The database, as functions know it. */
    ScalarFunction.StoreDialect kind();

    /** The quoted name of a table. */
    String quotedTable(String name);

    /** The type of a column, as CREATE TABLE takes it. */
    String columnType(ColumnType type);

    /**
     * A constant. Text must already be escaped by {@link NulEscaping}. A float may be appended to the parameters
     * instead.
     */
    String literal(ColumnType type, @Nullable Object value, List<Double> parameters);

    /** Converts an integer or quoted number to a float, or a boolean to an integer. */
    Optional<String> convert(String value, ColumnType from, ColumnType to);

    /** A LIKE test that ignores the case of ASCII letters only. An empty escape means none. */
    Optional<String> like(String text, String pattern, String escape);

    /** Arithmetic that fails on overflow. */
    Optional<String> arithmetic(Op op, ColumnType type, List<String> arguments);

    /** Rounds a time down to a coarser one in the same bucket, so that the database can group by it. */
    Optional<String> timeBin(String time, Expr.Bucket bucket);

    /** The columns of an aggregate's partial state. */
    Optional<List<String>> partialState(Aggregate aggregate, String argument);

    /** Whether the database can group and sort any number of rows. If not, Tarn does that within its memory budget. */
    boolean isServer();

    /** The exact number that a text spells, and null for a word. */
    Optional<String> spelledNumber(String text);
}
