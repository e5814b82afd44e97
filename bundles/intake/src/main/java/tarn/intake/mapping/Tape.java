package tarn.intake.mapping;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tarn.intake.json.JsonText;
import tarn.intake.json.Syntax;
import tarn.intake.rows.Field;
import tarn.intake.rows.Kind;
import tarn.intake.rows.OversizeRow;
import tarn.intake.rows.TextSize;

/**
 * One message, as a flat list of values in arrays that the next message reuses. A node is an index into it; the message
 * is node 0, and a container's children follow it.
 *
 * <p>A list of readings is cut off once the tape is half full, and the rest of its elements then take turns at the
 * tape's end. So a message may hold any number of readings.
 */
final class Tape {
    static final int MISSING = -1;

    /** Twice what the arrays hold for a node or a character, since they grow by doubling. */
    private static final int NODE_BYTES = 40;

    private static final int CHAR_BYTES = 4;

    private final long mostBytes;
    private final Syntax syntax;
    private final @Nullable String listKey;
    private final Map<Integer, String> longTexts = new HashMap<>(0);
    private JsonToken[] tokens = new JsonToken[16];
    private @Nullable String[] names = new String[16];
    private int[] starts = new int[17];
    private int[] ends = new int[16];
    private char[] chars = new char[128];
    private int size;
    private long longBytes;
    private int cutList = MISSING;
    private boolean inReadings;
    private int messageSize;
    private long messageLongBytes;

    /** The key is that of the list of readings; null if there is none. */
    Tape(long mostBytes, Syntax syntax, @Nullable String listKey) {
        this.mostBytes = mostBytes;
        this.syntax = syntax;
        this.listKey = listKey;
    }

    /** Reads the parser's current value to its end. */
    void read(JsonParser parser) throws IOException {
        cutList = MISSING;
        inReadings = false;
        rewind(0, 0);
        add(parser, parser.currentToken(), null);
        messageSize = size;
        messageLongBytes = longBytes;
    }

    /** The list that lacks its later elements, or {@link #MISSING}. */
    int cutList() {
        return cutList;
    }

    /** Reads one of those elements in place of the one before, and returns its node. */
    int readElement(JsonParser parser) throws IOException {
        rewind(messageSize, messageLongBytes);
        add(parser, parser.currentToken(), null);
        return messageSize;
    }

    private void rewind(int nodes, long keptLongBytes) {
        size = nodes;
        if (longBytes > keptLongBytes) {
            longBytes = keptLongBytes;
            longTexts.keySet().removeIf(node -> node >= nodes);
        }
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
            addElements(parser, node, name != null && name.equals(listKey));
        } else {
            addText(parser, node);
        }
        ends[node] = size;
    }

    private void addElements(JsonParser parser, int node, boolean readings) throws IOException {
        boolean mayCut = readings && !inReadings && cutList == MISSING;
        inReadings |= mayCut;
        for (JsonToken next = parser.nextToken(); next != JsonToken.END_ARRAY; next = parser.nextToken()) {
            if (mayCut && size > node + 1 && halfFull()) {
                cutList = node;
                parser.skipChildren();
            } else {
                add(parser, next, null);
            }
        }
        inReadings &= !mayCut;
    }

    private boolean halfFull() {
        return 2 * bytes(size, starts[size]) > mostBytes || 4 * longBytes > syntax.largestRow();
    }

    private static long bytes(long nodes, long characters) {
        return nodes * NODE_BYTES + characters * CHAR_BYTES;
    }

    private void addText(JsonParser parser, int node) throws IOException {
        int length = parser.getTextLength();
        if (length > Field.LONG_TEXT) {
            longBytes += TextSize.of(parser);
            if (longBytes > syntax.largestRow()) {
                throw new OversizeRow();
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

    private void checkSize(long nodes, long characters) {
        if (bytes(nodes, characters) > mostBytes) {
            throw new OversizeRow();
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
        if (child >= ends[node] && node == cutList) {
            throw new OversizeRow();
        }
        return child < ends[node] ? child : MISSING;
    }

    void get(int node, Value into) throws IOException {
        Kind kind = Kind.of(tokens[node]);
        if (kind == Kind.JSON) {
            into.set(kind, json(node));
        } else if (longBytes > 0 && longTexts.containsKey(node)) {
            into.set(kind, longTexts.get(node));
        } else {
            into.set(kind, chars, starts[node], starts[node + 1] - starts[node]);
        }
    }

    String json(int node) throws IOException {
        if (node <= cutList && cutList < ends[node]) {
            throw new OversizeRow();
        }
        return JsonText.of(out -> write(node, MISSING, MISSING, out), syntax);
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
