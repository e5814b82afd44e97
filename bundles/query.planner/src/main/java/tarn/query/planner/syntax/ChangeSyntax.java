package tarn.query.planner.syntax;

import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import tarn.api.sql.ChangeStatement;

/**
 * A parsed statement that changes rows or a table.
 *
 * @param statement makes it from the resolved names of its database and table
 * @param rows the query of the rows that it reads; null if it reads none
 */
public record ChangeSyntax(
        SyntaxNode.Name table,
        BiFunction<String, String, ChangeStatement> statement,
        @Nullable QuerySyntax rows) implements StatementSyntax {}
