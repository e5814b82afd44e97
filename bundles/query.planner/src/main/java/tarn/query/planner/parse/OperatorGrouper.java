package tarn.query.planner.parse;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;
import tarn.query.planner.lex.SqlToken;
import tarn.query.planner.parse.CallForms.CallHead;
import tarn.query.planner.parse.SqlOperator.Binding;
import tarn.query.planner.parse.SqlOperator.Precedence;
import tarn.query.planner.syntax.SyntaxNode;

/**
 * Adds parentheses to one expression wherever JSQLParser would group it otherwise than PostgreSQL does, or refuse it.
 * An operator waits on a stack until one that binds less tightly ends its last operand.
 */
final class OperatorGrouper {
    private final TokenStream tokens;
    private final MaskedSql out;
    private final Deque<WaitingOperator> waiting = new ArrayDeque<>();

    /** The first piece of the latest operand, which reaches to the end of the text. */
    private int start;

    private Binding binding = Binding.PRIMARY;

    /** @param start the first piece of the expression that the operator is the root of */
    private record WaitingOperator(SqlOperator operator, SqlToken token, int start, Arity arity) {}

    private enum Arity {
        PREFIX,
        INFIX,
        /** BETWEEN before its AND. */
        UNFINISHED,
        /** LIKE after its ESCAPE. */
        ESCAPED
    }

    OperatorGrouper(TokenStream tokens, MaskedSql out) {
        this.tokens = tokens;
        this.out = out;
    }

    /** Notes that an operand has been added, from the given piece on. */
    void operand(int firstPiece, Binding operandBinding) {
        start = firstPiece;
        binding = operandBinding;
    }

    /** Makes the latest operand the first argument of a call. The caller adds the closing parenthesis. */
    void openCall(CallHead head, SqlToken token) {
        out.enclose(out.placeholder(head, token) + " ( ", start, out.size(), "");
        binding = Binding.PRIMARY;
    }

    void prefix(SqlOperator operator, SqlToken token) {
        tokens.descend();
        waiting.push(new WaitingOperator(operator, token, out.size(), Arity.PREFIX));
        out.add(operator.spelling(), token);
    }

    /** Adds an operator that follows an operand. */
    void infix(SqlOperator operator, SqlToken token) {
        while (bindsBefore(operator)) {
            reduce();
        }
        WaitingOperator top = waiting.peek();
        if (operator.is("and") && top != null && top.arity == Arity.UNFINISHED) {
            resume(operator, token, Arity.INFIX);
        } else if (operator.is("escape")) {
            if (top == null || !top.operator.isLike() || top.arity != Arity.INFIX) {
                throw tokens.errorAt(token, "ESCAPE must follow the pattern of a LIKE.");
            }
            resume(operator, token, Arity.ESCAPED);
        } else {
            if (operator.call() == null) {
                // JSQLParser chains its operators from the left, but takes one predicate at a time.
                encloseIf(binding.compareTo(operator.binding()) < 0
                        || (binding == Binding.PREDICATE && operator.binding() == Binding.PREDICATE));
            }
            out.add(operator.spelling(), token);
            if (operator.isPostfix()) {
                binding = Binding.PREDICATE;
            } else {
                waiting.push(new WaitingOperator(
                        operator, token, start, operator.is("between") ? Arity.UNFINISHED : Arity.INFIX));
            }
        }
    }

    private boolean bindsBefore(SqlOperator next) {
        WaitingOperator top = waiting.peek();
        if (top == null || top.arity == Arity.UNFINISHED) {
            return false;
        }
        int order = top.operator.precedence().compareTo(next.precedence());
        if (order == 0 && next.precedence() == Precedence.COMPARISON) {
            throw tokens.errorAt(
                    tokens.peek(-1), "Comparisons cannot be chained. Join them with AND, or use parentheses.");
        }
        return order > 0 || (order == 0 && !next.is("escape"));
    }

    /** Ends the middle operand of BETWEEN or LIKE. */
    private void resume(SqlOperator keyword, SqlToken token, Arity arity) {
        WaitingOperator top = waiting.pop();
        encloseIf(binding != Binding.PRIMARY);
        out.add(keyword.spelling(), token);
        waiting.push(new WaitingOperator(top.operator, top.token, top.start, arity));
    }

    /** Ends the last operand of the latest operator. */
    void reduce() {
        WaitingOperator top = waiting.pop();
        if (top.arity == Arity.UNFINISHED) {
            throw tokens.peek(-1).is("symmetric")
                    ? tokens.unexpected("")
                    : tokens.errorAt(top.token, "BETWEEN lacks its AND. Write: x between low and high.");
        }
        if (top.arity == Arity.PREFIX) {
            tokens.ascend();
        }
        Function<List<SyntaxNode>, SyntaxNode> call = top.operator.call();
        if (call == null) {
            // JSQLParser would end a bound of BETWEEN after a subquery that it begins with.
            encloseIf(
                    top.operator.is("between")
                            ? binding != Binding.PRIMARY
                            : binding.compareTo(top.operator.binding()) <= 0);
            operand(top.start, top.arity == Arity.ESCAPED ? Binding.OPEN_ENDED : top.operator.binding());
        } else {
            start = top.start;
            openCall(new CallHead(2, false, call), top.token);
            out.add(")");
        }
    }

    void finish() {
        while (!waiting.isEmpty()) {
            reduce();
        }
    }

    private void encloseIf(boolean needed) {
        if (needed) {
            out.enclose("( ", start, out.size(), " )");
        }
    }
}
