package tarn.query.planner.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.sql.QueryPlan.ColumnCast;

/**
 * A parsed SELECT, before its names and types are resolved.
 *
 * @param dbms empty unless it is written before the table
 * @param tableAlias the table's own name if it has no alias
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

    /** An item of the select list. Its name is its alias, or else its text. */
    public record SelectListItem(SyntaxNode value, String name, boolean aliased, List<ColumnCast> casts) {}

    /** An item of ORDER BY. */
    public record OrderByItem(SyntaxNode value, boolean descending, boolean nullsFirst) {}
}
