package tarn.query.planner.analyze;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Schema;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.QueryPlan;
import tarn.api.query.QueryPlan.ColumnCast;
import tarn.api.query.QueryPlan.ResultColumn;
import tarn.api.query.QueryPlanner.PlanningContext;
import tarn.api.query.Sort;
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
    private final String table;
    private final ExpressionBinder binder;
    private final List<SelectListItem> items;
    private final List<ResultColumn> resultColumns = new ArrayList<>();
    private final Set<String> columnNames = new HashSet<>();
    private final List<Expr> outputs = new ArrayList<>();
    private final List<Sort> order = new ArrayList<>();
    private Expr.@Nullable Bucket bucket;

    public PlanBuilder(SelectStatement statement, String table, Schema schema, PlanningContext context) {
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
            steps.add(new Fragment(table, where, grouping.shape()));
            filter = having == null ? null : grouping.rewriteOverMergedRows(having);
        }
        if (statement.distinct()) {
            steps.add(new Fragment(table, filter, groupByOutputs()));
            filter = null;
        }
        long limit = statement.limit() + Math.min(statement.offset(), Fragment.Select.ALL - statement.limit());
        steps.add(new Fragment(table, filter, new Fragment.Select(List.copyOf(outputs), List.copyOf(order), limit)));
        return new QueryPlan(
                steps.get(0),
                List.copyOf(steps.subList(1, steps.size())),
                statement.offset(),
                List.copyOf(resultColumns));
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
