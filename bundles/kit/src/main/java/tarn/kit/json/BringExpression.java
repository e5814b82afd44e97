package tarn.kit.json;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.kit.command.CommandTokenizer;
import tarn.kit.command.CommandTokenizer.CommandWord;

/**
 * The words after {@code bring}: paths into a JSON value, such as {@code [site][0][name]}, and literals between them.
 */
public record BringExpression(List<BringTerm> terms) {
    private static final Pattern FUNCTION_CALL = Pattern.compile(
            "(?i)(?<![\\p{L}\\p{N}])(?:(topic|payload|measurement)\\(\\s*\\)|topic\\(\\s*(-?\\d{1,5})\\s*\\))");

    public BringExpression {
        terms = List.copyOf(terms);
    }

    /** A path, a literal or a function. */
    public sealed interface BringTerm {
        /** What this term selects from a value; a missing node if there is nothing. */
        JsonNode evaluate(JsonNode root);
    }

    /** Text that is copied unchanged. */
    public record TextLiteral(String text) implements BringTerm {
        @Override
        public JsonNode evaluate(JsonNode root) {
            return TextNode.valueOf(text);
        }
    }

    /** Keys of objects and indexes of lists. {@code *} stands for an object's first key. */
    public record KeyPath(List<String> keys) implements BringTerm {
        @Override
        public JsonNode evaluate(JsonNode root) {
            JsonNode node = root;
            for (String key : keys) {
                if (node.isArray()) {
                    node = key.matches("\\d{1,9}") ? node.path(Integer.parseInt(key)) : MissingNode.getInstance();
                } else if (key.equals("*") && !node.isEmpty()) {
                    node = node.iterator().next();
                } else {
                    node = node.path(key);
                }
            }
            return node;
        }

        public String lastKey() {
            return keys.get(keys.size() - 1);
        }
    }

    /** A function that only mappings have. It reads what comes with a message, so no JSON value has it. */
    public sealed interface MessageFunction extends BringTerm {
        @Override
        default JsonNode evaluate(JsonNode root) {
            return MissingNode.getInstance();
        }
    }

    /** {@code topic()}. */
    public record WholeTopic() implements MessageFunction {}

    /** {@code topic(n)}. Levels count from 0, and from the end if negative. */
    public record TopicLevel(int level) implements MessageFunction {}

    /** {@code payload()}. */
    public record BarePayload() implements MessageFunction {}

    /** {@code measurement()}: the table that a row itself names, as in line protocol. */
    public record MeasurementName() implements MessageFunction {}

    /** Whether text calls a {@link MessageFunction}. */
    public static boolean callsFunction(String text) {
        return FUNCTION_CALL.matcher(text).find();
    }

    /** Reads an expression, without the word {@code bring}. */
    public static BringExpression parse(String text) {
        return parse(text, false);
    }

    /** Reads a mapping's expression, which may also call a {@link MessageFunction}. */
    public static BringExpression parseWithFunctions(String text) {
        return parse(text, true);
    }

    private static BringExpression parse(String text, boolean functions) {
        List<BringTerm> terms = new ArrayList<>();
        for (CommandWord word : CommandTokenizer.split(text)) {
            if (CommandTokenizer.isQuoted(word.text())) {
                terms.add(new TextLiteral(CommandTokenizer.unquote(word.text()).replace("\\n", "\n")));
            } else {
                addTerms(word.text(), functions, terms);
            }
        }
        if (terms.isEmpty()) {
            throw new TarnException(ErrorCode.BAD_SYNTAX, "'bring' needs a path, as in: bring [name]");
        }
        return new BringExpression(terms);
    }

    private static void addTerms(String word, boolean functions, List<BringTerm> terms) {
        int at = 0;
        while (at < word.length()) {
            List<String> keys = new ArrayList<>();
            while (word.startsWith("[", at)) {
                // A quoted key may hold brackets.
                int close = word.indexOf(']', Math.max(at, CommandTokenizer.closingQuoteAt(word, at + 1)));
                if (close <= at + 1) {
                    throw new TarnException(
                            ErrorCode.BAD_SYNTAX, "'" + word + "' is not a path. Write each key in brackets: [a][b]");
                }
                keys.add(CommandTokenizer.unquote(word.substring(at + 1, close).strip()));
                at = close + 1;
            }
            if (keys.isEmpty()) {
                int open = word.indexOf('[', at);
                int end = open < 0 ? word.length() : open;
                addText(word.substring(at, end).replace("\\n", "\n"), functions, terms);
                at = end;
            } else {
                terms.add(new KeyPath(List.copyOf(keys)));
            }
        }
    }

    private static void addText(String text, boolean functions, List<BringTerm> terms) {
        int at = 0;
        for (Matcher call = FUNCTION_CALL.matcher(text); functions && call.find(); at = call.end()) {
            if (call.start() > at) {
                terms.add(new TextLiteral(text.substring(at, call.start())));
            }
            terms.add(
                    switch (String.valueOf(call.group(1)).toLowerCase(Locale.ROOT)) {
                        case "topic" -> new WholeTopic();
                        case "payload" -> new BarePayload();
                        case "measurement" -> new MeasurementName();
                        default -> new TopicLevel(Integer.parseInt(call.group(2)));
                    });
        }
        if (at < text.length()) {
            terms.add(new TextLiteral(text.substring(at)));
        }
    }

    /** The value of a single term, or the joined texts of several. A missing node if any path finds nothing. */
    public JsonNode evaluate(JsonNode root) {
        if (terms.size() == 1) {
            return terms.get(0).evaluate(root);
        }
        StringBuilder joined = new StringBuilder();
        for (BringTerm term : terms) {
            JsonNode value = term.evaluate(root);
            if (value.isMissingNode() || value.isNull()) {
                return MissingNode.getInstance();
            }
            joined.append(asText(value));
        }
        return TextNode.valueOf(joined.toString());
    }

    /** A scalar without quotes, or an object or list as JSON. */
    public static String asText(JsonNode value) {
        return value.isContainerNode() ? value.toString() : value.asText();
    }
}
