package tarn.msgclient;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tarn.api.error.TarnException;
import tarn.api.load.RowMapping;
import tarn.api.load.RowMapping.ColumnRule;
import tarn.kit.command.CommandTokenizer;
import tarn.kit.command.CommandTokenizer.CommandWord;
import tarn.kit.json.BringExpression;
import tarn.kit.json.BringExpression.BringTerm;
import tarn.kit.json.BringExpression.KeyPath;

/**
 * Refuses what parses but would bring nothing. It runs only when a policy is inserted or a topic is declared, so those
 * that an earlier release accepted keep running.
 */
final class MappingValidator {
    private static final Pattern CALL = Pattern.compile("(?<![\\p{L}\\p{N}])\\p{L}++\\([^()]*+\\)");
    private static final Pattern BRACKETED = Pattern.compile("\\[[^\\]]*+]");
    private static final Pattern PARAMETER = Pattern.compile("(?<![\\p{L}\\p{N}])params\\.\\d");
    private static final Pattern JSON_PATH = Pattern.compile("\\$[.\\[].*|[\\p{L}\\p{N}_.]*[\\p{L}\\p{N}]\\[\\S*");
    private static final String PATH_ADVICE = " Write each key in brackets: [a][0][b]";
    private static final List<String> FIELDS = Stream.concat(
                    Stream.of("dbms", "table", "source", "readings", "params"), MappingSyntax.INPUT_OPTIONS.stream())
            .toList();

    private MappingValidator() {}

    static void checkPolicy(JsonNode policy, RowMapping mapping) {
        policy.fieldNames().forEachRemaining(MappingValidator::checkFieldName);
        JsonNode readings = policy.path("readings");
        if (readings.isObject() && mapping.readings().isEmpty()) {
            throw refuse("Its 'readings' names no list. Write \"readings\": \"[key]\".");
        }
        checkPathSyntax("Its 'readings'", readings.isObject() ? readings.path("bring") : readings);
        for (String field : List.of("dbms", "table", "source")) {
            checkPathSyntax("Its '" + field + "'", policy.path(field).path("bring"));
            if (PARAMETER.matcher(policy.path(field).toString()).find()) {
                throw refuse("Its '" + field + "' cannot use params. Only a column's bring, value and default can.");
            }
        }
        for (Map.Entry<String, JsonNode> entry : policy.path("schema").properties()) {
            checkEntry(entry.getKey(), entry.getValue());
        }
        check(mapping);
    }

    static void check(RowMapping mapping) {
        for (String name : List.of(mapping.dbms(), mapping.table(), mapping.source())) {
            checkCalls("'" + name + "'", name);
        }
        if (terms(mapping.readings()).stream()
                .anyMatch(term -> ((KeyPath) term).keys().lastIndexOf("*") > 0)) {
            throw refuse("Its 'readings' has a *, which would take only a first element. Give the path of the list.");
        }
        for (String copied : mapping.copied()) {
            boolean expression = copied.contains("[") || BringExpression.callsFunction(copied);
            if (expression && !(terms(copied).size() == 1 && terms(copied).get(0) instanceof KeyPath)) {
                throw refuse("Its \"*\" entry cannot bring '" + copied + "'. It takes keys, and paths such as [a][b].");
            }
        }
        mapping.rules().forEach(MappingValidator::checkRule);
    }

    /** Rows of other formats than JSON are flat. */
    static void checkFlat(RowMapping mapping, String format) {
        List<String> expressions = new ArrayList<>(List.of(mapping.dbms(), mapping.table(), mapping.source()));
        mapping.rules().forEach(rule -> expressions.add(rule.bring()));
        mapping.copied().stream().filter(copied -> copied.startsWith("[")).forEach(expressions::add);
        for (String expression : expressions) {
            if (terms(expression).stream()
                    .anyMatch(term -> term instanceof BringExpression.BarePayload
                            || (term instanceof KeyPath path && path.keys().size() > 1))) {
                throw refuse("Rows of the format " + format + " have only plain keys, so '" + expression
                        + "' would bring nothing. Name one key: [key]");
            }
        }
    }

    private static List<BringTerm> terms(String expression) {
        return expression.isEmpty()
                ? List.of()
                : BringExpression.parseWithFunctions(expression).terms();
    }

    /** A policy may hold fields of its author's own, so only another spelling of a known one is refused. */
    private static void checkFieldName(String field) {
        for (String known : FIELDS) {
            if (!field.equals(known) && stem(field).equals(stem(known))) {
                throw refuse("Its field '" + field + "' would have no effect. Did you mean '" + known + "'?");
            }
        }
    }

    private static String stem(String field) {
        return field.toLowerCase(Locale.ROOT).replaceAll("[-_ ]|s$", "");
    }

    private static void checkEntry(String key, JsonNode variants) {
        String subject = "Column '" + key + "'";
        if (variants.isArray() && variants.isEmpty()) {
            throw refuse(subject + " has no variant. Give it one, or take it out.");
        }
        boolean coversAllTables = false;
        for (JsonNode variant : MappingPolicyParser.oneOrMany(variants)) {
            MappingPolicyParser.oneOrMany(variant.path("bring")).forEach(bring -> checkPathSyntax(subject, bring));
            if (key.equals("*")) {
                if (!variant.path("type").asText().matches("\\*?")) {
                    throw refuse("Its \"*\" entry takes the types of the values. Take out its 'type'.");
                }
            } else if (coversAllTables) {
                throw refuse(subject + " has a variant after one for every table, so it would never be used.");
            } else {
                checkVariant(key, subject, variant);
                coversAllTables =
                        (variant.path("dbms").asText("") + variant.path("table").asText("")).isEmpty();
            }
        }
    }

    private static void checkVariant(String key, String subject, JsonNode variant) {
        if (!variant.has("bring") && !variant.has("value") && MappingSyntax.looksLikePath(key)) {
            throw refuse(subject + " has a path as its name. Name it, and give the path as its 'bring'.");
        }
        if (variant.has("bring") && isExpression(variant.path("value").asText())) {
            throw refuse(subject + " has a path in both 'bring' and 'value'. Keep one.");
        }
        if (variant.has("bring") && variant.path("bring").asText("").isBlank() && !variant.has("default")) {
            throw refuse(subject + " has an empty 'bring'. Give it a path, or take it out.");
        }
        for (String field : List.of("dbms", "table")) {
            if (isExpression(variant.path(field).asText())) {
                throw refuse(subject + " is limited to a " + field + " by its name, which cannot be brought.");
            }
        }
    }

    private static void checkPathSyntax(String subject, JsonNode bring) {
        String text = bring.asText().strip();
        checkMisspelledCall(subject, text);
        if (JSON_PATH.matcher(text).matches() && !text.startsWith("bring[")) {
            throw refuse(subject + " brings '" + text + "', which is not a path." + PATH_ADVICE);
        }
    }

    private static void checkRule(ColumnRule rule) {
        String subject = "Column '" + rule.column() + "'";
        checkCalls(subject, rule.bring());
        if (PARAMETER.matcher(rule.bring()).find()) {
            throw refuse(subject + " has params within a path. Put the whole path in the list, and bring params.N.");
        }
        List<BringTerm> terms = terms(rule.bring());
        if (!terms.isEmpty()
                && terms.stream().allMatch(BringExpression.TextLiteral.class::isInstance)
                && !CommandTokenizer.isQuoted(rule.bring())) {
            throw refuse(subject + " brings '" + rule.bring() + "', which is text and no path." + PATH_ADVICE);
        }
        if (rule.missingValue() instanceof RowMapping.Constant constant && constant.value() instanceof String text) {
            if (isExpression(text)) {
                throw refuse(subject + " would hold the text '" + text + "'. "
                        + (rule.bring().isEmpty()
                                ? "For the message's value write: bring " + text + ". For that text: bring '" + text
                                        + "'"
                                : "A default is a constant or now()."));
            }
            checkMisspelledCall(subject, text);
        }
    }

    /** Other text with parentheses, such as Temp(C), is a key or a constant. */
    private static void checkMisspelledCall(String subject, String text) {
        if (text.matches("(?i)(topic|payload|measurement)s?\\(.*\\)")) {
            checkCalls(subject, text);
        }
    }

    private static boolean isExpression(String text) {
        return MappingSyntax.looksLikePath(text)
                || MappingSyntax.parseBring(text).isPresent();
    }

    /** An unknown function would be copied as text. */
    private static void checkCalls(String subject, String expression) {
        for (CommandWord word : CommandTokenizer.split(expression)) {
            String unquoted = CommandTokenizer.isQuoted(word.text()) ? "" : word.text();
            Matcher call = CALL.matcher(BRACKETED.matcher(unquoted).replaceAll(" "));
            while (call.find()) {
                if (!BringExpression.callsFunction(call.group())) {
                    throw refuse(subject + " calls " + call.group() + ". An expression may call topic(), topic(n),"
                            + " payload() and measurement(); put other text in quotes.");
                }
            }
        }
    }

    private static TarnException refuse(String reason) {
        return MappingSyntax.invalidClient(reason);
    }
}
