package tarn.grafana;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Recovers the values of dashboard variables from a text that the plug-in has interpolated. In a metric's name, a
 * builder's field and a variable's query, the plug-in writes them as a regular expression: {@code P\.1}, or {@code
 * (P1|P2)} for several. In a payload typed as code, it writes them unescaped.
 */
final class DashboardVariables {
    private static final int MAX_VALUES = 10_000;
    private static final String SPECIAL = "\\\\^$*+?.()|\\[\\]{}/";
    private static final Pattern TO_ESCAPE = Pattern.compile("[" + SPECIAL + "]");
    private static final Pattern ESCAPED = Pattern.compile("\\\\([" + SPECIAL + "])");
    private static final Pattern ONE_VALUE = Pattern.compile("(?:[^" + SPECIAL + "]++|\\\\[" + SPECIAL + "])++");
    private static final Pattern SEVERAL_VALUES = Pattern.compile("\\(%1$s(?:\\|%1$s)++\\)".formatted(ONE_VALUE));
    private static final Pattern NAME = Pattern.compile("\\$\\{(\\w+)}|\\$(\\w+)");

    private final JsonNode variables;
    private final boolean regexEscaped;

    /**
     * The interpolated forms of the request's variables, longest first. Matching them tells an apostrophe inside a
     * value from a closing quote.
     */
    private final List<Map.Entry<String, List<String>>> knownForms = new ArrayList<>();

    /** The values found at a position of a text, and the index after them. */
    record VariableMatch(List<String> values, int end) {}

    /** @param regexEscaped whether the plug-in wrote the values as regular expressions */
    DashboardVariables(JsonNode scopedVariables, boolean regexEscaped) {
        this.variables = scopedVariables;
        this.regexEscaped = regexEscaped;
        for (JsonNode variable : scopedVariables) {
            List<String> values = PanelPayload.texts(variable.path("value"));
            String pattern = values.stream()
                    .map(value -> TO_ESCAPE.matcher(value).replaceAll("\\\\$0"))
                    .collect(Collectors.joining("|"));
            knownForms.add(Map.entry(values.size() > 1 ? "(" + pattern + ")" : pattern, values));
            if (values.size() == 1) {
                knownForms.add(Map.entry(values.get(0), values));
            }
        }
        // Only forms with a quote, backslash or bar are kept. Others, such as a lone parenthesis, would match ordinary
        // syntax.
        knownForms.removeIf(
                form -> form.getKey().chars().noneMatch(c -> c == '\'' || c == '"' || c == '\\' || c == '|'));
        knownForms.sort(Comparator.comparingInt(form -> -form.getKey().length()));
    }

    /** Expands a text to one text for each value of its variables. */
    List<String> expand(String text) {
        return readUntilQuote(text, 0, (char) 0).values();
    }

    /** Reads past the closing quote, or to the end if {@code quote} is 0. A doubled quote stands for one. */
    VariableMatch readUntilQuote(String text, int from, char quote) {
        List<StringBuilder> expansions = new ArrayList<>(List.of(new StringBuilder()));
        int position = from;
        while (position < text.length()) {
            VariableMatch match = variableAt(text, position, quote);
            if (match != null) {
                expansions = appendEach(expansions, match.values());
                position = match.end();
                continue;
            }
            char next = text.charAt(position++);
            if (next == quote && quote != 0) {
                if (position == text.length() || text.charAt(position) != quote) {
                    return new VariableMatch(
                            expansions.stream().map(StringBuilder::toString).toList(), position);
                }
                position++;
            }
            expansions.forEach(expansion -> expansion.append(next));
        }
        if (quote != 0) {
            throw PanelPayload.badOption("A quote is never closed in: " + text
                    + ". If a variable's value holds one, write ${name:sqlstring} in place of '$name'.");
        }
        return new VariableMatch(
                expansions.stream().map(StringBuilder::toString).toList(), position);
    }

    /** The variable or escaped character that starts at a position; null if there is none. */
    @Nullable
    VariableMatch variableAt(String text, int position, char quote) {
        for (Map.Entry<String, List<String>> form : knownForms) {
            int end = position + form.getKey().length();
            if (text.startsWith(form.getKey(), position) && leavesClosingQuote(text, end, quote)) {
                return new VariableMatch(form.getValue(), end);
            }
        }
        char first = text.charAt(position);
        return first == '$'
                ? namedAt(text, position)
                : regexEscaped && (first == '\\' || first == '(') ? patternAt(text, position) : null;
    }

    /** Keeps the value {@code 5'} from matching inside the literal {@code '5'}. */
    private static boolean leavesClosingQuote(String text, int end, char quote) {
        boolean endsInQuote = quote != 0 && text.charAt(end - 1) == quote;
        return !endsInQuote || (end < text.length() && (text.charAt(end) == quote || text.charAt(end) == '%'));
    }

    /** Matches a variable that the plug-in left as {@code $name}. */
    private @Nullable VariableMatch namedAt(String text, int position) {
        Matcher name = NAME.matcher(text).region(position, text.length());
        if (!name.lookingAt()) {
            return null;
        }
        JsonNode value =
                variables.path(name.group(name.group(1) == null ? 2 : 1)).path("value");
        return value.isMissingNode() ? null : new VariableMatch(PanelPayload.texts(value), name.end());
    }

    private static @Nullable VariableMatch patternAt(String text, int position) {
        Matcher found = (text.charAt(position) == '(' ? SEVERAL_VALUES : ESCAPED)
                .matcher(text)
                .region(position, text.length());
        if (!found.lookingAt()) {
            return null;
        }
        return new VariableMatch(
                ONE_VALUE
                        .matcher(found.group())
                        .results()
                        .map(value -> ESCAPED.matcher(value.group()).replaceAll("$1"))
                        .toList(),
                found.end());
    }

    private static List<StringBuilder> appendEach(List<StringBuilder> expansions, List<String> values) {
        if (values.size() == 1) {
            expansions.forEach(expansion -> expansion.append(values.get(0)));
            return expansions;
        }
        long count = (long) expansions.size() * values.size();
        if (count == 0 || count > MAX_VALUES) {
            throw PanelPayload.badOption("A field's variables must give from 1 to " + MAX_VALUES + " values.");
        }
        return expansions.stream()
                .flatMap(expansion -> values.stream().map(value -> new StringBuilder(expansion).append(value)))
                .toList();
    }
}
