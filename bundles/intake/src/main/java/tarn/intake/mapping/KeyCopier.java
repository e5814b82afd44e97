package tarn.intake.mapping;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import tarn.intake.rows.ColumnWriter;
import tarn.intake.rows.JsonKeyNode;
import tarn.kit.json.BringExpression;

/** Flattens what a policy's {@code "*"} entry names into columns. */
final class KeyCopier {
    private final List<CopiedPath> paths;
    private final CurrentMessage message;
    private final MessageTape tape;
    private final MutableValue value;

    /** For each node, the last row that it was copied to. Paths may overlap, and a value is copied only once. */
    private long[] copiedToRow = {};

    private long row;

    /** @param membersOnly whether the path ended in {@code *}, which keeps it out of the columns' names */
    record CopiedPath(CompiledPath path, boolean membersOnly) {
        /** Reads a key, or a path in brackets. */
        static CopiedPath of(String text) {
            List<String> keys = text.startsWith("[")
                            && BringExpression.parse(text).terms().get(0) instanceof BringExpression.KeyPath path
                    ? path.keys()
                    : List.of(text);
            boolean membersOnly = keys.get(keys.size() - 1).equals(CompiledPath.WILDCARD);
            return new CopiedPath(new CompiledPath(keys.subList(0, keys.size() - (membersOnly ? 1 : 0))), membersOnly);
        }

        /** Whether it gives its values shorter names than a path that holds it would. */
        boolean shortensNames() {
            return membersOnly && path.length() > 0;
        }
    }

    KeyCopier(List<CopiedPath> paths, CurrentMessage message, MutableValue value) {
        this.paths = paths;
        this.message = message;
        this.tape = message.tape;
        this.value = value;
    }

    /** Looks each path up in the reading, and then in its message. Returns whether any was found. */
    boolean copy(MappedTable table, int reading) throws IOException {
        row++;
        boolean found = false;
        for (int index = 0; index < paths.size(); index++) {
            CopiedPath copied = paths.get(index);
            int from = reading;
            int node = copied.path().find(tape, from);
            if (node == MessageTape.MISSING && reading != message.root) {
                from = message.root;
                node = copied.path().find(tape, from);
            }
            if (node != MessageTape.MISSING) {
                found |= copyPath(table, index, from, node);
            }
        }
        return found;
    }

    private boolean copyPath(MappedTable table, int index, int from, int node) throws IOException {
        CopiedPath copied = paths.get(index);
        if (copied.membersOnly() && tape.isObject(node)) {
            return copyMembers(table, table.copiedKeys, node);
        }
        CompiledPath path = copied.path();
        if (path.length() == 0) {
            return false;
        }
        JsonKeyNode key = table.keysOfPaths[index];
        if (key == null || path.hasWildcard()) {
            key = keyOf(path, table.copiedKeys, from);
            table.keysOfPaths[index] = key;
        }
        copyValue(table, key, node);
        return true;
    }

    private JsonKeyNode keyOf(CompiledPath path, JsonKeyNode root, int from) {
        JsonKeyNode key = root;
        int parent = from;
        for (int step = 0; step < path.length(); step++) {
            int child = path.follow(tape, parent, step);
            String name = path.key(step);
            if (name.equals(CompiledPath.WILDCARD)) {
                name = tape.isObject(parent) ? tape.name(child) : "0";
            }
            key = key.child(null, name);
            parent = child;
        }
        return key;
    }

    private boolean copyMembers(MappedTable table, JsonKeyNode object, int node) throws IOException {
        JsonKeyNode previous = null;
        for (int member = node + 1; member < tape.end(node); member = tape.end(member)) {
            previous = object.child(previous, tape.name(member));
            copyValue(table, previous, member);
        }
        return previous != null;
    }

    private void copyValue(MappedTable table, JsonKeyNode key, int node) throws IOException {
        if (tape.isObject(node)) {
            copyMembers(table, key, node);
            return;
        }
        ColumnWriter column = node != message.readings && claim(node) ? key.column() : null;
        if (column != null && !table.hasRule(column)) {
            tape.readValue(node, value);
            table.putCopied(column, value);
        }
    }

    private boolean claim(int node) {
        if (paths.size() == 1) {
            return true;
        }
        if (node >= copiedToRow.length) {
            copiedToRow = Arrays.copyOf(copiedToRow, node + 1 + node / 2);
        }
        boolean first = copiedToRow[node] != row;
        copiedToRow[node] = row;
        return first;
    }
}
