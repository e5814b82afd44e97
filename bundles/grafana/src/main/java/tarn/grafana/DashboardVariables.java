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
import tarn.api.sql.TemplateVariables;

/**
 * Recovers the values of dashboard variables from a text that the plug-in has interpolated. In a metric's name, a
 * builder's field and a variable's query, the plug-in writes them as a regular expression: {@code P\.1}, or {@code
 * (P1|P2)} for several. In a payload typed as code, it writes them unescaped.
 */
final class DashboardVariables implements TemplateVariables {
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
        List<StringBuilder> expansions = List.of(new StringBuilder());
        for (int position = 0; position < text.length(); ) {
            VariableMatch match = matchAt(text, position, (char) 0);
            if (match == null) {
                match = new VariableMatch(List.of(text.substring(position, position + 1)), position + 1);
            }
            expansions = match.appendTo(expansions);
            position = match.end();
        }
        return expansions.stream().map(StringBuilder::toString).toList();
    }

    @Override
    public @Nullable VariableMatch variableAt(String text, int position, char quote) {
        VariableMatch match = matchAt(text, position, quote);
        // In "(tag = 'a|b')" the bar is inside a literal, and does not separate values.
        boolean spansLiteral = match != null
                && quote == 0
                && text.charAt(position) == '('
                && match.values().stream().anyMatch(value -> value.contains("'"));
        return spansLiteral ? null : match;
    }

    /** The variable or escaped character that starts at a position; null if there is none. */
    private @Nullable VariableMatch matchAt(String text, int position, char quote) {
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
}
