package tarn.store.rows.sql;

import java.util.List;
import tarn.api.data.Schema;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;

/** A SELECT for the database, and what Tarn does with its rows to finish a fragment. */
public sealed interface SqlScanPlan {
    ParameterizedSql select();

    Schema columns();

    /** Whether a user will see the rows in the order in which the database finds them. */
    boolean showsStoredOrder();

    /** The database returns table rows, and Tarn runs the rest of the fragment over them. */
    record OverRows(ParameterizedSql select, Schema columns, Fragment rest, boolean showsStoredOrder)
            implements SqlScanPlan {}

    /** The database returns partial aggregates, and {@code outputs} maps their time bins to buckets. */
    record OverPartials(ParameterizedSql select, Schema columns, List<Expr> outputs) implements SqlScanPlan {
        @Override
        public boolean showsStoredOrder() {
            return false;
        }
    }
}
