package tarn.kit;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.ArrayList;
import java.util.List;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.kit.Words.Word;

/** The words after {@code bring}: paths into a JSON value, such as {@code [site][0][name]}, and literals between them. */
public record Bring(List<Part> parts) {
    public Bring {
        parts = List.copyOf(parts);
    }

    /** A path or a literal. */
    public sealed interface Part {
        /** What this part takes from a value; a missing node if there is nothing. */
        JsonNode from(JsonNode root);
    }

    /** Text that is copied as it stands. */
    public record Literal(String text) implements Part {
        @Override
        public JsonNode from(JsonNode root) {
            return TextNode.valueOf(text);
        }
    }

    /** Keys of objects and indexes of lists. {@code *} stands for an object's first key. */
    public record Keys(List<String> keys) implements Part {
        @Override
        public JsonNode from(JsonNode root) {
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

        public String last() {
            return keys.get(keys.size() - 1);
        }
    }

    /** Reads an expression, without the word {@code bring}. */
    public static Bring parse(String text) {
        List<Part> parts = new ArrayList<>();
        for (Word word : Words.split(text)) {
            if (Words.quoted(word.text())) {
                parts.add(new Literal(Words.unquote(word.text()).replace("\\n", "\n")));
            } else {
                addParts(word.text(), parts);
            }
        }
        if (parts.isEmpty()) {
            throw new TarnException(ErrorCode.BAD_SYNTAX, "'bring' needs a path, as in: bring [name]");
        }
        return new Bring(parts);
    }

    private static void addParts(String word, List<Part> parts) {
        int at = 0;
        while (at < word.length()) {
            List<String> keys = new ArrayList<>();
            while (word.startsWith("[", at)) {
                // A quoted key may hold brackets.
                int close = word.indexOf(']', Math.max(at, Words.closingQuoteAt(word, at + 1)));
                if (close <= at + 1) {
                    throw new TarnException(
                            ErrorCode.BAD_SYNTAX, "'" + word + "' is not a path. Write each key in brackets: [a][b]");
                }
                keys.add(Words.unquote(word.substring(at + 1, close).strip()));
                at = close + 1;
            }
            if (keys.isEmpty()) {
                int open = word.indexOf('[', at);
                int end = open < 0 ? word.length() : open;
                parts.add(new Literal(word.substring(at, end).replace("\\n", "\n")));
                at = end;
            } else {
                parts.add(new Keys(List.copyOf(keys)));
            }
        }
    }

    /** A lone part's value as it is, or else the parts' texts joined. A missing node if any path finds nothing. */
    public JsonNode from(JsonNode root) {
        if (parts.size() == 1) {
            return parts.get(0).from(root);
        }
        StringBuilder joined = new StringBuilder();
        for (Part part : parts) {
            JsonNode value = part.from(root);
            if (value.isMissingNode() || value.isNull()) {
                return MissingNode.getInstance();
            }
            joined.append(text(value));
        }
        return TextNode.valueOf(joined.toString());
    }

    /** A scalar without quotes, or an object or list as JSON. */
    public static String text(JsonNode value) {
        return value.isContainerNode() ? value.toString() : value.asText();
    }
}
