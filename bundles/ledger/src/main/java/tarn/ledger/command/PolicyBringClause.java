package tarn.ledger.command;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tarn.api.command.Reply;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Policy;
import tarn.kit.command.CommandTokenizer;
import tarn.kit.command.SpellingSuggester;
import tarn.kit.json.BringExpression;
import tarn.kit.json.Json;
import tarn.ledger.policy.PolicyFields;

/** The {@code bring[.suffix…] terms [separator=…]} that ends a {@code blockchain get}. */
final class PolicyBringClause {
    private static final List<String> SUFFIXES = List.of(
            "ip_port",
            "json",
            "null",
            "table",
            "sort",
            "count",
            "unique",
            "first",
            "last",
            "recent",
            "min",
            "max",
            "list",
            "children",
            "parents");
    private static final Pattern SUFFIX = Pattern.compile("(\\w+)(?:\\((\\d{1,4}(?:,\\d{1,4}){0,9})\\))?");
    private static final Pattern SEPARATOR = Pattern.compile("(?is)(.*?)(?:^|\\s)separator\\s*=\\s*(\\S.*)");

    /** Alone, {@code [*]} or {@code []} brings the policy's type. */
    private static final BringExpression.BringTerm TYPE = new BringExpression.KeyPath(List.of("*"));

    private final Set<String> suffixes = new HashSet<>();
    private final List<Integer> sortColumns = new ArrayList<>();
    private final List<BringExpression.BringTerm> terms;
    private final String separator;

    /**
     * @param word the word {@code bring} with its suffixes
     * @param rest the text after it
     */
    PolicyBringClause(String word, String rest) {
        Arrays.stream(word.toLowerCase(Locale.ROOT).split("\\.", -1)).skip(1).forEach(this::addSuffix);
        Matcher separated = SEPARATOR.matcher(rest.strip());
        String expression = separated.matches() ? separated.group(1) : rest;
        String defaultSeparator = hasSuffix("ip_port") || hasSuffix("list") ? "," : "";
        separator = separated.matches()
                ? CommandTokenizer.unquote(separated.group(2)).replace("\\n", "\n")
                : defaultSeparator;
        if (hasSuffix("ip_port")) {
            expression = expression.isBlank() ? "[*][ip] : [*][port]" : expression;
        }
        terms = expression.isBlank() && !suffixes.isEmpty() && !hasSuffix("table")
                ? List.of()
                : BringExpression.parse(expression.replaceAll("(?<!\\S)\\[](?!\\S)", "[*]"))
                        .terms();
    }

    private void addSuffix(String text) {
        Matcher suffix = SUFFIX.matcher(text);
        if (!suffix.matches()
                || !SUFFIXES.contains(suffix.group(1))
                || (suffix.group(2) != null && !text.startsWith("sort"))) {
            throw new TarnException(
                    ErrorCode.BAD_SYNTAX,
                    "bring has no suffix '" + text + "'." + SpellingSuggester.hint(text, SUFFIXES) + " It has: "
                            + String.join(", ", SUFFIXES) + ".");
        }
        suffixes.add(suffix.group(1));
        if (suffix.group(2) != null) {
            Arrays.stream(suffix.group(2).split(",", -1)).map(Integer::valueOf).forEach(sortColumns::add);
        }
    }

    private boolean hasSuffix(String suffix) {
        return suffixes.contains(suffix);
    }

    /** Builds the reply. Without a match it is {@code []} whatever the suffixes, as AnyLog's clients expect. */
    Reply apply(List<Policy> matched, List<Policy> all) {
        List<Policy> policies = selectPolicies(followRelations(matched, all));
        if (policies.isEmpty()) {
            return new Reply.Json(List.of());
        }
        Stream<List<JsonNode>> found = policies.stream().map(this::extractRow).filter(row -> !row.isEmpty());
        List<List<JsonNode>> rows = sortRows((hasSuffix("unique") ? found.distinct() : found).toList());
        if (hasSuffix("count")) {
            return new Reply.Text(Integer.toString(rows.size()));
        }
        if (terms.isEmpty()) {
            return new Reply.Json(rows.stream().map(row -> row.get(0)).toList());
        }
        if (hasSuffix("table") || hasSuffix("json")) {
            return hasSuffix("json")
                    ? new Reply.Json(rows.stream().map(this::toJsonObject).toList())
                    : toTable(rows);
        }
        String joined = rows.stream().map(PolicyBringClause::joinText).collect(Collectors.joining(separator));
        return new Reply.Text(hasSuffix("list") ? "[" + joined + "]" : joined);
    }

    private List<Policy> followRelations(List<Policy> matched, List<Policy> all) {
        if (!hasSuffix("children") && !hasSuffix("parents")) {
            return matched;
        }
        Function<Policy, String> linkOf = policy -> policy.text(hasSuffix("children") ? PolicyFields.ID : "parent");
        Set<String> links = matched.stream().map(linkOf).collect(Collectors.toSet());
        return all.stream()
                .filter(policy -> links.contains(policy.text(hasSuffix("children") ? "parent" : PolicyFields.ID)))
                .toList();
    }

    private List<Policy> selectPolicies(List<Policy> policies) {
        Comparator<Policy> byDate = Comparator.comparing(policy -> policy.text(PolicyFields.DATE));
        if (hasSuffix("first") || hasSuffix("recent")) {
            return policies.stream().min(hasSuffix("first") ? byDate : byDate.reversed()).stream()
                    .toList();
        }
        return hasSuffix("last") ? policies.subList(Math.max(0, policies.size() - 1), policies.size()) : policies;
    }

    /** Returns one value per term, or an empty list if the policy has none of the paths. */
    private List<JsonNode> extractRow(Policy policy) {
        JsonNode root = Json.tree(PolicyFields.toMap(policy));
        if (terms.isEmpty()) {
            return List.of(root);
        }
        List<JsonNode> row = new ArrayList<>();
        boolean found = hasSuffix("null") || pathPositions().isEmpty();
        for (BringExpression.BringTerm term : terms) {
            JsonNode value = term.equals(TYPE) ? TextNode.valueOf(policy.type()) : term.evaluate(root);
            value = value.isMissingNode() ? term.evaluate(root.path(policy.type())) : value;
            found |= term instanceof BringExpression.KeyPath && !value.isMissingNode();
            row.add(value);
        }
        return found ? row : List.of();
    }

    private List<List<JsonNode>> sortRows(List<List<JsonNode>> rows) {
        Comparator<List<JsonNode>> order = sortColumns.stream()
                .map(this::byColumn)
                .reduce(Comparator::thenComparing)
                .orElse(Comparator.comparing(PolicyBringClause::joinText, PolicyFilter::compare));
        if (hasSuffix("min") || hasSuffix("max")) {
            return rows.stream().min(hasSuffix("min") ? order : order.reversed()).stream()
                    .toList();
        }
        return hasSuffix("sort") ? rows.stream().sorted(order).toList() : rows;
    }

    private Comparator<List<JsonNode>> byColumn(int column) {
        List<Integer> paths = pathPositions();
        if (column >= paths.size()) {
            throw new TarnException(
                    ErrorCode.BAD_SYNTAX, "sort(" + column + ") is past the last column. They count from 0.");
        }
        return Comparator.comparing(row -> BringExpression.asText(row.get(paths.get(column))), PolicyFilter::compare);
    }

    private List<Integer> pathPositions() {
        return IntStream.range(0, terms.size())
                .filter(i -> terms.get(i) instanceof BringExpression.KeyPath)
                .boxed()
                .toList();
    }

    private String title(int position) {
        return terms.get(position).equals(TYPE) ? "policy" : ((BringExpression.KeyPath) terms.get(position)).lastKey();
    }

    private Map<String, Object> toJsonObject(List<JsonNode> row) {
        Map<String, Object> object = new LinkedHashMap<>();
        for (int position : pathPositions()) {
            if (!row.get(position).isMissingNode() || hasSuffix("null")) {
                object.put(title(position), row.get(position).isMissingNode() ? "" : row.get(position));
            }
        }
        return object;
    }

    private Reply toTable(List<List<JsonNode>> rows) {
        return new Reply.Table(
                pathPositions().stream().map(this::title).toList(),
                rows.stream()
                        .map(row -> pathPositions().stream()
                                .map(position -> BringExpression.asText(row.get(position)))
                                .toList())
                        .toList());
    }

    private static String joinText(List<JsonNode> row) {
        return row.stream().map(BringExpression::asText).collect(Collectors.joining());
    }
}
