package tarn.grafana;

import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tarn.grafana.DashboardVariables.VariableMatch;

/** Rewrites SQL that holds dashboard variables, so that each value is a literal and several values are a list. */
final class SqlVariableRewriter {
    private static final Pattern COMMENT = Pattern.compile("--[^\n]*+|/\\*(?s:.*?)(?:\\*/|\\z)");
    private static final Pattern OPERATOR =
            Pattern.compile("(?i)(!=|<>|[<>=]?=|[<>]|\\b(?:in|like)\\b)\\s*(\\(\\s*)?$");

    /** How many characters are searched backwards for an operator and the spaces after it. */
    private static final int OPERATOR_LOOKBACK = 64;

    private final StringBuilder sql = new StringBuilder();

    private SqlVariableRewriter() {}

    static String rewrite(String text, DashboardVariables variables) {
        SqlVariableRewriter rewriter = new SqlVariableRewriter();
        int position = 0;
        while (position < text.length()) {
            position = rewriter.rewriteNext(text, position, variables);
        }
        return rewriter.sql.toString();
    }

    private int rewriteNext(String text, int position, DashboardVariables variables) {
        char first = text.charAt(position);
        if (first == '\'' || first == '"' || first == '`') {
            VariableMatch literal = variables.readUntilQuote(text, position + 1, first);
            appendValues(literal.values().stream()
                    .map(value -> GrafanaSqlQuoting.quote(value, first))
                    .toList());
            return literal.end();
        }
        if (first == '-' || first == '/') {
            Matcher comment = COMMENT.matcher(text).region(position, text.length());
            if (comment.lookingAt()) {
                sql.append(' ');
                return comment.end();
            }
        }
        VariableMatch unquoted = variables.variableAt(text, position, (char) 0);
        // In "(tag = 'a|b')" the bar is inside a literal, and does not separate values.
        if (unquoted == null || (first == '(' && unquoted.values().stream().anyMatch(value -> value.contains("'")))) {
            sql.append(first);
            return position + 1;
        }
        boolean compared = unquoted.values().size() > 1 && trailingOperator().find();
        appendValues(unquoted.values().stream()
                .map(value ->
                        compared && !GrafanaSqlQuoting.isNumber(value) ? GrafanaSqlQuoting.quote(value, '\'') : value)
                .toList());
        return unquoted.end();
    }

    private void appendValues(List<String> values) {
        String list = String.join(", ", values);
        Matcher operator = trailingOperator();
        if (values.size() == 1 || !operator.find()) {
            sql.append(list);
            return;
        }
        String word = operator.group(1).toLowerCase(Locale.ROOT);
        boolean opened = operator.group(2) != null;
        String replacement = switch (word) {
            case "in", "=", "==" -> " in (";
            case "!=", "<>" -> " not in (";
            default ->
                throw PanelPayload.badOption("A variable with several values cannot follow '" + word
                        + "'. Use =, != or in, or choose one value.");
        };
        sql.replace(operator.start(), sql.length(), replacement + list + (opened ? "" : ")"));
    }

    private Matcher trailingOperator() {
        return OPERATOR.matcher(sql)
                .useTransparentBounds(true)
                .region(Math.max(0, sql.length() - OPERATOR_LOOKBACK), sql.length());
    }
}
