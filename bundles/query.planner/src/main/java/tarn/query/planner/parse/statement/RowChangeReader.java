package tarn.query.planner.parse.statement;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import tarn.api.data.Column;
import tarn.api.query.Fragment;
import tarn.api.sql.ChangeStatement;
import tarn.api.store.RowSet;
import tarn.query.planner.lex.SqlToken;
import tarn.query.planner.lex.SqlToken.TokenKind;
import tarn.query.planner.parse.OperandReader;
import tarn.query.planner.parse.TokenStream;
import tarn.query.planner.syntax.ChangeSyntax;
import tarn.query.planner.syntax.QuerySyntax;
import tarn.query.planner.syntax.SyntaxNode;

/**
 * Reads INSERT, UPDATE, DELETE and TRUNCATE. It rearranges their tokens into the query of the rows that they read, so
 * that they have all of the dialect.
 */
public final class RowChangeReader {
    private static final Set<String> VERBS = Set.of("insert", "update", "delete", "truncate");
    private static final Set<String> AFTER_VALUE = Set.of(",", "from", "where");
    private static final Set<String> BEFORE_ITEM = Set.of("(", ",");
    private static final Set<String> AFTER_ITEM = Set.of(")", ",");
    private static final Set<String> OPERATOR_WORDS = Set.of("and", "or", "in", "is", "not", "like", "between", "from");

    private final TokenStream tokens;
    private final OperandReader operands;
    private final Function<List<SqlToken>, QuerySyntax> queries;
    private final List<SqlToken> query = new ArrayList<>();

    public RowChangeReader(TokenStream tokens, OperandReader operands, Function<List<SqlToken>, QuerySyntax> queries) {
        this.tokens = tokens;
        this.operands = operands;
        this.queries = queries;
    }

    /** The number of tokens, those of a WITH, before the statement's verb; -1 if it changes no rows. */
    public static int distanceToVerb(TokenStream tokens) {
        int depth = 0;
        for (int i = 0; tokens.isAt("with") && tokens.peek(i).kind() != TokenKind.END; i++) {
            if (depth == 0
                    && tokens.peek(i - 1).is(")")
                    && !tokens.peek(i).is(",")
                    && !tokens.peek(i).is("as")) {
                return tokens.peek(i).isAny(VERBS) ? i : -1;
            }
            depth += tokens.peek(i).nesting();
        }
        return tokens.peek(0).isAny(VERBS) ? 0 : -1;
    }

    public ChangeSyntax read() {
        for (int left = distanceToVerb(tokens); left > 0; left--) {
            query.add(tokens.next());
        }
        refuseUnsupportedClauses();
        return switch (tokens.next().text()) {
            case "insert" -> readInsert();
            case "update" -> readUpdate();
            case "delete" -> readDelete();
            default -> readTruncate();
        };
    }

    private void refuseUnsupportedClauses() {
        int depth = 0;
        for (int i = 0; tokens.peek(i).kind() != TokenKind.END; i++) {
            SqlToken following = tokens.peek(i + 1);
            depth += tokens.peek(i).nesting();
            if (depth > 0) {
                continue;
            }
            if (tokens.isAt(i, "returning")
                    && (following.is("*") || (following.isName() && !following.isAny(OPERATOR_WORDS)))) {
                throw tokens.errorAt(tokens.peek(i), "RETURNING is not supported. Read the rows with a SELECT.");
            }
            if (tokens.isAt(i, "on", "conflict")
                    || tokens.isAt(i, "on", "duplicate", "key")
                    || tokens.isAt(i, "insert", "or")) {
                throw tokens.errorAt(
                        tokens.peek(i),
                        "ON CONFLICT and its like are not supported. Leave the clause out: with a primary key, a new"
                                + " row takes the place of the one that has its key.");
            }
        }
    }

    private ChangeSyntax readInsert() {
        tokens.expect("into");
        SyntaxNode.Name table = operands.readTableName();
        boolean atQuery = tokens.isAt("(", "select") || tokens.isAt("(", "with") || tokens.isAt("(", "values", "(");
        List<String> columns = atQuery ? List.of() : TableDefinitionReader.columnNames(tokens.nextNameList());
        if (tokens.isAt("default", "values")) {
            throw tokens.errorAt(tokens.peek(0), "DEFAULT VALUES is not supported. Give the values, with VALUES (…).");
        }
        boolean nested = !query.isEmpty() && tokens.isAt("with");
        add(nested ? "(" : "");
        boolean values = tokens.isAt("values");
        while (!isAtStatementEnd()) {
            boolean byDefault = values
                    && tokens.isAt("default")
                    && tokens.peek(-1).isAny(BEFORE_ITEM)
                    && tokens.peek(1).isAny(AFTER_ITEM);
            query.add(byDefault ? token(TokenKind.WORD, "null", tokens.next()) : tokens.next());
        }
        add(nested ? ")" : "");
        return new ChangeSyntax(
                table, (dbms, name) -> new ChangeStatement.InsertRows(dbms, name, columns), parseQuery());
    }

    private ChangeSyntax readUpdate() {
        Target target = readTarget("set");
        tokens.expect("set");
        List<String> names = new ArrayList<>();
        do {
            if (tokens.isAt("(")) {
                throw tokens.errorAt(tokens.peek(0), "SET (a, b) = … is not supported. Write SET a = …, b = ….");
            }
            names.add(tokens.nextName());
            if (!tokens.accept("=")) {
                throw tokens.unexpected("Write SET column = value, with the column's name alone.");
            }
            add(", (");
            copyValue();
            add(") as");
            query.add(token(TokenKind.QUOTED_NAME, "#" + names.size(), tokens.peek(-1)));
        } while (tokens.accept(","));
        List<String> columns = TableDefinitionReader.columnNames(names);
        return new ChangeSyntax(
                target.table(),
                (dbms, name) -> new ChangeStatement.UpdateRows(dbms, name, columns),
                finish(target, "from"));
    }

    private void copyValue() {
        if (isAtValueEnd(0)) {
            throw tokens.unexpected("Write a value here.");
        }
        if (tokens.isAt("default") && isAtValueEnd(1)) {
            query.add(token(TokenKind.WORD, "null", tokens.next()));
            return;
        }
        int depth = 0;
        while (!tokens.isAtEnd() && (depth > 0 || !isAtValueEnd(0))) {
            depth += tokens.peek(0).nesting();
            if (depth < 0) {
                throw tokens.unexpected("It closes nothing.");
            }
            query.add(tokens.next());
        }
    }

    private boolean isAtValueEnd(int distance) {
        SqlToken token = tokens.peek(distance);
        return token.kind() == TokenKind.END
                || token.is(";")
                || (token.isAny(AFTER_VALUE) && !tokens.isAt(distance - 1, "distinct", "from"));
    }

    private ChangeSyntax readDelete() {
        tokens.expect("from");
        Target target = readTarget("using");
        return new ChangeSyntax(
                target.table(),
                (dbms, name) -> new ChangeStatement.DeleteRows(dbms, name, "DELETE"),
                finish(target, "using"));
    }

    private ChangeSyntax readTruncate() {
        tokens.accept("table");
        Target target = readTarget("where");
        if (!isAtStatementEnd()
                || !target.alias().equalsIgnoreCase(target.table().name())) {
            throw tokens.errorAt(
                    tokens.peek(-1), "TRUNCATE takes one table and no options. For some rows, use DELETE.");
        }
        return new ChangeSyntax(
                target.table(),
                (dbms, name) -> new ChangeStatement.DeleteRows(dbms, name, "TRUNCATE TABLE"),
                finish(target, "using"));
    }

    /** The table whose rows change, and the name by which the statement knows it. */
    private record Target(SyntaxNode.Name table, String alias, SqlToken place) {}

    /** Also begins the query, with the columns that identify a row. */
    private Target readTarget(String nextKeyword) {
        SqlToken place = tokens.peek(0);
        SyntaxNode.Name table = operands.readTableName();
        boolean atClause =
                tokens.isAt(nextKeyword) || tokens.isAt("where") || tokens.isAt("limit") || tokens.isAt("order");
        String alias = tokens.nextAlias(!atClause).orElse(table.name());
        add("select");
        for (Column id : RowSet.ID_COLUMNS) {
            add(id.equals(RowSet.ID_COLUMNS.get(0)) ? "" : ",");
            query.add(token(TokenKind.QUOTED_NAME, alias, place));
            add(". " + id.name() + " as");
            query.add(token(TokenKind.QUOTED_NAME, "#" + id.name(), place));
        }
        return new Target(table, alias, place);
    }

    /** @param joinKeyword what comes before the other tables */
    private QuerySyntax finish(Target target, String joinKeyword) {
        add("from");
        if (!target.table().table().isEmpty()) {
            query.add(token(TokenKind.QUOTED_NAME, target.table().table(), target.place()));
            add(".");
        }
        query.add(token(TokenKind.QUOTED_NAME, target.table().name(), target.place()));
        add("as");
        query.add(token(TokenKind.QUOTED_NAME, target.alias(), target.place()));
        SqlToken first = tokens.peek(0);
        boolean joins = tokens.accept(joinKeyword);
        if (!joins && !tokens.isAt("where") && !isAtStatementEnd()) {
            throw tokens.unexpected("Only %s and WHERE may follow.".formatted(joinKeyword.toUpperCase(Locale.ROOT)));
        }
        add(joins ? "," : "");
        while (!isAtStatementEnd()) {
            query.add(tokens.next());
        }
        QuerySyntax rows = parseQuery();
        if (!(rows.body() instanceof QuerySyntax.SelectBody select)
                || !select.groupBy().isEmpty()
                || select.having() != null
                || !rows.orderBy().isEmpty()
                || rows.limit() != Fragment.Select.ALL
                || rows.offset() != 0) {
            throw tokens.errorAt(
                    first, "A change ends with its WHERE. Put ORDER BY, LIMIT, GROUP BY or UNION in a subquery there.");
        }
        if (target.table().table().isEmpty()
                && rows.with().stream()
                        .anyMatch(item ->
                                item.name().equalsIgnoreCase(target.table().name()))) {
            throw tokens.errorAt(target.place(), "An entry of WITH has the name of this table. Rename the entry.");
        }
        return rows;
    }

    private QuerySyntax parseQuery() {
        while (!tokens.isAtEnd()) {
            query.add(tokens.next());
        }
        return queries.apply(query);
    }

    private boolean isAtStatementEnd() {
        return tokens.isAtEnd() || tokens.isAt(";");
    }

    /** Adds words and symbols, which are separated by spaces. */
    private void add(String text) {
        for (String word : text.split(" ", -1)) {
            if (!word.isEmpty()) {
                query.add(token(
                        Character.isLetter(word.charAt(0)) ? TokenKind.WORD : TokenKind.SYMBOL, word, tokens.peek(0)));
            }
        }
    }

    /** A token that was not written. An error in it is shown at another's place. */
    private static SqlToken token(TokenKind kind, String text, SqlToken place) {
        return new SqlToken(kind, text, text, true, place.start(), place.end());
    }
}
