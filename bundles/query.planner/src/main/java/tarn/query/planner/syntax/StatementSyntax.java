package tarn.query.planner.syntax;

import java.util.List;
import tarn.api.sql.TableAction;

/**
 * A parsed statement. Names are in lower case, except for quoted ones of databases, tables, views and WITH entries. A
 * database is empty unless it is written.
 */
public sealed interface StatementSyntax
        permits QuerySyntax,
                ChangeSyntax,
                StatementSyntax.Explain,
                StatementSyntax.CreateView,
                StatementSyntax.CreateMaterializedView,
                StatementSyntax.DropView {
    /** {@code EXPLAIN [ANALYZE] query}. */
    record Explain(QuerySyntax query, boolean analyze) implements StatementSyntax {}

    /**
     * {@code CREATE [OR REPLACE] VIEW name [(columns)] AS query}. The text is the query's, with the values of its
     * variables put in.
     */
    record CreateView(String dbms, String name, List<String> columns, QuerySyntax query, String text, boolean replace)
            implements StatementSyntax {}

    /** {@code CREATE MATERIALIZED VIEW [IF NOT EXISTS] name [(columns)] [WITH (options)] AS query}. */
    record CreateMaterializedView(
            String dbms, String name, List<String> columns, String text, List<TableAction> options, boolean ifNotExists)
            implements StatementSyntax {}

    /** {@code DROP VIEW [IF EXISTS] name}. */
    record DropView(String dbms, String name, boolean ifExists) implements StatementSyntax {}
}
