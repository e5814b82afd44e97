package tarn.query.planner.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.query.QueryPlan;

/**
 * A SELECT as written.
 *
 * @param dbms empty unless it is written before the table
 * @param tableAlias the table's own name unless it was given another
 */
public record SelectStatement(
        boolean distinct,
        List<SelectListItem> items,
        String dbms,
        String table,
        String tableAlias,
        @Nullable SyntaxNode where,
        List<SyntaxNode> groupBy,
        @Nullable SyntaxNode having,
        List<OrderByItem> orderBy,
        long limit,
        long offset) {

    /** An entry of the select list. Its key is its alias, or else its text. */
    public record SelectListItem(SyntaxNode value, String name, boolean aliased, List<QueryPlan.ColumnCast> casts) {}

    /** An entry of ORDER BY. */
    public record OrderByItem(SyntaxNode value, boolean descending, boolean nullsFirst) {}
}
