package tarn.grafana;

import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tarn.grafana.Interpolation.Found;

/** Rewrites SQL that holds dashboard variables, so that each value is a literal and several values are a list. */
final class SqlVariables {
    private static final Pattern COMMENT = Pattern.compile("--[^\n]*+|/\\*(?s:.*?)(?:\\*/|\\z)");
    private static final Pattern OPERATOR =
            Pattern.compile("(?i)(!=|<>|[<>=]?=|[<>]|\\b(?:in|like)\\b)\\s*(\\(\\s*)?$");
    private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?([eE][+-]?\\d+)?");

    /** More than an operator and the spaces after it take. */
    private static final int OPERATOR_REACH = 64;

    private final StringBuilder sql = new StringBuilder();

    private SqlVariables() {}

    static String rewrite(String text, Interpolation variables) {
        SqlVariables rewriter = new SqlVariables();
        int at = 0;
        while (at < text.length()) {
            at = rewriter.step(text, at, variables);
        }
        return rewriter.sql.toString();
    }

    private int step(String text, int at, Interpolation variables) {
        char first = text.charAt(at);
        if (first == '\'' || first == '"' || first == '`') {
            Found literal = variables.read(text, at + 1, first);
            add(literal.values().stream().map(value -> quoted(value, first)).toList());
            return literal.end();
        }
        if (first == '-' || first == '/') {
            Matcher comment = COMMENT.matcher(text).region(at, text.length());
            if (comment.lookingAt()) {
                sql.append(' ');
                return comment.end();
            }
        }
        Found bare = variables.variableAt(text, at, (char) 0);
        // In "(tag = 'a|b')" the bar is inside a literal, and parts no values.
        if (bare == null || (first == '(' && bare.values().stream().anyMatch(value -> value.contains("'")))) {
            sql.append(first);
            return at + 1;
        }
        boolean compared = bare.values().size() > 1 && operator().find();
        add(bare.values().stream()
                .map(value -> compared && !NUMBER.matcher(value).matches() ? quoted(value, '\'') : value)
                .toList());
        return bare.end();
    }

    private void add(List<String> values) {
        String list = String.join(", ", values);
        Matcher operator = operator();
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
                throw Payload.refused("A variable with several values cannot follow '" + word
                        + "'. Use =, != or in, or choose one value.");
        };
        sql.replace(operator.start(), sql.length(), replacement + list + (opened ? "" : ")"));
    }

    private Matcher operator() {
        return OPERATOR.matcher(sql)
                .useTransparentBounds(true)
                .region(Math.max(0, sql.length() - OPERATOR_REACH), sql.length());
    }

    private static String quoted(String value, char quote) {
        String mark = String.valueOf(quote);
        return mark + value.replace(mark, mark + mark) + mark;
    }
}
