package tarn.query.planner.analyze;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.plan.AggregateNode;
import tarn.api.plan.FilterNode;
import tarn.api.plan.LimitNode;
import tarn.api.plan.PlanNode;
import tarn.api.plan.ProjectNode;
import tarn.api.plan.ScanNode;
import tarn.api.plan.ScanNode.TableSource;
import tarn.api.plan.SortKey;
import tarn.api.plan.SortNode;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Sort;
import tarn.api.sql.PlanningContext;
import tarn.api.sql.QueryPlan;
import tarn.api.sql.QueryPlan.ColumnCast;
import tarn.api.sql.QueryPlan.ResultColumn;
import tarn.kit.schema.IdentifierRules;
import tarn.query.planner.analyze.ExpressionBinder.BindingScope;
import tarn.query.planner.syntax.SelectStatement;
import tarn.query.planner.syntax.SelectStatement.OrderByItem;
import tarn.query.planner.syntax.SelectStatement.SelectListItem;
import tarn.query.planner.syntax.SqlErrors;
import tarn.query.planner.syntax.SyntaxNode;

/** Builds the plan of one statement: the fragment that the stores run, and the steps that follow the merge. */
public final class PlanBuilder {
    private static final List<ColumnCast> AS_DATE = List.of(new ColumnCast("datetime", "%Y-%m-%d"));

    private final SelectStatement statement;
    private final PlanningContext context;
    private final TableSource table;
    private final ExpressionBinder binder;
    private final List<SelectListItem> items;
    private final List<ResultColumn> resultColumns = new ArrayList<>();
    private final Set<String> columnNames = new HashSet<>();
    private final List<Expr> outputs = new ArrayList<>();
    private final List<Sort> order = new ArrayList<>();
    private Expr.@Nullable Bucket bucket;

    public PlanBuilder(SelectStatement statement, TableSource table, Schema schema, PlanningContext context) {
        this.statement = statement;
        this.context = context;
        this.table = table;
        this.binder = new ExpressionBinder(statement, table, schema, context);
        this.items = statement.items().stream()
                .flatMap(item -> expandStar(item, schema))
                .toList();
    }

    public QueryPlan build() {
        Expr where = bindCondition(statement.where(), new BindingScope("WHERE", null, true));
        GroupingColumns grouping = new GroupingColumns(bindGroupKeys(where));
        bindSelectList(grouping);
        Expr having = bindCondition(statement.having(), new BindingScope("HAVING", grouping, true));
        bindOrderBy(grouping, where);
        boolean grouped = bucket != null || !statement.groupBy().isEmpty() || grouping.hasAggregates();
        if (having != null && !grouped) {
            throw SqlErrors.semanticError("HAVING needs GROUP BY or an aggregate. To filter rows, use WHERE.");
        }
        List<Fragment> steps = new ArrayList<>();
        Expr filter = where;
        if (grouped) {
            if (!statement.distinct()) {
                grouping.keys().forEach(key -> addSortKey(key, false, true));
            }
            outputs.replaceAll(grouping::rewriteOverMergedRows);
            steps.add(new Fragment(table.table(), where, grouping.shape()));
            filter = having == null ? null : grouping.rewriteOverMergedRows(having);
        }
        if (statement.distinct()) {
            steps.add(new Fragment(table.table(), filter, groupByOutputs()));
            filter = null;
        }
        long limit = statement.limit() + Math.min(statement.offset(), Fragment.Select.ALL - statement.limit());
        steps.add(new Fragment(
                table.table(), filter, new Fragment.Select(List.copyOf(outputs), List.copyOf(order), limit)));
        PlanNode root = null;
        for (Fragment step : steps) {
            root = planStep(root, step);
        }
        root = new LimitNode(Objects.requireNonNull(root), statement.offset(), statement.limit());
        List<Expr.Ref> shown = root.columns().subList(0, resultColumns.size());
        return new QueryPlan(new ProjectNode(root, List.copyOf(shown), shown), List.copyOf(resultColumns));
    }

    private PlanNode planStep(@Nullable PlanNode input, Fragment step) {
        PlanNode node =
                input == null ? new ScanNode(table, step, numbered(step.shape().types())) : input;
        if (input != null && step.filter() != null) {
            node = new FilterNode(node, step.filter());
        }
        if (step.shape() instanceof Fragment.Group group) {
            List<ColumnType> types =
                    new ArrayList<>(group.keys().stream().map(Expr::type).toList());
            group.aggregates().forEach(aggregate -> types.add(aggregate.resultType()));
            List<Expr> partial = List.copyOf(node.columns());
            int keys = group.keys().size();
            return input == null
                    ? new AggregateNode(
                            node,
                            partial.subList(0, keys),
                            group.aggregates(),
                            partial.subList(keys, partial.size()),
                            numbered(types))
                    : new AggregateNode(node, group.keys(), group.aggregates(), List.of(), numbered(types));
        }
        Fragment.Select select = (Fragment.Select) step.shape();
        if (input == null) {
            return node;
        }
        PlanNode projected = new ProjectNode(node, select.outputs(), numbered(select.types()));
        List<SortKey> keys = select.order().stream()
                .map(sort -> new SortKey(projected.columns().get(sort.column()), sort.descending(), sort.nullsFirst()))
                .toList();
        return keys.isEmpty() ? projected : new SortNode(projected, keys, select.limit());
    }

    private static List<Expr.Ref> numbered(List<ColumnType> types) {
        return IntStream.range(0, types.size())
                .mapToObj(i -> new Expr.Ref("#" + i, types.get(i)))
                .toList();
    }

    private Stream<SelectListItem> expandStar(SelectListItem item, Schema schema) {
        if (!(item.value() instanceof SyntaxNode.Star star)) {
            return Stream.of(item);
        }
        binder.checkQualifier(star.table());
        if (item.aliased() || !item.casts().isEmpty()) {
            throw SqlErrors.semanticError("* takes no alias and no cast. Name the columns instead.");
        }
        return schema.columns().stream()
                .map(column ->
                        new SelectListItem(new SyntaxNode.Name("", column.name()), column.name(), false, List.of()));
    }

    private @Nullable Expr bindCondition(@Nullable SyntaxNode node, BindingScope scope) {
        return node == null ? null : TypeCoercion.asCondition(binder.bind(node, scope), scope.clause());
    }

    /** Groups are returned in key order, so the time bucket is the first key. */
    private List<Expr> bindGroupKeys(@Nullable Expr where) {
        List<Expr> keys = new ArrayList<>();
        Stream.concat(items.stream().map(SelectListItem::value), statement.groupBy().stream())
                .filter(value -> isCallTo(value, "increments"))
                .forEach(call -> {
                    Expr.Bucket declared = binder.declareIncrements((SyntaxNode.Call) call, where);
                    if (bucket != null && !bucket.equals(declared)) {
                        throw SqlErrors.semanticError(
                                "A statement may have one increments(). Run one statement for each.");
                    }
                    bucket = declared;
                    keys.add(declared);
                });
        keys.addAll(context.extensions().values());
        for (SyntaxNode key : statement.groupBy()) {
            Optional<SyntaxNode> selected = itemAtPosition(key, "GROUP BY")
                    .or(() -> itemWithAlias(key).filter(value -> isCallTo(value, "increments")));
            keys.add(binder.bind(selected.orElse(key), new BindingScope("GROUP BY", null, selected.isEmpty())));
        }
        return keys;
    }

    private void bindSelectList(GroupingColumns grouping) {
        context.extensions().forEach((name, value) -> addOutput(name, value, List.of()));
        for (SelectListItem item : items) {
            if (item.aliased() || !isCallTo(item.value(), "increments")) {
                Expr value = binder.bind(item.value(), new BindingScope("the select list", grouping, false));
                boolean column =
                        !item.aliased() && item.value() instanceof SyntaxNode.Name && value instanceof Expr.Ref;
                String name =
                        column && !context.extensions().containsValue(value) ? ((Expr.Ref) value).name() : item.name();
                addOutput(
                        name, value, item.casts().isEmpty() && isCallTo(item.value(), "date") ? AS_DATE : item.casts());
            } else if (!item.casts().isEmpty()) {
                throw SqlErrors.semanticError(
                        "increments() has no column to cast until it has an alias. Add: as bucket.");
            }
        }
        if (resultColumns.isEmpty()) {
            throw SqlErrors.semanticError(
                    "increments() adds no column. Give it an alias, or select an aggregate such as count(*).");
        }
    }

    private void addOutput(String name, Expr value, List<ColumnCast> casts) {
        if (!columnNames.add(name)) {
            if (casts.isEmpty() && value.equals(context.extensions().get(name))) {
                return;
            }
            throw SqlErrors.semanticError(
                    "Two result columns are named " + SqlErrors.quote(name) + ". Give one an alias with AS.");
        }
        String source =
                value instanceof Expr.Ref column && column.name().equals(IdentifierRules.normalise(column.name()))
                        ? column.name()
                        : name;
        resultColumns.add(new ResultColumn(name, source, value.type(), casts));
        outputs.add(value);
    }

    private void bindOrderBy(GroupingColumns grouping, @Nullable Expr where) {
        for (OrderByItem key : statement.orderBy()) {

            Expr value = bindSortKey(key.value(), grouping, where);
            // In a bucketed query, ORDER BY the time column means ORDER BY the bucket.
            if (bucket != null
                    && value.equals(bucket.time())
                    && !grouping.keys().contains(value)) {
                value = bucket;
            }
            if (statement.distinct() && !outputs.contains(value)) {
                throw SqlErrors.semanticError(
                        "With DISTINCT, ORDER BY can use only what is selected. Select it, or use GROUP BY.");
            }
            addSortKey(value, key.descending(), key.nullsFirst());
        }
    }

    /** In ORDER BY, the names of result columns take precedence over the table's columns. */
    private Expr bindSortKey(SyntaxNode key, GroupingColumns grouping, @Nullable Expr where) {
        if (isCallTo(key, "increments")) {
            return binder.declareIncrements((SyntaxNode.Call) key, where);
        }
        Expr extension = key instanceof SyntaxNode.Name name && name.table().isEmpty()
                ? context.extensions().get(name.name())
                : null;
        if (extension != null) {
            return extension;
        }
        Optional<SyntaxNode> selected = itemAtPosition(key, "ORDER BY").or(() -> itemWithAlias(key));
        return binder.bind(selected.orElse(key), new BindingScope("ORDER BY", grouping, selected.isEmpty()));
    }

    private void addSortKey(Expr value, boolean descending, boolean nullsFirst) {
        if (!outputs.contains(value)) {
            outputs.add(value);
        }
        int column = outputs.indexOf(value);
        if (order.stream().noneMatch(earlier -> earlier.column() == column)) {
            order.add(new Sort(column, descending, nullsFirst));
        }
    }

    /** Implements DISTINCT: groups by every output, and rewrites the outputs to read the merged keys. */
    private Fragment.Group groupByOutputs() {
        List.copyOf(outputs).forEach(value -> addSortKey(value, false, true));
        GroupingColumns rows = new GroupingColumns(outputs);
        outputs.replaceAll(rows::rewriteOverMergedRows);
        return rows.shape();
    }

    private Optional<SyntaxNode> itemAtPosition(SyntaxNode key, String clause) {
        if (!(key instanceof SyntaxNode.Constant constant && constant.value().value() instanceof Long position)) {
            return Optional.empty();
        }
        if (position < 1 || position > items.size()) {
            throw SqlErrors.semanticError(
                    clause + " " + position + " is not in the select list. Use 1 to " + items.size() + ".");
        }
        return Optional.of(items.get(position.intValue() - 1).value());
    }

    private Optional<SyntaxNode> itemWithAlias(SyntaxNode key) {
        return key instanceof SyntaxNode.Name name && name.table().isEmpty()
                ? binder.findByAlias(name.name()).map(SelectListItem::value)
                : Optional.empty();
    }

    private static boolean isCallTo(SyntaxNode value, String function) {
        return value instanceof SyntaxNode.Call call && call.name().equals(function);
    }
}
