package tarn.grafana;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/**
 * A panel's own SELECT, split where the dashboard's conditions are inserted. The planner validates it later.
 *
 * @param head the text up to and including FROM
 * @param table as written, with or without its database
 * @param alias the text between the table and the first clause
 * @param tail the clauses after WHERE
 */
record PanelStatement(String head, String table, String alias, String where, String tail) {
    private static final Pattern QUOTED_OR_COMMENT =
            Pattern.compile("'[^']*+'|\"[^\"]*+\"|`[^`]*+`|(--[^\n]*+|/\\*(?s:.*?)(?:\\*/|\\z))");
    private static final Pattern FROM = Pattern.compile("(?iU)\\bfrom\\s++(?!from\\b|as\\b)([\\w.]++)");
    private static final Pattern WHERE = Pattern.compile("(?iU)\\bwhere\\b");
    private static final Pattern TAIL =
            Pattern.compile("(?iU)\\b(?:(?:group|order)\\s++by\\b|having\\b|(?:limit|offset)\\s++\\d)|;");
    private static final Pattern EMPTY_INCREMENTS = Pattern.compile("(?i)\\bincrements\\s*\\(\\s*\\)");

    static PanelStatement parse(String text) {
        String sql = QUOTED_OR_COMMENT
                .matcher(text)
                .replaceAll(found -> found.group(1) == null ? Matcher.quoteReplacement(found.group()) : " ");
        String masked = maskNested(sql);
        Matcher from = FROM.matcher(masked);
        if (!from.find()) {
            throw new TarnException(
                    ErrorCode.SQL_NOT_PARSED, "The payload's sql names no table. Write: select … from <table>");
        }
        Matcher tail = TAIL.matcher(masked);
        int end = tail.find(from.end()) ? tail.start() : sql.length();
        Matcher where = WHERE.matcher(masked).region(from.end(), end);
        boolean filtered = where.find();
        return new PanelStatement(
                sql.substring(0, from.start(1)),
                sql.substring(from.start(1), from.end(1)).replaceAll("[\"`]", ""),
                sql.substring(from.end(), filtered ? where.start() : end),
                filtered ? sql.substring(where.end(), end) : "",
                sql.substring(end));
    }

    /** A WHERE clause of all the conditions that are not blank; empty if there is none. */
    static String whereClause(List<String> conditions) {
        String all = conjunction(conditions);
        return all.isEmpty() ? "" : " where " + all;
    }

    static String conjunction(List<String> conditions) {
        return conditions.stream()
                .filter(condition -> !condition.isBlank())
                .map(condition -> "(" + condition.strip() + ")")
                .collect(Collectors.joining(" and "));
    }

    /** Whether it holds {@code increments()} without arguments, which asks for the panel's buckets. */
    boolean hasEmptyIncrements() {
        return EMPTY_INCREMENTS.matcher(head).find();
    }

    String toSql(String tableName, String increments, List<String> conditions) {
        return EMPTY_INCREMENTS.matcher(head).replaceFirst(Matcher.quoteReplacement(increments))
                + GrafanaSqlQuoting.identifier(tableName)
                + alias.stripTrailing()
                + whereClause(List.of(where, conjunction(conditions)))
                + (" " + tail).stripTrailing();
    }

    /** Masks everything in quotes or parentheses. The length stays the same, so indexes apply to the original. */
    private static String maskNested(String sql) {
        char[] masked = QUOTED_OR_COMMENT
                .matcher(sql)
                .replaceAll(found -> "_".repeat(found.group().length()))
                .toCharArray();
        int depth = 0;
        for (int index = 0; index < masked.length; index++) {
            depth += masked[index] == '(' ? 1 : masked[index] == ')' ? -1 : 0;
            masked[index] = depth > 0 ? '(' : masked[index];
        }
        return new String(masked);
    }
}
