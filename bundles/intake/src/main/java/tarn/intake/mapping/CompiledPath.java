package tarn.intake.mapping;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A path such as {@code [a][0]}, compiled for a {@link MessageTape}. */
final class CompiledPath {
    /** The first member or element. */
    static final String WILDCARD = "*";

    private static final int NO_INDEX = Integer.MIN_VALUE;

    private final String[] keys;
    private final int[] indexes;
    private final boolean hasWildcard;

    /** For a key with dots, the nested keys that are tried if the message has no such key. */
    private final @Nullable CompiledPath[] dotted;

    CompiledPath(List<String> path) {
        keys = path.toArray(String[]::new);
        indexes = new int[keys.length];
        hasWildcard = path.contains(WILDCARD);
        dotted = new CompiledPath[keys.length];
        for (int step = 0; step < keys.length; step++) {
            String key = keys[step];
            indexes[step] = key.matches("-?\\d{1,9}") ? Integer.parseInt(key) : NO_INDEX;
            dotted[step] = key.contains(".") ? new CompiledPath(List.of(key.split("\\.", -1))) : null;
        }
    }

    int length() {
        return keys.length;
    }

    boolean hasWildcard() {
        return hasWildcard;
    }

    String key(int step) {
        return keys[step];
    }

    /** The node at the path's end, or {@link MessageTape#MISSING}. */
    int find(MessageTape tape, int from) {
        int node = from;
        for (int step = 0; step < keys.length && node != MessageTape.MISSING; step++) {
            node = follow(tape, node, step);
        }
        return node;
    }

    /** Takes one step of the path. */
    int follow(MessageTape tape, int node, int step) {
        if (hasWildcard && keys[step].equals(WILDCARD)) {
            return tape.child(node, 0);
        }
        int found = tape.isArray(node) && indexes[step] != NO_INDEX
                ? tape.child(node, indexes[step])
                : tape.member(node, keys[step]);
        CompiledPath nested = dotted[step];
        return found == MessageTape.MISSING && nested != null ? nested.find(tape, node) : found;
    }
}
