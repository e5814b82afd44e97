package tarn.ledger;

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
import tarn.kit.Bring;
import tarn.kit.Json;
import tarn.kit.Suggestions;
import tarn.kit.Words;

/** The {@code bring[.suffix…] parts [separator=…]} that ends a {@code blockchain get}. */
final class Bringing {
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
    private static final Bring.Part TYPE = new Bring.Keys(List.of("*"));

    private final Set<String> suffixes = new HashSet<>();
    private final List<Integer> sortColumns = new ArrayList<>();
    private final List<Bring.Part> parts;
    private final String separator;

    /** Takes the word {@code bring} with its suffixes, and the text after it. */
    Bringing(String word, String rest) {
        Arrays.stream(word.toLowerCase(Locale.ROOT).split("\\.", -1)).skip(1).forEach(this::addSuffix);
        Matcher separated = SEPARATOR.matcher(rest.strip());
        String expression = separated.matches() ? separated.group(1) : rest;
        String usual = has("ip_port") || has("list") ? "," : "";
        separator = separated.matches() ? Words.unquote(separated.group(2)).replace("\\n", "\n") : usual;
        if (has("ip_port")) {
            expression = expression.isBlank() ? "[*][ip] : [*][port]" : expression;
        }
        parts = expression.isBlank() && !suffixes.isEmpty() && !has("table")
                ? List.of()
                : Bring.parse(expression.replaceAll("(?<!\\S)\\[](?!\\S)", "[*]"))
                        .parts();
    }

    private void addSuffix(String text) {
        Matcher suffix = SUFFIX.matcher(text);
        if (!suffix.matches()
                || !SUFFIXES.contains(suffix.group(1))
                || (suffix.group(2) != null && !text.startsWith("sort"))) {
            throw new TarnException(
                    ErrorCode.BAD_SYNTAX,
                    "bring has no suffix '" + text + "'." + Suggestions.hint(text, SUFFIXES) + " It has: "
                            + String.join(", ", SUFFIXES) + ".");
        }
        suffixes.add(suffix.group(1));
        if (suffix.group(2) != null) {
            Arrays.stream(suffix.group(2).split(",", -1)).map(Integer::valueOf).forEach(sortColumns::add);
        }
    }

    private boolean has(String suffix) {
        return suffixes.contains(suffix);
    }

    /** No match is {@code []} whatever the suffixes, as AnyLog's clients expect. */
    Reply from(List<Policy> matched, List<Policy> all) {
        List<Policy> policies = chosen(related(matched, all));
        if (policies.isEmpty()) {
            return new Reply.Json(List.of());
        }
        Stream<List<JsonNode>> found = policies.stream().map(this::row).filter(row -> !row.isEmpty());
        List<List<JsonNode>> rows = ordered((has("unique") ? found.distinct() : found).toList());
        if (has("count")) {
            return new Reply.Text(Integer.toString(rows.size()));
        }
        if (parts.isEmpty()) {
            return new Reply.Json(rows.stream().map(row -> row.get(0)).toList());
        }
        if (has("table") || has("json")) {
            return has("json") ? new Reply.Json(rows.stream().map(this::object).toList()) : table(rows);
        }
        String joined = rows.stream().map(Bringing::text).collect(Collectors.joining(separator));
        return new Reply.Text(has("list") ? "[" + joined + "]" : joined);
    }

    private List<Policy> related(List<Policy> matched, List<Policy> all) {
        if (!has("children") && !has("parents")) {
            return matched;
        }
        Function<Policy, String> theirs = policy -> policy.text(has("children") ? Policies.ID : "parent");
        Set<String> links = matched.stream().map(theirs).collect(Collectors.toSet());
        return all.stream()
                .filter(policy -> links.contains(policy.text(has("children") ? "parent" : Policies.ID)))
                .toList();
    }

    private List<Policy> chosen(List<Policy> policies) {
        Comparator<Policy> byDate = Comparator.comparing(policy -> policy.text(Policies.DATE));
        if (has("first") || has("recent")) {
            return policies.stream().min(has("first") ? byDate : byDate.reversed()).stream()
                    .toList();
        }
        return has("last") ? policies.subList(Math.max(0, policies.size() - 1), policies.size()) : policies;
    }

    /** A value per part; empty if the policy has nothing at any of the paths. */
    private List<JsonNode> row(Policy policy) {
        JsonNode root = Json.tree(Policies.plain(policy));
        if (parts.isEmpty()) {
            return List.of(root);
        }
        List<JsonNode> row = new ArrayList<>();
        boolean found = has("null") || paths().isEmpty();
        for (Bring.Part part : parts) {
            JsonNode value = part.equals(TYPE) ? TextNode.valueOf(policy.type()) : part.from(root);
            value = value.isMissingNode() ? part.from(root.path(policy.type())) : value;
            found |= part instanceof Bring.Keys && !value.isMissingNode();
            row.add(value);
        }
        return found ? row : List.of();
    }

    private List<List<JsonNode>> ordered(List<List<JsonNode>> rows) {
        Comparator<List<JsonNode>> order = sortColumns.stream()
                .map(this::byColumn)
                .reduce(Comparator::thenComparing)
                .orElse(Comparator.comparing(Bringing::text, PolicyFilter::compare));
        if (has("min") || has("max")) {
            return rows.stream().min(has("min") ? order : order.reversed()).stream()
                    .toList();
        }
        return has("sort") ? rows.stream().sorted(order).toList() : rows;
    }

    private Comparator<List<JsonNode>> byColumn(int column) {
        List<Integer> paths = paths();
        if (column >= paths.size()) {
            throw new TarnException(
                    ErrorCode.BAD_SYNTAX, "sort(" + column + ") is past the last column. They count from 0.");
        }
        return Comparator.comparing(row -> Bring.text(row.get(paths.get(column))), PolicyFilter::compare);
    }

    /** The positions of the parts that are paths. */
    private List<Integer> paths() {
        return IntStream.range(0, parts.size())
                .filter(i -> parts.get(i) instanceof Bring.Keys)
                .boxed()
                .toList();
    }

    private String title(int part) {
        return parts.get(part).equals(TYPE) ? "policy" : ((Bring.Keys) parts.get(part)).last();
    }

    private Map<String, Object> object(List<JsonNode> row) {
        Map<String, Object> object = new LinkedHashMap<>();
        for (int part : paths()) {
            if (!row.get(part).isMissingNode() || has("null")) {
                object.put(title(part), row.get(part).isMissingNode() ? "" : row.get(part));
            }
        }
        return object;
    }

    private Reply table(List<List<JsonNode>> rows) {
        return new Reply.Table(
                paths().stream().map(this::title).toList(),
                rows.stream()
                        .map(row -> paths().stream()
                                .map(part -> Bring.text(row.get(part)))
                                .toList())
                        .toList());
    }

    private static String text(List<JsonNode> row) {
        return row.stream().map(Bring::text).collect(Collectors.joining());
    }
}
