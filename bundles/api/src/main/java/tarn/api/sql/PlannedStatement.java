package tarn.api.sql;

import java.util.List;

/** What a statement asks the engine to do. */
public sealed interface PlannedStatement
        permits QueryPlan,
                ChangeStatement,
                PlannedStatement.Explain,
                PlannedStatement.CreateView,
                PlannedStatement.DropView {
    /** {@code EXPLAIN [ANALYZE]}. */
    record Explain(QueryPlan query, boolean analyze) implements PlannedStatement {}

    /**
     * {@code CREATE [OR REPLACE] VIEW}. Its query has been planned once, so it is sound.
     *
     * @param columns the names given after the view's own; empty if none are
     */
    record CreateView(String dbms, String name, List<String> columns, String query, boolean replace)
            implements PlannedStatement {}

    /** {@code DROP VIEW [IF EXISTS]}. */
    record DropView(String dbms, String name, boolean ifExists) implements PlannedStatement {}
}
