package tarn.intake.mapping;

import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tarn.api.decode.ValueKind;
import tarn.kit.json.BringExpression;

/** A {@link BringExpression}, compiled for evaluation on a {@link JsonTape}. */
final class CompiledBring {
    private final String text;
    private final CompiledBringPart[] parts;
    private final boolean constant;

    /** A literal or a path. {@code indexes} holds each key's value as an array index, or -1 if it is not a number. */
    private static final class CompiledBringPart {
        private final @Nullable MutableValue literal;
        private final String[] keys;
        private final int[] indexes;

        CompiledBringPart(BringExpression.BringTerm part) {
            literal = part instanceof BringExpression.TextLiteral constant ? MutableValue.of(constant.text()) : null;
            keys = part instanceof BringExpression.KeyPath path ? path.keys().toArray(String[]::new) : new String[0];
            indexes = Arrays.stream(keys)
                    .mapToInt(key -> key.matches("\\d{1,9}") ? Integer.parseInt(key) : -1)
                    .toArray();
        }

        int findNode(JsonTape tape, int from) throws IOException {
            int node = from;
            for (int step = 0; step < keys.length && node != JsonTape.MISSING; step++) {
                if (tape.isArray(node)) {
                    node = indexes[step] < 0 ? JsonTape.MISSING : tape.child(node, indexes[step]);
                } else {
                    node = keys[step].equals("*") ? tape.child(node, 0) : tape.member(node, keys[step]);
                }
            }
            return node;
        }

        boolean evaluate(JsonTape tape, int from, int fallbackNode, MutableValue into) throws IOException {
            if (literal != null) {
                into.set(literal);
                return true;
            }
            int node = findNode(tape, from);
            if (node == JsonTape.MISSING && fallbackNode != from) {
                node = findNode(tape, fallbackNode);
            }
            if (node != JsonTape.MISSING) {
                tape.readValue(node, into);
            }
            return node != JsonTape.MISSING;
        }
    }

    CompiledBring(String text) {
        this.text = text;
        this.parts = text.isEmpty()
                ? new CompiledBringPart[0]
                : BringExpression.parse(text).terms().stream()
                        .map(CompiledBringPart::new)
                        .toArray(CompiledBringPart[]::new);
        this.constant = Arrays.stream(parts).allMatch(part -> part.literal != null);
    }

    /** Whether it has the same value for every message. */
    boolean isConstant() {
        return constant;
    }

    /** The last key if the expression is a single path, and otherwise null. */
    @Nullable
    String lastKey() {
        return isSinglePath() ? parts[0].keys[parts[0].keys.length - 1] : null;
    }

    /** The node that the expression selects if it is a single path, and otherwise {@link JsonTape#MISSING}. */
    int findNode(JsonTape tape, int from) throws IOException {
        return isSinglePath() ? parts[0].findNode(tape, from) : JsonTape.MISSING;
    }

    /**
     * Looks each path up from one node, and failing that from the fallback node. False if a path is found in neither.
     */
    boolean evaluate(JsonTape tape, int from, int fallbackNode, MutableValue into, ReusableCharBuffer joined)
            throws IOException {
        if (parts.length == 1) {
            return parts[0].evaluate(tape, from, fallbackNode, into);
        }
        joined.clear();
        for (CompiledBringPart part : parts) {
            if (!part.evaluate(tape, from, fallbackNode, into) || into.isNull()) {
                return false;
            }
            into.appendTo(joined);
        }
        into.set(ValueKind.TEXT, joined.array(), 0, joined.length());
        return parts.length > 0;
    }

    private boolean isSinglePath() {
        return parts.length == 1 && parts[0].literal == null;
    }

    @Override
    public String toString() {
        return text;
    }
}
