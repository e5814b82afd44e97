package tarn.intake.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tarn.intake.json.JsonText;
import tarn.intake.json.LongValue;
import tarn.intake.rows.Field;
import tarn.intake.rows.Kind;

/**
 * One message, as a flat list of values in arrays that the next message reuses. A node is an index into it; the message
 * is node 0, and a container's children follow it.
 */
final class Tape {
    static final int MISSING = -1;

    /** Twice what the arrays hold for a node or a character, since they grow by doubling. */
    private static final int NODE_BYTES = 40;

    private static final int CHAR_BYTES = 4;

    private final long mostBytes;
    private final int longestValue;
    private final Map<Integer, String> longTexts = new HashMap<>(0);
    private JsonToken[] tokens = new JsonToken[16];
    private @Nullable String[] names = new String[16];
    private int[] starts = new int[17];
    private int[] ends = new int[16];
    private char[] chars = new char[128];
    private int size;
    private long longChars;

    Tape(long mostBytes, int longestValue) {
        this.mostBytes = mostBytes;
        this.longestValue = longestValue;
    }

    /** Reads the parser's current value to its end. */
    void read(JsonParser parser) throws IOException {
        size = 0;
        if (longChars > 0) {
            longChars = 0;
            longTexts.clear();
        }
        add(parser, parser.currentToken(), null);
    }

    private void add(JsonParser parser, JsonToken token, @Nullable String name) throws IOException {
        if (size == tokens.length) {
            checkSize(size, starts[size]);
            tokens = Arrays.copyOf(tokens, 2 * size);
            names = Arrays.copyOf(names, 2 * size);
            starts = Arrays.copyOf(starts, 2 * size + 1);
            ends = Arrays.copyOf(ends, 2 * size);
        }
        int node = size++;
        tokens[node] = token;
        names[node] = name;
        starts[size] = starts[node];
        if (token == JsonToken.START_OBJECT) {
            for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
                add(parser, parser.nextToken(), key);
            }
        } else if (token == JsonToken.START_ARRAY) {
            for (JsonToken next = parser.nextToken(); next != JsonToken.END_ARRAY; next = parser.nextToken()) {
                add(parser, next, null);
            }
        } else {
            addText(parser, node);
        }
        ends[node] = size;
    }

    private void addText(JsonParser parser, int node) throws IOException {
        int length = parser.getTextLength();
        if (length > Field.LONG_TEXT) {
            longChars += length;
            if (longChars > longestValue) {
                throw new LongValue();
            }
            longTexts.put(node, parser.getText());
            return;
        }
        int end = starts[node] + length;
        if (end > chars.length) {
            checkSize(size, end);
            chars = Arrays.copyOf(chars, Math.max(end, 2 * chars.length));
        }
        System.arraycopy(parser.getTextCharacters(), parser.getTextOffset(), chars, starts[node], length);
        starts[node + 1] = end;
    }

    private void checkSize(long nodes, long characters) throws LongValue {
        if (nodes * NODE_BYTES + characters * CHAR_BYTES > mostBytes) {
            throw new LongValue();
        }
    }

    boolean isObject(int node) {
        return tokens[node] == JsonToken.START_OBJECT;
    }

    boolean isArray(int node) {
        return tokens[node] == JsonToken.START_ARRAY;
    }

    /** The node after this one and all that it contains, which is its next sibling if it has one. */
    int end(int node) {
        return ends[node];
    }

    String name(int node) {
        return Objects.requireNonNull(names[node]);
    }

    /** An object's member, or {@link #MISSING}. */
    int member(int node, String key) {
        if (isObject(node)) {
            int hash = key.hashCode();
            for (int child = node + 1; child < ends[node]; child = ends[child]) {
                if (name(child).hashCode() == hash && key.equals(names[child])) {
                    return child;
                }
            }
        }
        return MISSING;
    }

    /** A container's nth child, or {@link #MISSING}. */
    int child(int node, int index) {
        int child = node + 1;
        for (int skipped = 0; skipped < index && child < ends[node]; skipped++) {
            child = ends[child];
        }
        return child < ends[node] ? child : MISSING;
    }

    void get(int node, Value into) throws IOException {
        Kind kind = Kind.of(tokens[node]);
        if (kind == Kind.JSON) {
            into.set(kind, json(node));
        } else if (longChars > 0 && longTexts.containsKey(node)) {
            into.set(kind, longTexts.get(node));
        } else {
            into.set(kind, chars, starts[node], starts[node + 1] - starts[node]);
        }
    }

    String json(int node) throws IOException {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        try (JsonGenerator out = JsonText.generator(text)) {
            write(node, MISSING, MISSING, out);
        }
        return text.toString(UTF_8);
    }

    /** Writes a node, leaving out of one list in it all but one element. */
    void write(int node, int list, int element, JsonGenerator out) throws IOException {
        int length = starts[node + 1] - starts[node];
        if (isObject(node)) {
            out.writeStartObject();
            for (int child = node + 1; child < ends[node]; child = ends[child]) {
                out.writeFieldName(name(child));
                write(child, list, element, out);
            }
            out.writeEndObject();
        } else if (isArray(node)) {
            out.writeStartArray();
            int end = ends[node == list ? element : node];
            for (int child = node == list ? element : node + 1; child < end; child = ends[child]) {
                write(child, list, element, out);
            }
            out.writeEndArray();
        } else if (longTexts.containsKey(node)) {
            out.writeString(longTexts.get(node));
        } else if (tokens[node] == JsonToken.VALUE_STRING) {
            out.writeString(chars, starts[node], length);
        } else {
            out.writeRawValue(chars, starts[node], length);
        }
    }
}
