package tarn.intake.mapping;

import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tarn.intake.rows.JsonValueKind;
import tarn.kit.json.BringExpression;

/** A {@link BringExpression} expression, ready to be evaluated on a tape. */
final class CompiledBring {
    private final String text;
    private final CompiledBringPart[] parts;
    private final boolean constant;

    /** A literal, or else a path, where each key that can index a list has that index, and others have -1. */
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

    /** Whether it gives the same for every message. */
    boolean isConstant() {
        return constant;
    }

    /** The key that a lone path ends in, or null. */
    @Nullable
    String lastKey() {
        return parts.length == 1 && parts[0].literal == null ? parts[0].keys[parts[0].keys.length - 1] : null;
    }

    /** The node that a lone path leads to, or {@link JsonTape#MISSING}. */
    int findNode(JsonTape tape, int from) throws IOException {
        return parts.length == 1 && parts[0].literal == null ? parts[0].findNode(tape, from) : JsonTape.MISSING;
    }

    /** Evaluates each path at one node and failing that at another. False if one leads nowhere. */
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
        into.set(JsonValueKind.TEXT, joined.array(), 0, joined.length());
        return parts.length > 0;
    }

    @Override
    public String toString() {
        return text;
    }
}
