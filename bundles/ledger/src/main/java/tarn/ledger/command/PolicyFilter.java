package tarn.ledger.command;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Policy;
import tarn.api.node.Variables;
import tarn.kit.command.CommandTokenizer;
import tarn.kit.command.CommandTokenizer.CommandWord;

/** The conditions after {@code blockchain get … where}. Text is compared without regard to case. */
final class PolicyFilter {
    private static final int MAX_NESTING = 64;
    private static final Pattern TERM = Pattern.compile(
            "([^\\s\\[=!<>]*+)((?:\\[[^]]++])*+)\\s*(==|!=|<>|>=|<=|=|>|<|contains\\s|startswith\\s)\\s*(.+)",
            Pattern.DOTALL | Pattern.CASE_INSENSITIVE);
    private static final Pattern KEY = Pattern.compile("\\[([^]]+)]");
    private static final Pattern NUMBER = Pattern.compile("-?\\d{1,30}(\\.\\d{1,30})?");

    private PolicyFilter() {}

    static Predicate<Policy> parse(String conditions, Variables variables) {
        return parseDisjunction(conditions, variables, 0);
    }

    private static Predicate<Policy> parseDisjunction(String text, Variables variables, int depth) {
        if (depth > MAX_NESTING) {
            throw new TarnException(
                    ErrorCode.BAD_SYNTAX, "The conditions are nested more than " + MAX_NESTING + " deep.");
        }
        List<List<Predicate<Policy>>> alternatives = splitOn("or", text).stream()
                .map(alternative -> splitOn("and", alternative).stream()
                        .map(term -> parseTerm(term, variables, depth))
                        .toList())
                .toList();
        return policy -> alternatives.stream().anyMatch(terms -> terms.stream().allMatch(term -> term.test(policy)));
    }

    private static List<String> splitOn(String keyword, String text) {
        List<String> parts = new ArrayList<>();
        int start = 0;
        for (CommandWord word : CommandTokenizer.split(text)) {
            if (word.is(keyword)) {
                parts.add(text.substring(start, word.start()).strip());
                start = word.end();
            }
        }
        parts.add(text.substring(start).strip());
        return parts;
    }

    private static Predicate<Policy> parseTerm(String text, Variables variables, int depth) {
        if (text.startsWith("(") && text.endsWith(")")) {
            return parseDisjunction(text.substring(1, text.length() - 1), variables, depth + 1);
        }
        Matcher term = TERM.matcher(text);
        if (!term.matches() || (term.group(1) + term.group(2)).isEmpty()) {
            throw new TarnException(
                    ErrorCode.BAD_SYNTAX,
                    "'" + text + "' is not a condition. Write name = x, [port] > 32200 or [name] contains x.");
        }
        List<String> path = Stream.concat(
                        Stream.of(term.group(1)),
                        KEY.matcher(term.group(2)).results().map(key -> key.group(1)))
                .filter(key -> !key.isEmpty())
                .map(CommandTokenizer::unquote)
                .toList();
        String operator = term.group(3).strip().toLowerCase(Locale.ROOT);
        String wanted = CommandTokenizer.value(term.group(4).strip(), variables).toLowerCase(Locale.ROOT);
        return policy -> {
            String first = path.get(0);
            boolean fromRoot = path.size() > 1
                    && !policy.fields().containsKey(first)
                    && (first.equals("*") || first.equals(policy.type()));
            return valuesAt(policy.fields(), path.subList(fromRoot ? 1 : 0, path.size()))
                    .anyMatch(value -> satisfies(value.toString().toLowerCase(Locale.ROOT), operator, wanted));
        };
    }

    /** A path goes through each item of a list, so {@code table[name] = m} finds a cluster that lists that table. */
    private static Stream<Object> valuesAt(@Nullable Object value, List<String> path) {
        if (value instanceof List<?> list) {
            return list.stream().flatMap(item -> valuesAt(item, path));
        }
        if (path.isEmpty()) {
            return Stream.ofNullable(value);
        }
        return value instanceof Map<?, ?> object
                ? valuesAt(object.get(path.get(0)), path.subList(1, path.size()))
                : Stream.of();
    }

    private static boolean satisfies(String value, String operator, String wanted) {
        return switch (operator) {
            case "contains" -> value.contains(wanted);
            case "startswith" -> value.startsWith(wanted);
            case "!=", "<>" -> compare(value, wanted) != 0;
            case "<" -> compare(value, wanted) < 0;
            case "<=" -> compare(value, wanted) <= 0;
            case ">" -> compare(value, wanted) > 0;
            case ">=" -> compare(value, wanted) >= 0;
            default -> compare(value, wanted) == 0;
        };
    }

    /** Compares numbers by value, and sorts them before other text. */
    static int compare(String a, String b) {
        boolean firstIsNumber = NUMBER.matcher(a).matches();
        boolean secondIsNumber = NUMBER.matcher(b).matches();
        if (firstIsNumber != secondIsNumber) {
            return firstIsNumber ? -1 : 1;
        }
        return firstIsNumber ? new BigDecimal(a).compareTo(new BigDecimal(b)) : a.compareTo(b);
    }
}
