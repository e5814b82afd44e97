package tarn.query.planner.analyze.view;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.error.TarnException;
import tarn.api.plan.AggregateNode;
import tarn.api.plan.FilterNode;
import tarn.api.plan.HeldValuesNode;
import tarn.api.plan.PlanNode;
import tarn.api.plan.ProjectNode;
import tarn.api.plan.ScanNode;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.MaterializedView;
import tarn.api.query.Op;
import tarn.api.query.ViewStates;
import tarn.columns.expression.ExpressionSimplifier;
import tarn.columns.expression.Expressions;
import tarn.query.planner.rewrite.BucketSpellings;
import tarn.query.planner.rewrite.ColumnIds;
import tarn.query.planner.rewrite.Inliner;
import tarn.query.planner.rewrite.Plans;
import tarn.query.planner.syntax.SqlErrors;

/**
 * The step of a materialized view's plan that groups the table's rows. It becomes a merge of partial groups, which the
 * sites can store. Whatever follows it, such as HAVING, is computed anew by each query.
 *
 * <p>Stored states go by position, so the order of the fragment's keys and aggregates is part of the stored format.
 */
public final class ViewGrouping {
    private static final String ADD_BUCKET = "Group by a time bucket, such as time_bucket('1 hour', timestamp).";

    private final PlanNode plan;
    private final AggregateNode grouping;
    private final ScanNode scan;
    private final List<Expr> siteKeys = new ArrayList<>();
    private List<Expr> conditions = List.of();
    private List<Expr> keys;
    private List<Aggregate> aggregates;

    /** @throws TarnException that names what the view cannot keep exactly */
    public ViewGrouping(PlanNode analyzed) {
        plan = Plans.rewriteUp(analyzed, node -> node.mapExpressions(ExpressionSimplifier::simplify));
        List<PlanNode> nodes = nodesOf(plan).toList();
        if (nodes.stream().anyMatch(HeldValuesNode.class::isInstance)) {
            throw refusal(
                    "aggregates of held values, such as time_avg(), which need the readings of other buckets",
                    "Keep first(), last() or avg() instead.");
        }
        List<PlanNode> scans = nodes.stream().filter(ScanNode.class::isInstance).toList();
        if (scans.size() != 1) {
            throw refusal(
                    "a join, a subquery, a set operation, or DISTINCT in only some aggregates other than count()",
                    "Read one table once, and do the rest in the query that reads the view.");
        }
        scan = (ScanNode) scans.get(0);
        grouping = (AggregateNode) nodes.stream()
                .filter(node -> node instanceof AggregateNode && Plans.contains(node, ScanNode.class::isInstance))
                .reduce((upper, lower) -> lower)
                .orElseThrow(() -> refusal("rows that are not grouped", ADD_BUCKET));
        keys = grouping.keys();
        aggregates = grouping.aggregates();
        descend(grouping.input());
        keys.forEach(key -> BucketSpellings.splitAtBuckets(key, part -> {
            if (!siteKeys.contains(part)) {
                siteKeys.add(part);
            }
            return part;
        }));
        if (ViewStates.bucketKey(group()) < 0) {
            throw refusal("groups without a time bucket", ADD_BUCKET);
        }
    }

    static TarnException refusal(String what, String remedy) {
        return SqlErrors.semanticError("A materialized view cannot have " + what + ". " + remedy);
    }

    private static Stream<PlanNode> nodesOf(PlanNode node) {
        return Stream.concat(Stream.of(node), node.inputs().stream().flatMap(ViewGrouping::nodesOf));
    }

    /** Rewrites the keys, aggregates and conditions step by step, until they read the table's own columns. */
    private void descend(PlanNode node) {
        if (node instanceof FilterNode filter) {
            conditions = Expressions.concat(Expressions.conjuncts(filter.condition()), conditions);
        } else if (node instanceof ProjectNode project) {
            inline(Inliner.of(project));
        } else if (node instanceof ScanNode) {
            inline(Inliner.of(scan));
        } else {
            throw refusal(
                    "a join, a subquery, a window function, ORDER BY or LIMIT before its rows are grouped",
                    "Do that in the query that reads the view.");
        }
        node.inputs().forEach(this::descend);
    }

    private void inline(Inliner inliner) {
        if (!inliner.fits(Expressions.concat(Expressions.concat(keys, conditions), Plans.inputsOf(aggregates)))) {
            throw refusal("a bundle's cast, or so large an expression, before its rows are grouped", "Simplify it.");
        }
        conditions = inliner.inline(conditions);
        keys = inliner.inline(keys);
        aggregates = inliner.inlineAggregates(aggregates);
    }

    private Fragment.Group group() {
        return new Fragment.Group(List.copyOf(siteKeys), aggregates);
    }

    public String table() {
        return scan.source().table();
    }

    /** Refuses what is exact today, but would not be once a column of integers has become one of floats. */
    public void checkStatesCanWiden() {
        for (Aggregate aggregate : aggregates) {
            if (ViewStates.dependsOnType(aggregate) && aggregate.argument().type() == ColumnType.INT) {
                throw refusal(
                        "percentile_disc() of integers, since their column may become one of floats",
                        "Order by cast(… as float).");
            }
        }
    }

    /** The table's columns that the query names, without the system columns. */
    public List<Column> reads() {
        Inliner stored = Inliner.of(scan);
        List<Expr> named = nodesOf(plan)
                .filter(node -> !(node instanceof ScanNode))
                .flatMap(node -> Expressions.columnsOf(node.expressions()).stream())
                .map(stored::inline)
                .toList();
        return Expressions.columnsOf(named).stream()
                .filter(column -> !Plans.isId(column))
                .map(column -> new Column(column.name(), column.type()))
                .filter(column -> !Column.SYSTEM.contains(column))
                .toList();
    }

    /**
     * The plan, reading the view's partial groups in place of the table's rows.
     *
     * @param cutoff the earliest bucket that the view's retention keeps
     */
    public PlanNode overStates(MaterializedView view, boolean main, OptionalLong cutoff, ColumnIds ids) {
        ViewStates states = new ViewStates(view, new Fragment(table(), Expressions.and(conditions), group()));
        List<Expr.Ref> columns = ids.nextFor(states.columns());
        PlanNode partials = new ScanNode(
                new ScanNode.TableSource(view.dbms(), table(), main, states),
                new Fragment(
                        view.name(), null, new Fragment.Select(List.copyOf(states.columns()), List.of(), Plans.ALL)),
                columns);
        if (cutoff.isPresent()) {
            Expr earliest = new Expr.Literal(ColumnType.TIMESTAMP, cutoff.getAsLong());
            partials = new FilterNode(
                    partials, Expr.test(Op.GREATER_OR_EQUAL, columns.get(ViewStates.bucketKey(group())), earliest));
        }
        PlanNode merge = new AggregateNode(
                partials,
                Expressions.map(
                        keys, key -> BucketSpellings.splitAtBuckets(key, part -> columns.get(siteKeys.indexOf(part)))),
                aggregates,
                List.copyOf(columns.subList(siteKeys.size(), columns.size())),
                grouping.columns());
        return Plans.rewriteUp(plan, node -> node.equals(grouping) ? merge : node);
    }
}
