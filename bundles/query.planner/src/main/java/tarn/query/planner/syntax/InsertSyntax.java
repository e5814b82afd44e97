package tarn.query.planner.syntax;

import java.util.List;

/**
 * {@code INSERT INTO table [(columns)] VALUES rows}.
 *
 * @param columns as they are spelled; empty unless they are named
 */
public record InsertSyntax(SyntaxNode.Name table, List<String> columns, List<List<ValueSyntax>> rows) {}
