package tarn.operator.prune;

import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import tarn.api.command.Cancellation;
import tarn.api.data.Column;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.store.DatabaseCatalog;

/** Asks a database whether it still has some rows. */
public final class StoredRowProbe {
    private StoredRowProbe() {}

    /** Whether any row meets a condition, those that are held back included. */
    public static boolean hasRows(DatabaseCatalog databases, String dbms, String table, Expr condition) {
        Fragment.Select first = new Fragment.Select(List.of(Expr.column(Column.ROW_ID)), List.of(), 1);
        AtomicLong found = new AtomicLong();
        databases.scanIncludingHeldBack(
                dbms,
                new Fragment(table, condition, first),
                new Cancellation(),
                block -> found.addAndGet(block.rows()) == 0);
        return found.get() > 0;
    }
}
