package tarn.query.planner.parse;

import java.util.ArrayList;
import java.util.List;
import tarn.query.planner.syntax.SqlLiterals;
import tarn.query.planner.syntax.SyntaxNode;

/** Reads PostgreSQL's text of an array, such as {@code '{axis,0}'}. */
final class ArrayLiterals {
    private ArrayLiterals() {}

    /** Throws IllegalArgumentException, with a message for the user, if the node is no such text. */
    static List<SyntaxNode> elements(SyntaxNode literal) {
        String array = CallForms.constant(literal) instanceof String text ? text.strip() : "";
        if (!array.startsWith("{") || !array.endsWith("}")) {
            throw new IllegalArgumentException("Write the list or path in quotes and braces, as in '{axis,0}'.");
        }
        String inside = array.substring(1, array.length() - 1);
        List<SyntaxNode> elements = new ArrayList<>();
        StringBuilder element = new StringBuilder();
        boolean quoted = false;
        int start = 0;
        int kept = 0;
        for (int i = 0; i < inside.length(); i++) {
            char c = inside.charAt(i);
            if (c == '"') {
                quoted = !quoted;
            } else if (c == ',' && !quoted) {
                elements.add(valueOf(inside.substring(start, i), element.substring(0, kept)));
                element.setLength(0);
                start = i + 1;
                kept = 0;
            } else if (quoted || !Character.isWhitespace(c)) {
                kept = element.append(c == '\\' && i + 1 < inside.length() ? inside.charAt(++i) : c)
                        .length();
            } else if (kept > 0) {
                element.append(c);
            }
        }
        if (!inside.isBlank()) {
            elements.add(valueOf(inside.substring(start), element.substring(0, kept)));
        }
        return elements;
    }

    private static SyntaxNode valueOf(String written, String text) {
        return written.strip().equalsIgnoreCase("null")
                ? SyntaxNode.NULL
                : new SyntaxNode.Constant(SqlLiterals.text(text));
    }
}
