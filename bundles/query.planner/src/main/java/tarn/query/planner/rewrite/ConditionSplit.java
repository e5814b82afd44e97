package tarn.query.planner.rewrite;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import tarn.api.query.Expr;

/**
 * Conditions divided into those that move towards the scans and those that stay. One that can fail does not overtake
 * one that stays, which may be its guard.
 */
public record ConditionSplit(List<Expr> moved, List<Expr> kept) {
    public static ConditionSplit of(List<Expr> conditions, Predicate<Expr> canMove) {
        List<Expr> moved = new ArrayList<>();
        List<Expr> kept = new ArrayList<>();
        for (Expr condition : conditions) {
            boolean moves = canMove.test(condition) && (kept.isEmpty() || !FailureAnalysis.canFail(condition));
            (moves ? moved : kept).add(condition);
        }
        return new ConditionSplit(moved, kept);
    }
}
