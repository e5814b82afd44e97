package tarn.query.engine.join.asof;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.plan.AggregateNode;
import tarn.api.plan.AsOfJoinNode;
import tarn.api.plan.JoinNode;
import tarn.api.plan.PlanNode;
import tarn.api.plan.ScanNode;
import tarn.api.plan.SortNode;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Op;
import tarn.columns.expression.VectorComparisons;
import tarn.query.engine.join.filter.RuntimeFilter;
import tarn.query.engine.join.filter.RuntimeFilters;
import tarn.query.engine.operator.OperatorContext;

/** Narrows the right side of an as-of join to the rows that its left rows can match. */
record AsOfNarrowing(AsOfJoinNode node, OperatorContext context) {
    private static final Expr.Ref PARTIAL_TIME = new Expr.Ref("#partial time", ColumnType.TIMESTAMP);
    private static final Expr.Ref NEAREST_TIME = new Expr.Ref("#nearest time", ColumnType.TIMESTAMP);

    /**
     * @param left the first left rows
     * @param isAll whether there are no others
     */
    PlanNode narrowRight(Block left, boolean isAll) {
        List<RuntimeFilter> filters = new ArrayList<>();
        if (isAll) {
            for (JoinNode.JoinKey key : node.keys()) {
                filters.addAll(RuntimeFilters.forKey(key.right(), key.left(), key.nullsMatch(), left));
            }
            filters.addAll(RuntimeFilters.forBound(
                    node.rightTime(), VectorComparisons.mirror(node.comparison()), node.leftTime(), left));
        }
        PlanNode right = RuntimeFilter.applyAll(filters, node.right());
        return RuntimeFilter.applyAll(findStart(right, left), right);
    }

    /**
     * Asks the sites for each key's nearest time before the first left row. No row before the earliest of those can be
     * a match. The question is an aggregate, which summaries answer without reading most rows.
     */
    private List<RuntimeFilter> findStart(PlanNode right, Block left) {
        boolean rising = node.comparison() == Op.GREATER || node.comparison() == Op.GREATER_OR_EQUAL;
        List<RuntimeFilter> first = RuntimeFilters.forBound(node.rightTime(), node.comparison(), node.leftTime(), left);
        if (first.isEmpty()
                || node.rightTime().type() != ColumnType.TIMESTAMP
                || !((right instanceof SortNode sort && sort.limit() == Fragment.Select.ALL ? sort.input() : right)
                        instanceof ScanNode scan)
                || !(scan.fragment().shape() instanceof Fragment.Select select)
                || select.limit() != Fragment.Select.ALL) {
            return List.of();
        }
        UnaryOperator<Expr> stored = expr -> expr.replaceColumns(
                column -> select.outputs().get(scan.columns().indexOf(column)));
        Expr time = stored.apply(node.rightTime());
        List<Expr> keys =
                node.keys().stream().map(key -> stored.apply(key.right())).toList();
        if (!(time instanceof Expr.Ref) || !keys.stream().allMatch(Expr.Ref.class::isInstance)) {
            return List.of();
        }
        Expr firstTime = first.get(0).constants().get(0);
        List<Aggregate> nearest = List.of(new Aggregate(rising ? Aggregate.Kind.MAX : Aggregate.Kind.MIN, time, null));
        Fragment fragment = new Fragment(
                        scan.fragment().table(), scan.fragment().filter(), new Fragment.Group(keys, nearest))
                .and(Expr.test(rising ? Op.LESS : Op.GREATER, time, firstTime));
        List<Block> start = new ArrayList<>();
        context.run(farthest(scan.source(), fragment, keys, nearest, rising), start::add);
        return RuntimeFilters.forBound(
                node.rightTime(), rising ? Op.GREATER_OR_EQUAL : Op.LESS_OR_EQUAL, NEAREST_TIME, start.get(0));
    }

    /** Merges the sites' times by key, and takes the one that lies farthest from the left rows. */
    private static PlanNode farthest(
            ScanNode.TableSource source, Fragment fragment, List<Expr> keys, List<Aggregate> nearest, boolean rising) {
        List<Expr.Ref> columns = new ArrayList<>();
        keys.forEach(key -> columns.add(new Expr.Ref("#key " + columns.size(), key.type())));
        List<Expr> groups = List.copyOf(columns);
        columns.add(PARTIAL_TIME);
        PlanNode byKey = new AggregateNode(
                new ScanNode(source, fragment, columns), groups, nearest, List.of(PARTIAL_TIME), columns);
        Aggregate farthest = new Aggregate(rising ? Aggregate.Kind.MIN : Aggregate.Kind.MAX, PARTIAL_TIME, null);
        return new AggregateNode(byKey, List.of(), List.of(farthest), List.of(), List.of(NEAREST_TIME));
    }
}
