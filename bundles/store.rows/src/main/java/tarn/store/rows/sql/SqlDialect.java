package tarn.store.rows.sql;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Op;

/** How one database spells things, and what it computes exactly as Tarn does. */
public interface SqlDialect {
    /** The quoted name of a table. */
    String quotedTable(String name);

    /** The type of a column, as CREATE TABLE takes it. */
    String columnType(ColumnType type);

    /** A constant, with text already as it is stored. A float may be left to a parameter, which is added to the list. */
    String literal(ColumnType type, @Nullable Object value, List<Double> parameters);

    /** An integer or quoted number as a float, or a boolean as an integer. */
    Optional<String> convert(String value, ColumnType from, ColumnType to);

    /** A test of a pattern that ignores the case of ASCII letters only; an empty escape means none. */
    Optional<String> like(String text, String pattern, String escape);

    /** Arithmetic that fails on overflow. */
    Optional<String> arithmetic(Op op, ColumnType type, List<String> arguments);

    /** A time that is in the same bucket as a given one, and is shared by many. */
    Optional<String> timeBin(String time, Expr.Bucket bucket);

    /** The columns of an aggregate's partial state. */
    Optional<List<String>> partialState(Aggregate aggregate, String argument);

    /** Whether it groups and sorts well however many the rows. If not, Tarn does that within its memory budget. */
    boolean isServer();
}
