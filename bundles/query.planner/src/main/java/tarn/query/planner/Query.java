package tarn.query.planner;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.query.Plan;

/**
 * A SELECT as written.
 *
 * @param dbms empty unless it is written before the table
 * @param tableAlias the table's own name unless it was given another
 */
record Query(
        boolean distinct,
        List<Item> items,
        String dbms,
        String table,
        String tableAlias,
        @Nullable Syntax where,
        List<Syntax> groupBy,
        @Nullable Syntax having,
        List<Order> orderBy,
        long limit,
        long offset) {

    /** An entry of the select list. Its key is its alias, or else its text. */
    record Item(Syntax value, String key, boolean aliased, List<Plan.Cast> casts) {}

    /** An entry of ORDER BY. */
    record Order(Syntax value, boolean descending, boolean nullsFirst) {}
}
