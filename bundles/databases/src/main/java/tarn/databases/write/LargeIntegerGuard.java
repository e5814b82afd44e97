package tarn.databases.write;

import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import tarn.api.command.Cancellation;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Rows;
import tarn.api.data.Schema;
import tarn.api.data.TableProperties;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.NetworkTopology;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Op;
import tarn.api.store.HighWaterMarks;
import tarn.api.store.Write;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.databases.connection.DatabaseConnection;

/**
 * Keeps integers that no float equals from being widened to floats, or read as floats. Rows that 0.2.0 stored have no
 * mark, so they are searched when it first matters. A find is marked in the store and the ledger, and the caller gets
 * {@code SCHEMA_CHANGED}.
 */
public record LargeIntegerGuard(NetworkTopology topology) {
    /** Every integer up to this size equals a float. */
    private static final long FLOAT_PRECISION = 1L << 53;

    /** A column that is marked on either side needs no check, since the store then widens it to text. */
    void checkWrite(DatabaseConnection connection, Write write) {
        Schema stored = connection.schema(write.table());
        if (stored.columns().equals(write.schema().columns())) {
            return;
        }
        Set<String> integers = Set.copyOf(stored.namesOf(ColumnType.INT));
        for (String column : write.schema().namesOf(ColumnType.FLOAT)) {
            if (integers.contains(column)
                    && !stored.properties().hasLargeIntegers(column)
                    && !write.schema().properties().hasLargeIntegers(column)
                    && findAndMark(connection, write.table(), column, new Cancellation())) {
                throw wouldRound(connection, write.table(), column, "Send the rows again.");
            }
        }
    }

    /** A query reads an integer column as floats if another site's column of that name is float. */
    public void checkScan(DatabaseConnection connection, Fragment fragment, Cancellation cancellation) {
        for (Expr.Ref ref : ExpressionEvaluator.referencedColumns(fragment)) {
            if (ref.type() == ColumnType.FLOAT
                    && hasLargeIntegers(connection, fragment.table(), ref.name(), cancellation)) {
                throw wouldRound(
                        connection,
                        fragment.table(),
                        ref.name(),
                        "Run the query again, through a node of 0.3.0 or later.");
            }
        }
    }

    /** Whether a column is stored as integers, some of them large. Its rows are searched at most once. */
    public boolean hasLargeIntegers(
            DatabaseConnection connection, String table, String column, Cancellation cancellation) {
        Schema stored = connection.schema(table);
        if (!stored.columns().contains(new Column(column, ColumnType.INT))) {
            return false;
        }
        List<String> key = List.of(table, column);
        if (stored.properties().hasLargeIntegers(column)
                || (!connection.searchedColumns().contains(key)
                        && findAndMark(connection, table, column, cancellation))) {
            return true;
        }
        connection.searchedColumns().add(key);
        return false;
    }

    /** The filter lets a store skip, by its summaries or in SQL, the rows that need no look. */
    private boolean findAndMark(DatabaseConnection connection, String table, String name, Cancellation cancellation) {
        Column column = new Column(name, ColumnType.INT);
        Expr large = Expr.test(
                Op.OR,
                HighWaterMarks.compare(column, Op.GREATER, FLOAT_PRECISION),
                HighWaterMarks.compare(column, Op.LESS, -FLOAT_PRECISION));
        Fragment.Select values = new Fragment.Select(List.of(Expr.column(column)), List.of(), Fragment.Select.ALL);
        AtomicBoolean found = new AtomicBoolean();
        connection.store().scan(connection.database(), new Fragment(table, large, values), cancellation, block -> {
            found.compareAndSet(
                    false,
                    !TableProperties.NONE.withLargeIntegersOf(block).entries().isEmpty());
            return !found.get();
        });
        if (found.get()) {
            connection.runShared(() -> mark(connection, table, name));
        }
        return found.get();
    }

    private void mark(DatabaseConnection connection, String table, String column) {
        // Without the table, which may have been dropped since the search, the write would create it.
        Schema stored = connection.schema(table);
        if (stored.find(column).isPresent()) {
            Schema mark = Schema.EMPTY.withProperties(stored.properties().withLargeIntegers(column));
            connection
                    .store()
                    .write(connection.database(), List.of(new Write(table, mark, Rows.of(List.of()), List.of(), null)));
            topology.publishTable(connection.name(), table, connection.schema(table));
        }
    }

    private static TarnException wouldRound(DatabaseConnection connection, String table, String column, String remedy) {
        return new TarnException(
                ErrorCode.SCHEMA_CHANGED,
                "Column '%s' of %s.%s holds integers that would be rounded as floats. %s"
                        .formatted(column, connection.name(), table, remedy));
    }
}
