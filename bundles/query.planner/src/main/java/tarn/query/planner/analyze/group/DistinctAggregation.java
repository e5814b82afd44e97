package tarn.query.planner.analyze.group;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tarn.api.plan.AggregateNode;
import tarn.api.plan.JoinNode;
import tarn.api.plan.PlanNode;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.query.planner.analyze.bind.Analysis;

/**
 * Plans aggregates with DISTINCT in two levels: the first groups by their inputs too, and the second aggregates what is
 * left. Each set of inputs reads the rows anew, and the results are joined on the keys.
 */
final class DistinctAggregation {
    private final Analysis analysis;
    private final List<Expr> keys;
    private final Map<Set<Expr>, Map<Aggregate, Expr.Ref>> byInputs = new LinkedHashMap<>();

    DistinctAggregation(Analysis analysis, List<Expr> keys) {
        this.analysis = analysis;
        this.keys = keys;
    }

    void add(Aggregate aggregate, Expr.Ref column) {
        Set<Expr> inputs = new LinkedHashSet<>(List.of(aggregate.argument()));
        aggregate.inputs().stream()
                .filter(input -> !(input instanceof Expr.Literal))
                .forEach(inputs::add);
        byInputs.computeIfAbsent(inputs, added -> new LinkedHashMap<>()).put(aggregate, column);
    }

    boolean isEmpty() {
        return byInputs.isEmpty();
    }

    /** @param others the groups with the other aggregates, under the keys' columns; null if there are none */
    PlanNode plan(PlanNode rows, List<Expr.Ref> keyColumns, @Nullable PlanNode others) {
        PlanNode plan = others;
        for (Map.Entry<Set<Expr>, Map<Aggregate, Expr.Ref>> level : byInputs.entrySet()) {
            PlanCopier copier = new PlanCopier(analysis.columns());
            if (plan == null) {
                plan = twoLevels(rows, copier, level.getKey(), level.getValue(), keyColumns);
            } else {
                analysis.limits().countCopy(rows);
                List<Expr.Ref> copiedKeys = columnsFor(keys);
                PlanNode groups = twoLevels(copier.copy(rows), copier, level.getKey(), level.getValue(), copiedKeys);
                List<JoinNode.JoinKey> joinKeys = IntStream.range(0, keys.size())
                        .mapToObj(i -> new JoinNode.JoinKey(keyColumns.get(i), copiedKeys.get(i), true))
                        .toList();
                // A value may hold through a bucket that has no rows, so the left side can have more groups.
                plan = new JoinNode(JoinNode.JoinKind.LEFT, plan, groups, joinKeys, null, null, false);
            }
        }
        return Objects.requireNonNull(plan);
    }

    private PlanNode twoLevels(
            PlanNode rows,
            PlanCopier copier,
            Set<Expr> inputs,
            Map<Aggregate, Expr.Ref> aggregates,
            List<Expr.Ref> keyColumns) {
        List<Expr> innerKeys =
                Stream.concat(keys.stream(), inputs.stream()).distinct().toList();
        List<Expr.Ref> inner = columnsFor(innerKeys);
        PlanNode distinct = new AggregateNode(
                rows, innerKeys.stream().map(copier::translate).toList(), List.of(), List.of(), inner);
        List<Aggregate> outer = aggregates.keySet().stream()
                .map(aggregate -> aggregate.mapInputs(
                        input -> input instanceof Expr.Literal ? input : inner.get(innerKeys.indexOf(input))))
                .toList();
        List<Expr.Ref> columns =
                Stream.concat(keyColumns.stream(), aggregates.values().stream()).toList();
        return new AggregateNode(distinct, List.copyOf(inner.subList(0, keys.size())), outer, List.of(), columns);
    }

    private List<Expr.Ref> columnsFor(List<Expr> values) {
        return values.stream().map(analysis.columns()::holding).toList();
    }
}
