package tarn.query.planner.optimize;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.plan.AsOfJoinNode;
import tarn.api.plan.FilterNode;
import tarn.api.plan.JoinNode;
import tarn.api.plan.JoinNode.JoinKind;
import tarn.api.plan.PlanNode;
import tarn.api.plan.ProjectNode;
import tarn.api.plan.ScanNode;
import tarn.api.plan.SetOperationNode;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Op;
import tarn.columns.expression.Expressions;
import tarn.query.planner.rewrite.BucketSpellings;
import tarn.query.planner.rewrite.ColumnIds;
import tarn.query.planner.rewrite.FailureAnalysis;
import tarn.query.planner.rewrite.Inliner;
import tarn.query.planner.rewrite.NullAnalysis;
import tarn.query.planner.rewrite.Plans;
import tarn.query.planner.rewrite.RowEstimator;

/**
 * Rewrites a plan so that it returns partial groups. A join repeats a partial group as it would each of its rows, so
 * the side that the aggregates read can be grouped first, by all that is read of it further up.
 *
 * @param needsKeys whether a row for no rows, which a scan without keys may return, would show in the result
 * @param optional whether the rows are no worse than groups, if each row is likely to be a group of its own
 */
record PartialGrouper(ColumnIds ids, RowEstimator estimator, boolean needsKeys, boolean optional) {
    /** These ignore repeats and take a value as a state, so they may read the side that is not grouped. */
    private static final Set<Aggregate.Kind> ARGUMENT_IS_STATE =
            Set.of(Aggregate.Kind.MIN, Aggregate.Kind.MAX, Aggregate.Kind.COUNT_DISTINCT);

    /** A plan, and what gives the keys and the aggregates' states in each of its rows. */
    record PartialGroups(PlanNode node, List<Expr> keys, List<Expr> states) {}

    /** Null if the groups cannot be made at the sites, or would not be worth it. */
    @Nullable
    PartialGroups group(PlanNode node, List<Expr> keys, List<Aggregate> aggregates) {
        List<Expr> read = Expressions.concat(keys, Plans.inputsOf(aggregates));
        Fragment.Select select = Plans.plainSelect(node);
        if (select != null || node instanceof ProjectNode) {
            Inliner inliner = new Inliner(node.columns(), select != null ? select.outputs() : node.expressions());
            if (!inliner.fits(read)) {
                return null;
            }
            return node instanceof ScanNode scan
                    ? groupScan(scan, inliner.inline(keys), inliner.inlineAggregates(aggregates))
                    : group(node.inputs().get(0), inliner.inline(keys), inliner.inlineAggregates(aggregates));
        }
        if (node instanceof FilterNode filter && !FailureAnalysis.anyCanFail(read)) {
            return groupFiltered(filter, keys, aggregates);
        }
        if (node instanceof JoinNode join
                && !join.lateral()
                && !FailureAnalysis.anyCanFail(Plans.inputsOf(aggregates))) {
            return groupJoin(join, keys, aggregates);
        }
        if (node instanceof AsOfJoinNode join && !FailureAnalysis.anyCanFail(Plans.inputsOf(aggregates))) {
            JoinNode ranges = AsOfRanges.asRangeJoin(join, ids);
            JoinNode perRow = ranges == null ? null : asScanPerRange(ranges);
            return perRow == null ? null : groupSide(perRow, 1, keys, aggregates);
        }
        return Plans.isUnionAll(node) ? groupUnion(node, keys, aggregates) : null;
    }

    private @Nullable PartialGroups groupScan(ScanNode scan, List<Expr> keys, List<Aggregate> aggregates) {
        Map<Expr, Expr.Ref> siteKeys = new LinkedHashMap<>();
        UnaryOperator<Expr> atSites = key -> siteKeys.computeIfAbsent(key, added -> ids.next(added.type()));
        List<Expr> merged = Expressions.map(keys, key -> BucketSpellings.splitAtBuckets(key, atSites));
        if (optional && siteKeys.keySet().stream().anyMatch(RowEstimator::isNearlyUnique)) {
            return null;
        }
        if (needsKeys && siteKeys.isEmpty()) {
            siteKeys.put(Expressions.TRUE, ids.next(ColumnType.BOOL));
        }
        List<Expr.Ref> states = aggregates.stream()
                .flatMap(aggregate -> aggregate.stateTypes().stream())
                .map(ids::next)
                .toList();
        Fragment.Group shape = new Fragment.Group(List.copyOf(siteKeys.keySet()), aggregates);
        List<Expr.Ref> columns = Expressions.concat(List.copyOf(siteKeys.values()), states);
        return new PartialGroups(Plans.reshape(scan, shape, columns), merged, List.copyOf(states));
    }

    private @Nullable PartialGroups groupFiltered(FilterNode filter, List<Expr> keys, List<Aggregate> aggregates) {
        PartialGroups input = group(filter.input(), Expressions.concat(keys, List.of(filter.condition())), aggregates);
        return input == null
                ? null
                : new PartialGroups(
                        new FilterNode(input.node, input.keys.get(keys.size())),
                        input.keys.subList(0, keys.size()),
                        input.states);
    }

    private @Nullable PartialGroups groupUnion(PlanNode union, List<Expr> keys, List<Aggregate> aggregates) {
        List<PlanNode> inputs = new ArrayList<>();
        for (PlanNode input : union.inputs()) {
            Inliner inliner = Inliner.of(union, input);
            PartialGroups partial = group(input, inliner.inline(keys), inliner.inlineAggregates(aggregates));
            if (partial == null) {
                return null;
            }
            List<Expr> values = Expressions.concat(partial.keys, partial.states);
            inputs.add(new ProjectNode(partial.node, values, ids.nextFor(values)));
        }
        List<Expr.Ref> columns = ids.nextFor(inputs.get(0).columns());
        List<Expr> values = List.copyOf(columns);
        return new PartialGroups(
                new SetOperationNode(SetOperationNode.SetOperator.UNION, true, inputs, columns),
                values.subList(0, keys.size()),
                values.subList(keys.size(), values.size()));
    }

    private @Nullable PartialGroups groupJoin(JoinNode join, List<Expr> keys, List<Aggregate> aggregates) {
        PartialGroups groups = groupSide(join, 0, keys, aggregates);
        JoinNode perRow = groups == null ? asScanPerRange(join) : null;
        if (perRow != null) {
            groups = groupSide(perRow, 1, keys, aggregates);
        }
        return groups != null ? groups : groupSide(join, 1, keys, aggregates);
    }

    /** A join with a few ranges of time, such as batches, as a scan of the left side for each; null for others. */
    private @Nullable JoinNode asScanPerRange(JoinNode join) {
        List<Expr> conditions = new ArrayList<>();
        join.keys().forEach(key -> conditions.add(Expr.test(Op.EQUAL, key.left(), key.right())));
        conditions.addAll(Expressions.conjuncts(join.condition()));
        Set<Expr.Ref> own = Plans.columnSet(join.left());
        if (!Set.of(JoinKind.INNER, JoinKind.RIGHT).contains(join.kind())
                || join.keys().stream().anyMatch(JoinNode.JoinKey::nullsMatch)
                || FailureAnalysis.anyCanFail(conditions)
                || conditions.stream().noneMatch(condition -> RowEstimator.picksTimes(condition, own))
                || !estimator.isCheaperPerRow(join.right(), join.left())) {
            return null;
        }
        PlanNode range = ScanFusion.fuse(FilterPushdown.push(join.left(), conditions));
        JoinKind kind = join.kind() == JoinKind.RIGHT ? JoinKind.LEFT : JoinKind.INNER;
        return new JoinNode(kind, join.right(), range, List.of(), null, null, true);
    }

    private @Nullable PartialGroups groupSide(JoinNode join, int side, List<Expr> keys, List<Aggregate> aggregates) {
        if (side == 1 && (join.kind() == JoinKind.SINGLE || join.kind().testsExistence())) {
            return null;
        }
        PlanNode input = join.inputs().get(side);
        Set<Expr.Ref> others = Plans.columnSet(join);
        others.addAll(join.right().columns());
        // To the right side of a lateral join, the left side's columns are constants.
        (join.lateral() ? join : input).columns().forEach(others::remove);
        boolean padded =
                side == 0 ? join.kind().keepsUnmatchedRight() : join.kind().keepsUnmatchedLeft();
        SideValues values = new SideValues(Plans.columnSet(input), others, padded, new LinkedHashMap<>(), ids);
        JoinNode rewritten = join.mapExpressions(values::replace);
        List<Expr> newKeys = Expressions.map(keys, key -> values.replace(BucketSpellings.recognise(key)));
        List<Aggregate> early = new ArrayList<>();
        Map<Aggregate, Expr> late = new HashMap<>();
        for (Aggregate aggregate : aggregates) {
            boolean rightIfPadded =
                    aggregate.equals(Aggregate.COUNT_ROWS) || NullAnalysis.isNull(aggregate.argument(), values.own);
            if (!Expressions.anyReads(aggregate.inputs(), others) && (!padded || rightIfPadded)) {
                early.add(aggregate);
            } else if (ARGUMENT_IS_STATE.contains(aggregate.kind())) {
                late.put(aggregate, values.replace(aggregate.argument()));
            } else {
                return null;
            }
        }
        PartialGroups partial = new PartialGrouper(ids, estimator, needsKeys || padded || !late.isEmpty(), true)
                .group(input, List.copyOf(values.columns.keySet()), early);
        if (partial == null) {
            return null;
        }
        List<Expr.Ref> states = ids.nextFor(partial.states);
        Expr.Ref matched = ids.next(ColumnType.BOOL);
        PlanNode groups = new ProjectNode(
                partial.node,
                Expressions.concat(partial.keys, Expressions.concat(partial.states, List.of(Expressions.TRUE))),
                Expressions.concat(List.copyOf(values.columns.values()), Expressions.concat(states, List.of(matched))));
        return new PartialGroups(
                rewritten.withInputs(side == 0 ? List.of(groups, join.right()) : List.of(join.left(), groups)),
                newKeys,
                statesAfterJoin(aggregates, states.iterator(), late, padded ? matched : null));
    }

    /** Padding has null states, which add nothing, but {@code count(*)} counts it as a row. */
    private static List<Expr> statesAfterJoin(
            List<Aggregate> aggregates, Iterator<Expr.Ref> early, Map<Aggregate, Expr> late, @Nullable Expr matched) {
        List<Expr> states = new ArrayList<>();
        for (Aggregate aggregate : aggregates) {
            if (late.containsKey(aggregate)) {
                states.add(late.get(aggregate));
            } else if (matched != null && aggregate.equals(Aggregate.COUNT_ROWS)) {
                Expr isPadding = Expr.test(Op.IS_NULL, matched);
                states.add(Expressions.when(List.of(isPadding), aggregate.argument(), early.next()));
            } else {
                aggregate.stateTypes().forEach(type -> states.add(early.next()));
            }
        }
        return states;
    }

    /** Gives a column to each largest part of an expression that one side of a join can compute before the join. */
    private record SideValues(
            Set<Expr.Ref> own, Set<Expr.Ref> others, boolean padded, Map<Expr, Expr.Ref> columns, ColumnIds ids) {
        Expr replace(Expr expr) {
            if (!Expressions.reads(expr, own)) {
                return expr;
            }
            boolean early = !Expressions.reads(expr, others)
                    && !FailureAnalysis.canFail(expr)
                    && (!padded || NullAnalysis.isNull(expr, own));
            return early
                    ? columns.computeIfAbsent(expr, added -> ids.next(added.type()))
                    : Expressions.mapOperands(expr, this::replace);
        }
    }
}
