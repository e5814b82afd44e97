package tarn.kit.command;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.provider.ValueSource;
import tarn.api.error.TarnException;
import tarn.kit.Options;
import tarn.kit.command.CommandTokenizer.CommandWord;
import tarn.kit.json.BringExpression;
import tarn.kit.json.Json;
import tarn.kit.testing.FakeVariables;

/**
 * Properties of the command parsers over any text. The build replays the seeds; JAZZER_FUZZ=1 searches for new inputs.
 */
class CommandSyntaxFuzzTest {
    private final FakeVariables variables = new FakeVariables();

    @ValueSource(
            strings = {
                "where dbms = plant and time=2 seconds and volume=10KB and n=3 and flag=true",
                "topic=(name=a and column.t=\"bring [t]\" and x=(type=str)) and policy={\"a\": [1, \"\\\"\"]} and dir=!home/x",
                "WHERE name = O'Brien AND note = 'a and b' path=\"c:\\\\x\\y\"",
                "time = 9999999999 weeks and volume = 0.000001gb and n = -1 and flag = maybe",
                "time = -5 s and wait = 1.5h and age = 3 months",
                "a = 1 and a = 2",
                "a = !missing and password = !home",
                "a = (b = \"never closed)",
                "a = ((b)",
                "= and where",
                "\t温度 = 二十\n",
                "a = \"\\"
            })
    @FuzzTest(maxDuration = "60s")
    void wordsCoverTheTextAndOptionsSurviveSaving(@Nullable String text) {
        String line = Objects.requireNonNullElse(text, "");
        variables.set("home", "/a b");
        assertEquals(List.of(line), CommandTokenizer.values(CommandTokenizer.quote(line), variables));
        parseOrRefuse(() -> CommandTokenizer.split(line)).ifPresent(words -> assertCover(line, words));
        parseOrRefuse(() -> CommandTokenizer.values(line, variables));
        parseOrRefuse(() -> Options.parse(line, variables)).ifPresent(this::checkOptions);
    }

    private static void assertCover(String line, List<CommandWord> words) {
        int end = 0;
        for (CommandWord word : words) {
            assertTrue(line.substring(end, word.start()).isBlank(), line);
            assertEquals(line.substring(word.start(), word.end()), word.text());
            assertEquals(1, CommandTokenizer.split(word.text()).size(), word.text());
            end = word.end();
        }
        assertTrue(line.substring(end).isBlank(), line);
    }

    private void checkOptions(Options options) {
        parseOrRefuse(options::toMap)
                .ifPresent(values ->
                        assertEquals(values, Options.saved(values, variables).toMap()));
        for (Options.Option option : options.list()) {
            String key = option.key();
            parseOrRefuse(() -> options.group(option)).ifPresent(group -> assertTrue(option.isGroup()));
            parseOrRefuse(() -> options.duration(key).orElseThrow()).ifPresent(time -> assertTrue(time.toNanos() >= 0));
            parseOrRefuse(() -> options.bytes(key).orElseThrow()).ifPresent(size -> assertTrue(size >= 0));
            parseOrRefuse(() -> options.number(key, 0, 9).orElseThrow()).ifPresent(n -> assertTrue(n >= 0 && n <= 9));
            parseOrRefuse(() -> options.flag(key, false))
                    .ifPresent(flag -> assertTrue(flag.toString().equalsIgnoreCase(options.require(key))));
        }
        assertEquals(
                options.list().stream().allMatch(option -> option.key().equals("a")),
                parseOrRefuse(() -> options.allowing("a")).isPresent());
    }

    @ValueSource(
            strings = {
                "[site][area] _ [unit]",
                "[*][ip] : [*][port]",
                "[list][0][name] \"a b\" ['x y']",
                "[list][9999999999]",
                "['a]b'][\"c\"]x[d]",
                "a\\nb",
                "[site]",
                "[]",
                "[site",
                "\"",
                "[site] []"
            })
    @FuzzTest(maxDuration = "60s")
    void bringJoinsItsTermsAndFindsAnyQuotedKey(@Nullable String input) {
        String text = Objects.requireNonNullElse(input, "");
        JsonNode message =
                Json.tree(Map.of("site", Map.of("area", "n"), "unit", 7, "list", List.of(Map.of("name", "x"))));
        parseOrRefuse(() -> BringExpression.parse(text)).ifPresent(expression -> {
            List<JsonNode> values = expression.terms().stream()
                    .map(term -> term.evaluate(message))
                    .toList();
            JsonNode result = expression.evaluate(message);
            assertEquals(values.stream().anyMatch(JsonNode::isMissingNode), result.isMissingNode());
            if (!result.isMissingNode()) {
                assertEquals(
                        values.stream().map(BringExpression::asText).collect(Collectors.joining()),
                        BringExpression.asText(result));
            }
        });
        BringExpression path = BringExpression.parse("[" + CommandTokenizer.quote(text) + "]");
        assertEquals(7, path.evaluate(Json.tree(Map.of(text, 7))).intValue());
    }

    @ValueSource(
            strings = {
                "topic()",
                "site_topic(1)_topic(-2) [a] payload()",
                "MEASUREMENT( ) 'topic(1)' [topic(1)]",
                "subtopic(1) topic(x) topic(999999)",
                "topic(1"
            })
    @FuzzTest(maxDuration = "60s")
    void functionsReplaceOnlyUnquotedTextOfAnExpression(@Nullable String input) {
        String text = Objects.requireNonNullElse(input, "");
        parseOrRefuse(() -> BringExpression.parse(text)).ifPresent(plain -> {
            BringExpression withFunctions = BringExpression.parseWithFunctions(text);
            assertEquals(pathsOf(plain), pathsOf(withFunctions));
            boolean calls = withFunctions.terms().stream().anyMatch(BringExpression.MessageFunction.class::isInstance);
            assertEquals(calls, !plain.equals(withFunctions));
            assertTrue(!calls || text.contains("("), text);
        });
        String quoted = CommandTokenizer.quote(text);
        assertEquals(BringExpression.parse(quoted), BringExpression.parseWithFunctions(quoted));
    }

    private static List<BringExpression.BringTerm> pathsOf(BringExpression expression) {
        return expression.terms().stream()
                .filter(BringExpression.KeyPath.class::isInstance)
                .toList();
    }

    /** Empty if the text is refused, which must be as the caller's mistake. */
    private static <T> Optional<T> parseOrRefuse(Supplier<T> parser) {
        try {
            return Optional.of(parser.get());
        } catch (TarnException refusal) {
            assertEquals(400, refusal.code().httpStatus(), refusal.getMessage());
            return Optional.empty();
        }
    }
}
