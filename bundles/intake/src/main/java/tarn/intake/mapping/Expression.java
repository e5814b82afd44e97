package tarn.intake.mapping;

import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tarn.intake.rows.Kind;
import tarn.kit.Bring;

/** A {@link Bring} expression, ready to be evaluated on a tape. */
final class Expression {
    private final String text;
    private final Part[] parts;
    private final boolean constant;

    /** A literal, or else a path, where each key that can index a list has that index, and others have -1. */
    private static final class Part {
        private final @Nullable Value literal;
        private final String[] keys;
        private final int[] indexes;

        Part(Bring.Part part) {
            literal = part instanceof Bring.Literal constant ? Value.of(constant.text()) : null;
            keys = part instanceof Bring.Keys path ? path.keys().toArray(String[]::new) : new String[0];
            indexes = Arrays.stream(keys)
                    .mapToInt(key -> key.matches("\\d{1,9}") ? Integer.parseInt(key) : -1)
                    .toArray();
        }

        int find(Tape tape, int from) throws IOException {
            int node = from;
            for (int step = 0; step < keys.length && node != Tape.MISSING; step++) {
                if (tape.isArray(node)) {
                    node = indexes[step] < 0 ? Tape.MISSING : tape.child(node, indexes[step]);
                } else {
                    node = keys[step].equals("*") ? tape.child(node, 0) : tape.member(node, keys[step]);
                }
            }
            return node;
        }

        boolean read(Tape tape, int from, int otherwise, Value into) throws IOException {
            if (literal != null) {
                into.set(literal);
                return true;
            }
            int node = find(tape, from);
            if (node == Tape.MISSING && otherwise != from) {
                node = find(tape, otherwise);
            }
            if (node != Tape.MISSING) {
                tape.get(node, into);
            }
            return node != Tape.MISSING;
        }
    }

    Expression(String text) {
        this.text = text;
        this.parts = text.isEmpty()
                ? new Part[0]
                : Bring.parse(text).parts().stream().map(Part::new).toArray(Part[]::new);
        this.constant = Arrays.stream(parts).allMatch(part -> part.literal != null);
    }

    /** Whether it gives the same for every message. */
    boolean constant() {
        return constant;
    }

    /** The key that a lone path ends in, or null. */
    @Nullable
    String lastKey() {
        return parts.length == 1 && parts[0].literal == null ? parts[0].keys[parts[0].keys.length - 1] : null;
    }

    /** The node that a lone path leads to, or {@link Tape#MISSING}. */
    int find(Tape tape, int from) throws IOException {
        return parts.length == 1 && parts[0].literal == null ? parts[0].find(tape, from) : Tape.MISSING;
    }

    /** Evaluates each path at one node and failing that at another. False if one leads nowhere. */
    boolean read(Tape tape, int from, int otherwise, Value into, Characters joined) throws IOException {
        if (parts.length == 1) {
            return parts[0].read(tape, from, otherwise, into);
        }
        joined.clear();
        for (Part part : parts) {
            if (!part.read(tape, from, otherwise, into) || into.isNull()) {
                return false;
            }
            into.appendTo(joined);
        }
        into.set(Kind.TEXT, joined.array(), 0, joined.length());
        return parts.length > 0;
    }

    @Override
    public String toString() {
        return text;
    }
}
