package tarn.query.planner;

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
import tarn.api.query.Plan;
import tarn.api.query.Planner;
import tarn.api.query.Sort;
import tarn.kit.Names;
import tarn.query.planner.Binder.Scope;

/** Splits one statement into the fragment that stores run and the steps that follow the merge. */
final class Planning {
    private static final List<Plan.Cast> AS_DATE = List.of(new Plan.Cast("datetime", "%Y-%m-%d"));

    private final Query query;
    private final Planner.Context context;
    private final String table;
    private final Binder binder;
    private final List<Query.Item> items;
    private final List<Plan.ResultColumn> columns = new ArrayList<>();
    private final Set<String> columnNames = new HashSet<>();
    private final List<Expr> outputs = new ArrayList<>();
    private final List<Sort> order = new ArrayList<>();
    private Expr.@Nullable Bucket bucket;

    Planning(Query query, String table, Schema schema, Planner.Context context) {
        this.query = query;
        this.context = context;
        this.table = table;
        this.binder = new Binder(query, table, schema, context);
        this.items =
                query.items().stream().flatMap(item -> expanded(item, schema)).toList();
    }

    Plan plan() {
        Expr where = condition(query.where(), new Scope("WHERE", null, true));
        Groups groups = new Groups(keys(where));
        select(groups);
        Expr having = condition(query.having(), new Scope("HAVING", groups, true));
        sort(groups, where);
        boolean grouped = bucket != null || !query.groupBy().isEmpty() || groups.aggregates();
        if (having != null && !grouped) {
            throw Refusals.invalid("HAVING needs GROUP BY or an aggregate. To filter rows, use WHERE.");
        }
        List<Fragment> steps = new ArrayList<>();
        Expr filter = where;
        if (grouped) {
            if (!query.distinct()) {
                groups.keys().forEach(key -> sortBy(key, false, true));
            }
            outputs.replaceAll(groups::merged);
            steps.add(new Fragment(table, where, groups.shape()));
            filter = having == null ? null : groups.merged(having);
        }
        if (query.distinct()) {
            steps.add(new Fragment(table, filter, distinct()));
            filter = null;
        }
        long limit = query.limit() + Math.min(query.offset(), Fragment.Select.ALL - query.limit());
        steps.add(new Fragment(table, filter, new Fragment.Select(List.copyOf(outputs), List.copyOf(order), limit)));
        return new Plan(
                steps.get(0), List.copyOf(steps.subList(1, steps.size())), query.offset(), List.copyOf(columns));
    }

    private Stream<Query.Item> expanded(Query.Item item, Schema schema) {
        if (!(item.value() instanceof Syntax.Star star)) {
            return Stream.of(item);
        }
        binder.checkTable(star.table());
        if (item.aliased() || !item.casts().isEmpty()) {
            throw Refusals.invalid("* takes no alias and no cast. Name the columns instead.");
        }
        return schema.columns().stream()
                .map(column -> new Query.Item(new Syntax.Name("", column.name()), column.name(), false, List.of()));
    }

    private @Nullable Expr condition(@Nullable Syntax syntax, Scope scope) {
        return syntax == null ? null : Types.asCondition(binder.bind(syntax, scope), scope.clause());
    }

    /** The bucket comes first, since that is the order in which groups are returned. */
    private List<Expr> keys(@Nullable Expr where) {
        List<Expr> keys = new ArrayList<>();
        Stream.concat(items.stream().map(Query.Item::value), query.groupBy().stream())
                .filter(value -> calls(value, "increments"))
                .forEach(call -> {
                    Expr.Bucket declared = binder.declareIncrements((Syntax.Call) call, where);
                    if (bucket != null && !bucket.equals(declared)) {
                        throw Refusals.invalid("A statement may have one increments(). Run one statement for each.");
                    }
                    bucket = declared;
                    keys.add(declared);
                });
        keys.addAll(context.extensions().values());
        for (Syntax key : query.groupBy()) {
            Optional<Syntax> selected =
                    atPosition(key, "GROUP BY").or(() -> aliased(key).filter(value -> calls(value, "increments")));
            keys.add(binder.bind(selected.orElse(key), new Scope("GROUP BY", null, selected.isEmpty())));
        }
        return keys;
    }

    private void select(Groups groups) {
        context.extensions().forEach((name, value) -> output(name, value, List.of()));
        for (Query.Item item : items) {
            if (item.aliased() || !calls(item.value(), "increments")) {
                Expr value = binder.bind(item.value(), new Scope("the select list", groups, false));
                boolean column = !item.aliased() && item.value() instanceof Syntax.Name && value instanceof Expr.Ref;
                String name =
                        column && !context.extensions().containsValue(value) ? ((Expr.Ref) value).name() : item.key();
                output(name, value, item.casts().isEmpty() && calls(item.value(), "date") ? AS_DATE : item.casts());
            } else if (!item.casts().isEmpty()) {
                throw Refusals.invalid("increments() has no column to cast until it has an alias. Add: as bucket.");
            }
        }
        if (columns.isEmpty()) {
            throw Refusals.invalid(
                    "increments() adds no column. Give it an alias, or select an aggregate such as count(*).");
        }
    }

    private void output(String name, Expr value, List<Plan.Cast> casts) {
        if (!columnNames.add(name)) {
            if (casts.isEmpty() && value.equals(context.extensions().get(name))) {
                return;
            }
            throw Refusals.invalid(
                    "Two result columns are named " + Refusals.quote(name) + ". Give one an alias with AS.");
        }
        String source = value instanceof Expr.Ref column && column.name().equals(Names.normalise(column.name()))
                ? column.name()
                : name;
        columns.add(new Plan.ResultColumn(name, source, value.type(), casts));
        outputs.add(value);
    }

    private void sort(Groups groups, @Nullable Expr where) {
        for (Query.Order key : query.orderBy()) {

            Expr value = sortValue(key.value(), groups, where);
            // Ordering buckets by the column that they cut can only mean by bucket.
            if (bucket != null && value.equals(bucket.time()) && !groups.keys().contains(value)) {
                value = bucket;
            }
            if (query.distinct() && !outputs.contains(value)) {
                throw Refusals.invalid(
                        "With DISTINCT, ORDER BY can use only what is selected. Select it, or use GROUP BY.");
            }
            sortBy(value, key.descending(), key.nullsFirst());
        }
    }

    /** The result's own names come before the table's. */
    private Expr sortValue(Syntax key, Groups groups, @Nullable Expr where) {
        if (calls(key, "increments")) {
            return binder.declareIncrements((Syntax.Call) key, where);
        }
        Expr extension = key instanceof Syntax.Name name && name.table().isEmpty()
                ? context.extensions().get(name.name())
                : null;
        if (extension != null) {
            return extension;
        }
        Optional<Syntax> selected = atPosition(key, "ORDER BY").or(() -> aliased(key));
        return binder.bind(selected.orElse(key), new Scope("ORDER BY", groups, selected.isEmpty()));
    }

    private void sortBy(Expr value, boolean descending, boolean nullsFirst) {
        if (!outputs.contains(value)) {
            outputs.add(value);
        }
        int column = outputs.indexOf(value);
        if (order.stream().noneMatch(earlier -> earlier.column() == column)) {
            order.add(new Sort(column, descending, nullsFirst));
        }
    }

    /** Groups by every output, and makes the outputs read the merged keys. */
    private Fragment.Group distinct() {
        List.copyOf(outputs).forEach(value -> sortBy(value, false, true));
        Groups rows = new Groups(outputs);
        outputs.replaceAll(rows::merged);
        return rows.shape();
    }

    private Optional<Syntax> atPosition(Syntax key, String clause) {
        if (!(key instanceof Syntax.Constant constant && constant.value().value() instanceof Long position)) {
            return Optional.empty();
        }
        if (position < 1 || position > items.size()) {
            throw Refusals.invalid(
                    clause + " " + position + " is not in the select list. Use 1 to " + items.size() + ".");
        }
        return Optional.of(items.get(position.intValue() - 1).value());
    }

    private Optional<Syntax> aliased(Syntax key) {
        return key instanceof Syntax.Name name && name.table().isEmpty()
                ? binder.aliased(name.name()).map(Query.Item::value)
                : Optional.empty();
    }

    private static boolean calls(Syntax value, String function) {
        return value instanceof Syntax.Call call && call.name().equals(function);
    }
}
