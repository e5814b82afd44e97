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
 * Reads back the values of dashboard variables, which the plug-in writes into a text. In a metric's name, a builder's
 * field and a variable's query it writes them as a regular expression: {@code P\.1}, or {@code (P1|P2)} for several. In
 * a payload typed as code it writes them as they are.
 */
final class Interpolation {
    private static final int MOST_VALUES = 10_000;
    private static final String SPECIAL = "\\\\^$*+?.()|\\[\\]{}/";
    private static final Pattern TO_ESCAPE = Pattern.compile("[" + SPECIAL + "]");
    private static final Pattern ESCAPED = Pattern.compile("\\\\([" + SPECIAL + "])");
    private static final Pattern ONE_VALUE = Pattern.compile("(?:[^" + SPECIAL + "]++|\\\\[" + SPECIAL + "])++");
    private static final Pattern SEVERAL = Pattern.compile("\\(%1$s(?:\\|%1$s)++\\)".formatted(ONE_VALUE));
    private static final Pattern NAME = Pattern.compile("\\$\\{(\\w+)}|\\$(\\w+)");

    private final JsonNode variables;
    private final boolean escaped;

    /** How the request's own variables look in a text, longest first. They show where an apostrophe is a value's. */
    private final List<Map.Entry<String, List<String>>> known = new ArrayList<>();

    /** The values that stand at some place, and where they end. */
    record Found(List<String> values, int end) {}

    /** @param escaped whether the texts are of the kind that holds regular expressions */
    Interpolation(JsonNode scopedVariables, boolean escaped) {
        this.variables = scopedVariables;
        this.escaped = escaped;
        for (JsonNode variable : scopedVariables) {
            List<String> values = Payload.texts(variable.path("value"));
            String pattern = values.stream()
                    .map(value -> TO_ESCAPE.matcher(value).replaceAll("\\\\$0"))
                    .collect(Collectors.joining("|"));
            known.add(Map.entry(values.size() > 1 ? "(" + pattern + ")" : pattern, values));
            if (values.size() == 1) {
                known.add(Map.entry(values.get(0), values));
            }
        }
        // A short value made of syntax, such as a lone parenthesis, would be found where it is not.
        known.removeIf(form -> form.getKey().chars().noneMatch(c -> c == '\'' || c == '"' || c == '\\' || c == '|'));
        known.sort(Comparator.comparingInt(form -> -form.getKey().length()));
    }

    /** The texts that a text stands for: one, unless it holds a variable with several values. */
    List<String> values(String text) {
        return read(text, 0, (char) 0).values();
    }

    /** Reads up to a closing quote, which is passed, or to the end. A doubled quote stands for itself. */
    Found read(String text, int from, char quote) {
        List<StringBuilder> readings = new ArrayList<>(List.of(new StringBuilder()));
        int at = from;
        while (at < text.length()) {
            Found found = variableAt(text, at, quote);
            if (found != null) {
                readings = append(readings, found.values());
                at = found.end();
                continue;
            }
            char next = text.charAt(at++);
            if (next == quote && quote != 0) {
                if (at == text.length() || text.charAt(at) != quote) {
                    return new Found(
                            readings.stream().map(StringBuilder::toString).toList(), at);
                }
                at++;
            }
            readings.forEach(reading -> reading.append(next));
        }
        if (quote != 0) {
            throw Payload.refused("A quote is never closed in: " + text + ". If a variable's value holds one, write"
                    + " ${name:sqlstring} in place of '$name'.");
        }
        return new Found(readings.stream().map(StringBuilder::toString).toList(), at);
    }

    /** A variable, or an escaped character of one, that begins at a place; null if there is none. */
    @Nullable
    Found variableAt(String text, int at, char quote) {
        for (Map.Entry<String, List<String>> form : known) {
            int end = at + form.getKey().length();
            if (text.startsWith(form.getKey(), at) && leavesTheClosingQuote(text, end, quote)) {
                return new Found(form.getValue(), end);
            }
        }
        char first = text.charAt(at);
        return first == '$'
                ? namedAt(text, at)
                : escaped && (first == '\\' || first == '(') ? patternAt(text, at) : null;
    }

    /** The value {@code 5'} must not be found in the literal {@code '5'}. */
    private static boolean leavesTheClosingQuote(String text, int end, char quote) {
        boolean endsInQuote = quote != 0 && text.charAt(end - 1) == quote;
        return !endsInQuote || (end < text.length() && (text.charAt(end) == quote || text.charAt(end) == '%'));
    }

    /** A variable that is still written by its name. */
    private @Nullable Found namedAt(String text, int at) {
        Matcher name = NAME.matcher(text).region(at, text.length());
        if (!name.lookingAt()) {
            return null;
        }
        JsonNode value =
                variables.path(name.group(name.group(1) == null ? 2 : 1)).path("value");
        return value.isMissingNode() ? null : new Found(Payload.texts(value), name.end());
    }

    private static @Nullable Found patternAt(String text, int at) {
        Matcher found =
                (text.charAt(at) == '(' ? SEVERAL : ESCAPED).matcher(text).region(at, text.length());
        if (!found.lookingAt()) {
            return null;
        }
        return new Found(
                ONE_VALUE
                        .matcher(found.group())
                        .results()
                        .map(value -> ESCAPED.matcher(value.group()).replaceAll("$1"))
                        .toList(),
                found.end());
    }

    private static List<StringBuilder> append(List<StringBuilder> readings, List<String> values) {
        if (values.size() == 1) {
            readings.forEach(reading -> reading.append(values.get(0)));
            return readings;
        }
        long count = (long) readings.size() * values.size();
        if (count == 0 || count > MOST_VALUES) {
            throw Payload.refused("A field's variables must give from 1 to " + MOST_VALUES + " values.");
        }
        return readings.stream()
                .flatMap(reading -> values.stream().map(value -> new StringBuilder(reading).append(value)))
                .toList();
    }
}
