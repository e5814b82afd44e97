package tarn.store.rows.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Op;
import tarn.api.query.Sort;
import tarn.columns.expression.ExpressionEvaluator;

/** Splits a fragment into a SELECT that the database runs and a remainder that Tarn computes. */
public final class PushdownPlanner {
    /** Both databases limit the columns of a result to somewhat more than this. */
    private static final int MAX_RESULT_COLUMNS = 1_600;

    /** SQLite sorts in memory outside the query budget, so an unindexed sort is pushed down only up to this limit. */
    private static final long MAX_EMBEDDED_TOP_N = 10_000;

    /**
     * Finding the last value of a mostly null column can read much of the table, so the number of searches is limited.
     */
    private static final int MAX_FIRST_LAST_AGGREGATES = 16;

    private final SqlDialect dialect;
    private final RowTable table;
    private final Fragment fragment;
    private final SqlExpressionTranslator translator;
    private final List<String> conditions = new ArrayList<>();
    private final List<Expr> residualFilters = new ArrayList<>();
    private String withClause = "";

    private PushdownPlanner(SqlDialect dialect, RowTable table, Fragment fragment) {
        this.dialect = dialect;
        this.table = table;
        this.fragment = fragment;
        translator = new SqlExpressionTranslator(dialect, table.schema());
    }

    /** Pushes down everything that the database computes exactly as Tarn does. */
    public static SqlScanPlan pushDown(SqlDialect dialect, RowTable table, Fragment fragment) {
        PushdownPlanner planner = new PushdownPlanner(dialect, table, fragment);
        planner.splitFilter(fragment.filter());
        if (fragment.shape() instanceof Fragment.Group group) {
            return planner.planFirstLast(group)
                    .or(() -> planner.planGroups(group))
                    .orElseGet(() -> planner.planRows(group, ""));
        }
        return planner.planSelect((Fragment.Select) fragment.shape());
    }

    /** Reads only the raw columns from the database. */
    public static SqlScanPlan withoutPushdown(SqlDialect dialect, RowTable table, Fragment fragment) {
        PushdownPlanner planner = new PushdownPlanner(dialect, table, fragment);
        if (fragment.filter() != null) {
            planner.residualFilters.add(fragment.filter());
        }
        return planner.planRows(fragment.shape(), "");
    }

    private void splitFilter(@Nullable Expr filter) {
        if (filter instanceof Expr.Call call && call.op() == Op.AND) {
            call.arguments().forEach(this::splitFilter);
        } else if (filter != null) {
            translator.translate(filter).ifPresentOrElse(conditions::add, () -> residualFilters.add(filter));
        }
    }

    private SqlScanPlan planSelect(Fragment.Select select) {
        boolean limited = residualFilters.isEmpty() && select.limit() != Fragment.Select.ALL;
        String limit = limited ? " LIMIT " + select.limit() : "";
        if (select.order().isEmpty()) {
            return planRows(select, limit);
        }
        List<Expr> keys = select.order().stream()
                .map(sort -> select.outputs().get(sort.column()))
                .toList();
        boolean indexed = isIndexed(keys.get(0));
        boolean worthwhile = indexed
                || (dialect.isServer() ? residualFilters.isEmpty() : limited && select.limit() <= MAX_EMBEDDED_TOP_N);
        List<String> terms = IntStream.range(0, worthwhile ? keys.size() : 0)
                .mapToObj(i -> orderByTerms(keys.get(i), select.order().get(i)))
                .flatMap(Optional::stream)
                .toList();
        if (terms.size() < keys.size()) {
            return planRows(select, "");
        }
        String order = " ORDER BY " + String.join(", ", terms) + limit;
        return planRows(new Fragment.Select(select.outputs(), List.of(), select.limit()), order);
    }

    private Optional<String> orderByTerms(Expr key, Sort sort) {
        // A bare constant would be read as a position.
        Optional<String> value = isConstant(key) ? Optional.empty() : translator.translate(key);
        String direction = sort.descending() ? " DESC" : "";
        String nulls = sort.nullsFirst() ? " NULLS FIRST" : " NULLS LAST";
        if (!key.type().text()) {
            return value.map(sql -> sql + direction + nulls);
        }
        // A word's number is null, which a server sorts as the greatest, so the real nulls need a term of their own.
        String template = "%1$s IS NULL" + (sort.nullsFirst() ? " DESC" : "") + ", %2$s%3$s, %1$s%3$s";
        return value.flatMap(
                sql -> dialect.spelledNumber(sql).map(number -> template.formatted(sql, number, direction)));
    }

    private boolean isIndexed(@Nullable Expr expr) {
        return expr instanceof Expr.Ref ref && table.timeColumn().equals(Optional.of(ref.name()));
    }

    /** If every aggregate depends only on the earliest or latest rows, finds those rows through the time index. */
    private Optional<SqlScanPlan> planFirstLast(Fragment.Group group) {
        List<Aggregate> aggregates = group.aggregates();
        // PostgreSQL already uses the index for any number of MIN and MAX calls, and SQLite for a single one.
        boolean unnecessary = aggregates.stream().allMatch(aggregate -> aggregate.order() == null)
                && (dialect.isServer() || aggregates.size() < 2);
        if (unnecessary
                || !group.keys().isEmpty()
                || !residualFilters.isEmpty()
                || aggregates.size() > MAX_FIRST_LAST_AGGREGATES) {
            return Optional.empty();
        }
        String time = table.timeColumn().map(SqlIdentifiers::quotedName).orElse("");
        FirstLastTimeSql endTimes = new FirstLastTimeSql(dialect.quotedTable(table.name()), time, conditions);
        List<String> times = aggregates.stream()
                .map(aggregate -> decidingTime(aggregate, endTimes))
                .flatMap(Optional::stream)
                .toList();
        if (times.isEmpty() || times.size() < aggregates.size()) {
            return Optional.empty();
        }
        withClause = endTimes.withClause();
        // FIRST and LAST take a row without a time if there is no other. Beside an OR, PostgreSQL uses the index for
        // equalities but not for IN with a subquery.
        conditions.add(times.stream()
                .map(found -> time + " = " + found)
                .collect(Collectors.joining(" OR ", "(", " OR " + time + " IS NULL)")));
        return Optional.of(planRows(group, ""));
    }

    private Optional<String> decidingTime(Aggregate aggregate, FirstLastTimeSql endTimes) {
        Aggregate.Kind kind = aggregate.kind();
        Expr time = kind == Aggregate.Kind.MIN || kind == Aggregate.Kind.MAX ? aggregate.argument() : aggregate.order();
        if (time == null
                || !isIndexed(time)
                || time.type() != ColumnType.TIMESTAMP
                || !(aggregate.argument() instanceof Expr.Ref)) {
            return Optional.empty();
        }
        FirstLastTimeSql.TimeEnd end = kind == Aggregate.Kind.MAX || kind == Aggregate.Kind.LAST
                ? FirstLastTimeSql.TimeEnd.LATEST
                : FirstLastTimeSql.TimeEnd.EARLIEST;
        return translator.translate(aggregate.argument()).map(value -> endTimes.timeOf(value, end));
    }

    private boolean isConstant(Expr expr) {
        return ExpressionEvaluator.referencedColumns(expr).stream()
                .allMatch(ref -> table.schema().find(ref.name()).isEmpty());
    }

    private SqlScanPlan planRows(Fragment.Shape shape, String suffix) {
        Expr filter = residualFilters.size() > 1
                ? new Expr.Call(Op.AND, ColumnType.BOOL, residualFilters)
                : residualFilters.isEmpty() ? null : residualFilters.get(0);
        Fragment rest = new Fragment(fragment.table(), filter, shape);
        Set<String> read = ExpressionEvaluator.referencedColumns(rest).stream()
                .map(Expr.Ref::name)
                .collect(Collectors.toSet());
        List<Column> columns = table.schema().columns().stream()
                .filter(column -> read.contains(column.name()))
                .toList();
        String outputs = columns.isEmpty()
                ? "NULL"
                : SqlIdentifiers.quotedList(columns.stream().map(Column::name).toList());
        boolean unordered = fragment.shape() instanceof Fragment.Select requested
                && requested.order().isEmpty();
        return new SqlScanPlan.OverRows(buildSelect(outputs, suffix), new Schema(columns), rest, unordered);
    }

    private Optional<SqlScanPlan> planGroups(Fragment.Group group) {
        List<String> outputs = new ArrayList<>();
        List<String> keyPositions = new ArrayList<>();
        for (Expr key : group.keys()) {
            Optional<String> sql = key instanceof Expr.Bucket bucket
                    ? translator.translate(bucket.time()).flatMap(time -> dialect.timeBin(time, bucket))
                    : translator.translate(key);
            sql.ifPresent(outputs::add);
            keyPositions.add(Integer.toString(outputs.size()));
        }
        for (Aggregate aggregate : group.aggregates()) {
            Optional<String> argument = translator.translate(aggregate.argument());
            if (aggregate.kind() == Aggregate.Kind.COUNT_DISTINCT || isExtremeOfText(aggregate)) {
                // Its partial state is one value per row, so the database also groups by the argument.
                argument.ifPresent(outputs::add);
                keyPositions.add(Integer.toString(outputs.size()));
            } else if (aggregate.kind() == Aggregate.Kind.COUNT
                    && aggregate.argument() instanceof Expr.Literal literal
                    && literal.value() != null) {
                outputs.add("count(*)");
            } else {
                argument.flatMap(sql -> dialect.partialState(aggregate, sql)).ifPresent(outputs::addAll);
            }
        }
        List<ColumnType> types = group.types();
        boolean fullyPushedDown = residualFilters.isEmpty() && outputs.size() == types.size();
        if (!fullyPushedDown
                || outputs.isEmpty()
                || outputs.size() > MAX_RESULT_COLUMNS
                || !(keyPositions.isEmpty() || dialect.isServer())) {
            return Optional.empty();
        }
        List<Column> columns = new ArrayList<>();
        List<Expr> finishing = new ArrayList<>();
        for (int i = 0; i < types.size(); i++) {
            columns.add(new Column(Integer.toString(i), types.get(i)));
            Expr column = Expr.column(columns.get(i));
            finishing.add(
                    i < group.keys().size() && group.keys().get(i) instanceof Expr.Bucket bucket
                            ? bucket.withOperands(List.of(column))
                            : column);
        }
        String suffix = keyPositions.isEmpty() ? "" : " GROUP BY " + String.join(", ", keyPositions);
        return Optional.of(new SqlScanPlan.OverPartials(
                buildSelect(String.join(", ", outputs), suffix), new Schema(columns), finishing));
    }

    private static boolean isExtremeOfText(Aggregate aggregate) {
        return (aggregate.kind() == Aggregate.Kind.MIN || aggregate.kind() == Aggregate.Kind.MAX)
                && aggregate.argument().type().text();
    }

    private ParameterizedSql buildSelect(String outputs, String suffix) {
        String where = conditions.isEmpty() ? "" : " WHERE " + SqlExpressionTranslator.join("AND", conditions);
        return translator.withParameters(
                withClause + "SELECT " + outputs + " FROM " + dialect.quotedTable(table.name()) + where + suffix);
    }
}
