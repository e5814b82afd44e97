package tarn.query.planner.parse.statement;

import java.util.List;
import java.util.function.Supplier;
import tarn.api.sql.ChangeStatement;
import tarn.api.sql.TableAction;
import tarn.query.planner.lex.SqlToken;
import tarn.query.planner.parse.OperandReader;
import tarn.query.planner.parse.TokenStream;
import tarn.query.planner.syntax.ChangeSyntax;
import tarn.query.planner.syntax.StatementSyntax;
import tarn.query.planner.syntax.SyntaxNode;

/**
 * Reads CREATE, DROP and REFRESH MATERIALIZED VIEW.
 *
 * @param queryText reads a query, and returns its text with the values of its variables put in
 */
public record MaterializedViewReader(
        TokenStream tokens, OperandReader operands, TableDefinitionReader tables, Supplier<String> queryText) {

    public static boolean isAtStatement(TokenStream tokens) {
        return tokens.isAt("refresh")
                || tokens.isAt("create", "materialized")
                || tokens.isAt("drop", "materialized")
                || tokens.isAt("create", "or", "replace", "materialized");
    }

    public StatementSyntax read() {
        SqlToken verb = tokens.next();
        if (tokens.isAt("or")) {
            throw tokens.errorAt(
                    tokens.peek(0),
                    "OR REPLACE is not supported, since it would discard the frozen buckets. First use DROP MATERIALIZED VIEW.");
        }
        tokens.expect("materialized");
        tokens.expect("view");
        if (verb.is("create")) {
            return readCreate();
        }
        if (verb.is("drop")) {
            boolean ifExists = tokens.accept("if", "exists");
            return new ChangeSyntax(
                    operands.readTableName(),
                    (dbms, name) -> new ChangeStatement.DropMaterializedView(dbms, name, ifExists),
                    null);
        }
        tokens.accept("concurrently");
        SyntaxNode.Name view = operands.readTableName();
        readWithData();
        return new ChangeSyntax(view, ChangeStatement.RefreshMaterializedView::new, null);
    }

    private StatementSyntax readCreate() {
        boolean ifNotExists = tokens.accept("if", "not", "exists");
        SyntaxNode.Name view = operands.readTableName();
        List<String> columns = tokens.nextNameList();
        List<TableAction> options = tokens.accept("with") ? tables.readViewOptions() : List.of();
        tokens.expect("as");
        String text = queryText.get();
        readWithData();
        return new StatementSyntax.CreateMaterializedView(
                view.table(), view.name(), columns, text, options, ifNotExists);
    }

    private void readWithData() {
        if (tokens.isAt("with", "no", "data")) {
            throw tokens.errorAt(
                    tokens.peek(0), "WITH NO DATA is not supported, since a view is always current. Leave it out.");
        }
        tokens.accept("with", "data");
    }
}
