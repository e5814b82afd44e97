package tarn.query.planner.parse;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import tarn.api.query.Op;
import tarn.columns.expression.Expressions;
import tarn.query.planner.syntax.SqlLiterals;
import tarn.query.planner.syntax.SyntaxNode;

/** Reads PostgreSQL's arrays, and spells out {@code x op ANY (array)} and ALL as a test of each element. */
final class ArrayForms {
    // No function can have these names.
    private static final String ANY = "any of";
    private static final String ALL = "all of";

    private ArrayForms() {}

    /** Stands for the right side until its operator is converted. */
    static SyntaxNode quantified(boolean all, List<SyntaxNode> elements) {
        return CallForms.call(all ? ALL : ANY, elements);
    }

    static boolean isQuantified(SyntaxNode right) {
        return right instanceof SyntaxNode.Call call
                && (call.name().equals(ANY) || call.name().equals(ALL));
    }

    /** {@code = ANY} is IN and {@code <> ALL} is NOT IN, by which the stores can prune. */
    static SyntaxNode compare(SyntaxNode left, Op comparison, SyntaxNode.Call array) {
        if (comparison != (array.name().equals(ALL) ? Op.NOT_EQUAL : Op.EQUAL)) {
            return testEach(array, element -> SyntaxNode.operation(comparison, left, element));
        }
        SyntaxNode in = new SyntaxNode.Operation(Op.IN, Expressions.concat(List.of(left), array.arguments()));
        return comparison == Op.EQUAL ? in : SyntaxNode.operation(Op.NOT, in);
    }

    static SyntaxNode testEach(SyntaxNode.Call array, UnaryOperator<SyntaxNode> test) {
        boolean all = array.name().equals(ALL);
        List<SyntaxNode> tests = array.arguments().stream().map(test).toList();
        return switch (tests.size()) {
            case 0 -> new SyntaxNode.Constant(all ? SqlLiterals.TRUE : SqlLiterals.FALSE);
            case 1 -> tests.get(0);
            default -> new SyntaxNode.Operation(all ? Op.AND : Op.OR, tests);
        };
    }

    /** Reads {@code '{axis,0}'}. Throws IllegalArgumentException, with a message for the user, for any other node. */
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
