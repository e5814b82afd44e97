package tarn.query.planner.lex;

import java.util.List;
import java.util.Set;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.sql.TemplateVariables;
import tarn.api.sql.TemplateVariables.VariableMatch;
import tarn.query.planner.lex.SqlToken.TokenKind;
import tarn.query.planner.syntax.SqlLiterals;

/** Rewrites SQL that holds variables, so that each value is a literal and several values are a list. */
public final class SqlTemplate {
    private static final Set<String> COMPARISONS =
            Set.of("=", "==", "!=", "<>", "<", "<=", ">", ">=", "in", "like", "ilike", "~", "~*", "!~", "!~*");

    private final String text;
    private final TemplateVariables variables;
    private final SqlLexer lexer;
    private final StringBuilder sql = new StringBuilder();

    /** The comparison that the SQL so far ends with, perhaps before a parenthesis; otherwise empty. */
    private String comparison = "";

    private int comparisonStart;
    private boolean opened;

    private SqlTemplate(String text, TemplateVariables variables) {
        this.text = text;
        this.variables = variables;
        this.lexer = new SqlLexer(text, true);
    }

    public static String fill(String text, TemplateVariables variables) {
        SqlTemplate template = new SqlTemplate(text, variables);
        for (int position = 0; position < text.length(); ) {
            position = template.rewriteAt(position);
        }
        return template.sql.toString();
    }

    /** Returns the index after what it has rewritten. */
    private int rewriteAt(int position) {
        lexer.moveTo(position);
        lexer.skipBlanks();
        if (lexer.position() > position) {
            // The lines are kept for the places of errors.
            sql.append(text.substring(position, lexer.position()).replaceAll("[^\n]", " "));
            return lexer.position();
        }
        int quote = lexer.openingQuote();
        if (quote >= 0) {
            return rewriteQuoted(text.substring(position, quote + 1), quote + 1, lexer.hasEscapes());
        }
        VariableMatch bare = variables.variableAt(text, position, (char) 0);
        if (bare == null) {
            return copyToken(position);
        }
        boolean compared = bare.values().size() > 1 && !comparison.isEmpty();
        appendValues(bare.values().stream()
                .map(value ->
                        compared && SqlLiterals.number(value).isEmpty() ? "'" + value.replace("'", "''") + "'" : value)
                .toList());
        return bare.end();
    }

    private int copyToken(int position) {
        if (!lexer.dollarTag().isEmpty()) {
            throw refusal(lexer.dollarTag() + " cannot quote text where $ marks variables. Use single quotes.");
        }
        // A variable may stand in a cast's argument or end a word, so neither is copied whole.
        if (text.startsWith("::", position)) {
            sql.append("::");
            return position + 2;
        }
        SqlToken token = lexer.next(SqlToken.END);
        int dollar = token.source().indexOf('$', 1);
        int end = dollar < 0 ? token.end() : position + dollar + (token.kind() == TokenKind.VARIABLE ? 1 : 0);
        if (token.is("(") && !opened) {
            opened = true;
        } else {
            comparison = token.isAny(COMPARISONS) ? token.text() : "";
            comparisonStart = sql.length();
            opened = false;
        }
        sql.append(text, position, end);
        return end;
    }

    /** A variable is looked for first, since its value may have been written in with a quote of its own. */
    private int rewriteQuoted(String opening, int from, boolean escapes) {
        char quote = text.charAt(from - 1);
        String mark = String.valueOf(quote);
        List<StringBuilder> literals = List.of(new StringBuilder(opening));
        for (int position = from; position < text.length(); ) {
            VariableMatch match = variables.variableAt(text, position, quote);
            if (match != null) {
                List<String> spelled = match.values().stream()
                        .map(value -> (escapes ? value.replace("\\", "\\\\") : value).replace(mark, mark + mark))
                        .toList();
                literals = new VariableMatch(spelled, match.end()).appendTo(literals);
                position = match.end();
                continue;
            }
            boolean pair = text.startsWith(mark + mark, position) || (escapes && text.charAt(position) == '\\');
            String piece = text.substring(position, Math.min(text.length(), position + (pair ? 2 : 1)));
            literals.forEach(literal -> literal.append(piece));
            position += piece.length();
            if (piece.equals(mark)) {
                appendValues(literals.stream().map(StringBuilder::toString).toList());
                return position;
            }
        }
        throw refusal("A quote is never closed in: " + text
                + ". If a variable's value holds one, write ${name:sqlstring} in place of '$name'.");
    }

    private void appendValues(List<String> values) {
        String list = String.join(", ", values);
        if (values.size() == 1 || comparison.isEmpty()) {
            sql.append(list);
        } else {
            String membership = switch (comparison) {
                case "in", "=", "==" -> " in (";
                case "!=", "<>" -> " not in (";
                default ->
                    throw refusal("A variable with several values cannot follow '" + comparison
                            + "'. Use =, != or in, or choose one value.");
            };
            sql.replace(comparisonStart, sql.length(), membership + list + (opened ? "" : ")"));
        }
        comparison = "";
    }

    private static TarnException refusal(String message) {
        return new TarnException(ErrorCode.BAD_OPTION, message);
    }
}
