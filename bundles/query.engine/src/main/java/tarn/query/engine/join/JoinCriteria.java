package tarn.query.engine.join;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.plan.JoinNode;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.expression.Expressions;
import tarn.query.engine.join.filter.RuntimeFilter;
import tarn.query.engine.join.filter.RuntimeFilters;

/**
 * A join's condition, split by how each part is tested.
 *
 * @param low says that a right value is below a left one, such as the start of a batch and a reading's time
 * @param high says that a right value is above a left one
 * @param leftFilter reads only the left side
 * @param residual the rest, which is tested for each pair that the others allow
 */
record JoinCriteria(
        List<JoinNode.JoinKey> keys,
        @Nullable JoinComparison low,
        @Nullable JoinComparison high,
        @Nullable Expr leftFilter,
        @Nullable Expr residual) {

    static JoinCriteria of(JoinNode node) {
        List<Expr.Ref> left = node.left().columns();
        List<Expr.Ref> right = node.right().columns();
        List<JoinNode.JoinKey> keys = new ArrayList<>(node.keys());
        List<Expr> leftFilters = new ArrayList<>();
        List<Expr> residuals = new ArrayList<>();
        Map<JoinComparison, Expr> bounds = new LinkedHashMap<>();
        for (Expr part : Expressions.conjuncts(node.condition())) {
            JoinComparison comparison = JoinComparison.of(part, left, right)
                    .or(() -> JoinComparison.ofOpenBound(part, left, right))
                    .orElse(null);
            if (comparison != null && comparison.op() == Op.EQUAL) {
                keys.add(new JoinNode.JoinKey(comparison.left(), comparison.right(), false));
                if (comparison.exact()) {
                    continue;
                }
            } else if (comparison != null && comparison.isRangeBound()) {
                bounds.put(comparison, part);
            }
            (JoinComparison.readsOnly(part, left) ? leftFilters : residuals).add(part);
        }
        JoinComparison low = chooseBound(bounds.keySet(), true, null);
        JoinComparison high = chooseBound(bounds.keySet(), false, low);
        Stream.of(low, high)
                .filter(bound -> bound != null && bound.exact())
                .forEach(bound -> residuals.remove(bounds.get(bound)));
        return new JoinCriteria(keys, low, high, Expressions.and(leftFilters), Expressions.and(residuals));
    }

    /** Prefers a bound that forms a range with another: its partner if it has one already. */
    private static @Nullable JoinComparison chooseBound(
            Set<JoinComparison> bounds, boolean leftIsGreater, @Nullable JoinComparison partner) {
        Set<JoinComparison> partners = partner == null ? bounds : Set.of(partner);
        return bounds.stream()
                .filter(bound -> bound.leftIsGreater() == leftIsGreater)
                .min(Comparator.comparing(bound -> partners.stream().noneMatch(other -> formRange(bound, other))))
                .orElse(null);
    }

    private static boolean formRange(JoinComparison one, JoinComparison other) {
        return one.leftIsGreater() != other.leftIsGreater()
                && (one.left().equals(other.left()) || one.right().equals(other.right()));
    }

    List<JoinComparison> bounds() {
        return Stream.of(low, high).filter(Objects::nonNull).toList();
    }

    /** The residual condition for an index that does not test the bounds. */
    @Nullable
    Expr residualWithBounds() {
        List<Expr> parts = new ArrayList<>();
        bounds().forEach(bound -> parts.add(Expr.test(bound.op(), bound.left(), bound.right())));
        parts.addAll(Expressions.conjuncts(residual));
        return Expressions.and(parts);
    }

    /** Filters that a left row meets if it matches one of these right rows. */
    List<RuntimeFilter> filtersFrom(Block right) {
        List<RuntimeFilter> filters = new ArrayList<>();
        for (JoinNode.JoinKey key : keys) {
            filters.addAll(RuntimeFilters.forKey(key.left(), key.right(), key.nullsMatch(), right));
        }
        for (JoinComparison bound : bounds()) {
            filters.addAll(RuntimeFilters.forBound(bound.left(), bound.op(), bound.right(), right));
        }
        return filters;
    }

    boolean hasRange() {
        return low != null || high != null;
    }

    /** Whether a left row matches either all the right rows that have its keys, or none. */
    boolean onlyKeysReadRight() {
        return !hasRange() && residual == null;
    }

    List<Expr> leftKeys() {
        return keys.stream().map(JoinNode.JoinKey::left).toList();
    }

    List<Expr> rightKeys() {
        return keys.stream().map(JoinNode.JoinKey::right).toList();
    }
}
