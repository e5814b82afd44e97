package tarn.query.planner.parse;

import java.util.List;
import java.util.function.UnaryOperator;
import tarn.api.query.Op;
import tarn.columns.expression.Expressions;
import tarn.query.planner.syntax.SqlLiterals;
import tarn.query.planner.syntax.SyntaxNode;

/** Spells out {@code x op ANY (array)} and {@code x op ALL (array)} as a test of each element. */
final class QuantifiedArrays {
    // No function can have these names.
    private static final String ANY = "any of";
    private static final String ALL = "all of";

    private QuantifiedArrays() {}

    /** Stands for the right side until its operator is converted. */
    static SyntaxNode of(boolean all, List<SyntaxNode> elements) {
        return CallForms.call(all ? ALL : ANY, elements);
    }

    static boolean isOne(SyntaxNode right) {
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
}
