package tarn.query.functions.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A value inside a JSON text. Only the text up to its end is read, and no tree is built.
 *
 * @param json the value as it is written
 * @param text the same, but a string without its quotes and escapes; null for JSON's null
 */
record JsonValue(JsonToken token, String json, @Nullable String text) {
    private static final JsonFactory FACTORY = new JsonFactory();
    private static final Pattern INDEX = Pattern.compile("-?\\d{1,9}");

    /**
     * Follows a path of keys and indexes. Indexes count from 0, or from -1 for the last. Empty if there is no such
     * value, or the text is not JSON.
     */
    static Optional<JsonValue> find(String document, List<String> path) {
        try (JsonParser parser = FACTORY.createParser(document)) {
            boolean found = parser.nextToken() != null;
            for (int i = 0; found && i < path.size(); i++) {
                if (parser.currentToken() == JsonToken.START_ARRAY
                        && INDEX.matcher(path.get(i)).matches()) {
                    int index = Integer.parseInt(path.get(i));
                    found = enterElement(
                            parser, index < 0 ? index + countElements(document.substring(offset(parser))) : index);
                } else {
                    found = parser.currentToken() == JsonToken.START_OBJECT && enterMember(parser, path.get(i));
                }
            }
            return found ? Optional.of(read(parser, document)) : Optional.empty();
        } catch (IOException notJson) {
            return Optional.empty();
        }
    }

    /** The number of elements, or null if this is no array. */
    @Nullable
    Integer arrayLength() {
        try {
            return token == JsonToken.START_ARRAY ? (Integer) countElements(json) : null;
        } catch (IOException readBefore) {
            throw new UncheckedIOException(readBefore);
        }
    }

    private static JsonValue read(JsonParser parser, String document) throws IOException {
        JsonToken token = parser.currentToken();
        int start = offset(parser);
        if (token.isStructStart()) {
            String json = document.substring(start, offset(parser.skipChildren()) + 1);
            return new JsonValue(token, json, json);
        }
        String text = parser.getText();
        return token == JsonToken.VALUE_STRING
                ? new JsonValue(
                        token,
                        document.substring(start, (int) parser.currentLocation().getCharOffset()),
                        text)
                : new JsonValue(token, text, token == JsonToken.VALUE_NULL ? null : text);
    }

    private static boolean enterMember(JsonParser parser, String key) throws IOException {
        while (parser.nextToken() == JsonToken.FIELD_NAME) {
            boolean wanted = key.equals(parser.currentName());
            parser.nextToken();
            if (wanted) {
                return true;
            }
            parser.skipChildren();
        }
        return false;
    }

    private static boolean enterElement(JsonParser parser, int index) throws IOException {
        for (int at = 0; parser.nextToken() != JsonToken.END_ARRAY; at++) {
            if (at == index) {
                return true;
            }
            parser.skipChildren();
        }
        return false;
    }

    /** Counts the elements of the array that a text starts with. */
    private static int countElements(String text) throws IOException {
        try (JsonParser parser = FACTORY.createParser(text)) {
            int count = 0;
            for (parser.nextToken(); parser.nextToken() != JsonToken.END_ARRAY; parser.skipChildren()) {
                count++;
            }
            return count;
        }
    }

    private static int offset(JsonParser parser) {
        return (int) parser.currentTokenLocation().getCharOffset();
    }
}
