package tarn.query.planner.adjust;

import java.util.List;
import java.util.Optional;
import tarn.api.sql.QueryAdjustments;
import tarn.kit.schema.IdentifierRules;
import tarn.query.planner.parse.SqlParser;
import tarn.query.planner.syntax.QuerySyntax;
import tarn.query.planner.syntax.RelationSyntax;
import tarn.query.planner.syntax.RelationSyntax.NamedRelation;
import tarn.query.planner.syntax.SqlErrors;
import tarn.query.planner.syntax.StatementSyntax;

/** Applies {@link QueryAdjustments} to a parsed query. */
public final class QueryAdjuster {
    private QueryAdjuster() {}

    public static Optional<String> firstTable(StatementSyntax statement) {
        return MentionRewriter.survey(queryOf(statement))
                .firstTable()
                .map(table -> (table.dbms().isEmpty() ? "" : table.dbms() + ".") + table.name());
    }

    /** Returns the adjusted query. Tables that are named without a database are in {@code dbms}. */
    public static StatementSyntax adjust(
            StatementSyntax statement, QueryAdjustments adjustments, String dbms, SqlParser parser) {
        QuerySyntax query = queryOf(statement);
        NamedRelation main = new NamedRelation(dbms, adjustments.table(), RelationSyntax.RelationAlias.NONE);
        MentionRewriter survey = MentionRewriter.survey(query);
        boolean named = survey.tables().stream().anyMatch(table -> isSameTable(table, main, dbms));
        NamedRelation replaced = named ? main : survey.firstTable().orElse(main);
        QuerySyntax adjusted = new MentionRewriter(
                        table -> isSameTable(table, replaced, dbms) ? Optional.of(main) : Optional.empty(),
                        adjustments.conditions().stream()
                                .map(parser::parseExpression)
                                .toList(),
                        adjustments.increments().isEmpty() ? null : parser.parseExpression(adjustments.increments()))
                .rewrite(query);
        QuerySyntax limited = new QuerySyntax(
                adjusted.with(),
                adjusted.body(),
                adjusted.orderBy(),
                adjustments.limit().orElse(query.limit()),
                query.offset());
        return statement instanceof StatementSyntax.Explain explain
                ? new StatementSyntax.Explain(limited, explain.analyze())
                : limited;
    }

    private static QuerySyntax queryOf(StatementSyntax statement) {
        if (statement instanceof QuerySyntax query) {
            return query;
        } else if (statement instanceof StatementSyntax.Explain explain) {
            return explain.query();
        }
        throw SqlErrors.syntaxError("Only a query can run here. Create or drop a view with the sql command.");
    }

    private static boolean isSameTable(NamedRelation one, NamedRelation other, String dbms) {
        return fullName(one, dbms).equals(fullName(other, dbms));
    }

    private static List<String> fullName(NamedRelation table, String dbms) {
        return List.of(
                IdentifierRules.database(table.dbms().isEmpty() ? dbms : table.dbms()),
                IdentifierRules.table(table.name()));
    }
}
