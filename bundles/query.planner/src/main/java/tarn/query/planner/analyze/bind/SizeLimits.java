package tarn.query.planner.analyze.bind;

import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Supplier;
import tarn.api.error.TarnException;
import tarn.api.plan.PlanNode;
import tarn.api.query.Expr;
import tarn.query.planner.syntax.SqlErrors;

/**
 * Refuses a statement that expands too far. Aliases, BETWEEN, macros, views and WITH all repeat what they stand for.
 */
public final class SizeLimits {
    private static final int MAX_NODES = 200_000;
    private static final int MAX_EXPRESSION_DEPTH = 256;
    private static final int MAX_QUERY_DEPTH = 128;
    private static final int MAX_RELATIONS = 2_000;
    private static final int MAX_PLAN_HEIGHT = 500;
    private static final int MAX_PERIODS = 8;

    private final IdentityHashMap<Expr, Integer> sizes = new IdentityHashMap<>();
    private int nodes;
    private int expressionDepth;
    private int queryDepth;
    private int relations;
    private int periods;

    /** The expressions and columns so far. */
    public int size() {
        return nodes;
    }

    public void count(int added) {
        nodes += added;
        if (nodes > MAX_NODES) {
            throw tooLarge();
        }
    }

    /** Binds one expression, and counts all of it that binding its operands did not. */
    public Expr expression(Supplier<Expr> binder) {
        int before = nodes;
        count(1);
        Expr bound = nested(binder);
        count(Math.max(0, sizeOf(bound) - (nodes - before)));
        return bound;
    }

    /** Analyses one query or entry of FROM. */
    public <T> T relation(Supplier<T> analyzer) {
        if (++relations > MAX_RELATIONS || ++queryDepth > MAX_QUERY_DEPTH) {
            throw tooLarge();
        }
        T result = analyzer.get();
        queryDepth--;
        return result;
    }

    /** Counts a plan that is used once more. */
    public void countCopy(PlanNode plan) {
        relation(() -> {
            plan.expressions().forEach(value -> count(sizeOf(value)));
            return plan;
        });
        plan.inputs().forEach(this::countCopy);
    }

    /** Does work on the operands of an expression. */
    <T> T nested(Supplier<T> work) {
        if (++expressionDepth > MAX_EXPRESSION_DEPTH) {
            throw tooLarge();
        }
        T result = work.get();
        expressionDepth--;
        return result;
    }

    /** The size of an expression as a tree, in which an operand counts each time that it is used. */
    private int sizeOf(Expr value) {
        if (value.operands().isEmpty()) {
            return 1;
        }
        Integer known = sizes.get(value);
        if (known == null) {
            known = 1;
            for (Expr operand : value.operands()) {
                known = Math.min(known + sizeOf(operand), MAX_NODES + 1);
            }
            sizes.put(value, known);
        }
        return known;
    }

    void countPeriod() {
        if (++periods > MAX_PERIODS) {
            throw SqlErrors.semanticError("A statement may use period() " + MAX_PERIODS + " times at most.");
        }
    }

    /** Each step of a plan calls the next, so its height is bounded by the stack. */
    public static void checkHeight(PlanNode plan) {
        List<PlanNode> level = List.of(plan);
        for (int height = 0; !level.isEmpty(); height++) {
            if (height > MAX_PLAN_HEIGHT) {
                throw tooLarge();
            }
            level = level.stream().flatMap(node -> node.inputs().stream()).toList();
        }
    }

    private static TarnException tooLarge() {
        return SqlErrors.syntaxError(
                "The SQL is too large or too deeply nested, with its views and WITH entries put in."
                        + " Simplify it, or split it into several statements.");
    }
}
