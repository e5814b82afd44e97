package tarn.store.rows.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Op;
import tarn.api.query.Sort;
import tarn.columns.compute.Evaluator;

/** Decides how much of a fragment the database does. */
public final class ScanPlanner {
    /** Both databases limit the columns of a result to somewhat more than this. */
    private static final int MOST_COLUMNS = 1_600;

    /** An embedded database sorts in memory that no budget counts, so it is asked only for this many first rows. */
    private static final long FEW_ROWS = 10_000;

    /** Finding the last value of a column that is mostly null can read much of the table, so it is done for few. */
    private static final int MOST_ENDS = 16;

    private final Dialect dialect;
    private final Table table;
    private final Fragment fragment;
    private final Translator translator;
    private final List<String> conditions = new ArrayList<>();
    private final List<Expr> unsent = new ArrayList<>();
    private String preamble = "";

    private ScanPlanner(Dialect dialect, Table table, Fragment fragment) {
        this.dialect = dialect;
        this.table = table;
        this.fragment = fragment;
        translator = new Translator(dialect, table.schema());
    }

    /** Leaves to the database all that it computes as Tarn would. */
    public static ScanPlan pushDown(Dialect dialect, Table table, Fragment fragment) {
        ScanPlanner planner = new ScanPlanner(dialect, table, fragment);
        planner.split(fragment.filter());
        if (fragment.shape() instanceof Fragment.Group group) {
            return planner.atEnds(group).or(() -> planner.grouped(group)).orElseGet(() -> planner.rows(group, ""));
        }
        return planner.selected((Fragment.Select) fragment.shape());
    }

    /** Asks the database only for the columns. */
    public static ScanPlan plain(Dialect dialect, Table table, Fragment fragment) {
        ScanPlanner planner = new ScanPlanner(dialect, table, fragment);
        if (fragment.filter() != null) {
            planner.unsent.add(fragment.filter());
        }
        return planner.rows(fragment.shape(), "");
    }

    private void split(@Nullable Expr filter) {
        if (filter instanceof Expr.Call call && call.op() == Op.AND) {
            call.arguments().forEach(this::split);
        } else if (filter != null) {
            translator.sql(filter).ifPresentOrElse(conditions::add, () -> unsent.add(filter));
        }
    }

    private ScanPlan selected(Fragment.Select select) {
        boolean limited = unsent.isEmpty() && select.limit() != Fragment.Select.ALL;
        String limit = limited ? " LIMIT " + select.limit() : "";
        if (select.order().isEmpty()) {
            return rows(select, limit);
        }
        List<Expr> keys = select.order().stream()
                .map(sort -> select.outputs().get(sort.column()))
                .toList();
        boolean indexed = isIndexed(keys.get(0));
        boolean worthwhile = indexed || (dialect.isServer() ? unsent.isEmpty() : limited && select.limit() <= FEW_ROWS);
        // A bare constant would be read as a position, and quoted numbers would be sorted as text.
        boolean sortable = keys.stream().allMatch(key -> key.type() != ColumnType.NUMERIC_TEXT && !isConstant(key));
        Optional<List<String>> sql = worthwhile && sortable ? translator.all(keys) : Optional.empty();
        if (sql.isEmpty()) {
            return rows(select, "");
        }
        StringJoiner order = new StringJoiner(", ", " ORDER BY ", limit);
        for (int i = 0; i < keys.size(); i++) {
            Sort sort = select.order().get(i);
            order.add(sql.get().get(i)
                    + (sort.descending() ? " DESC" : "")
                    + (sort.nullsFirst() ? " NULLS FIRST" : " NULLS LAST"));
        }
        return rows(new Fragment.Select(select.outputs(), List.of(), select.limit()), order.toString());
    }

    private boolean isIndexed(@Nullable Expr expr) {
        return expr instanceof Expr.Ref ref && table.timeColumn().equals(Optional.of(ref.name()));
    }

    /** Where only the earliest and latest rows decide the aggregates, the index on time finds those rows. */
    private Optional<ScanPlan> atEnds(Fragment.Group group) {
        List<Aggregate> aggregates = group.aggregates();
        // PostgreSQL does as much by itself for any minima and maxima, and SQLite for one.
        boolean needless = aggregates.stream().allMatch(aggregate -> aggregate.order() == null)
                && (dialect.isServer() || aggregates.size() < 2);
        if (needless || !group.keys().isEmpty() || !unsent.isEmpty() || aggregates.size() > MOST_ENDS) {
            return Optional.empty();
        }
        String time = table.timeColumn().map(Identifiers::of).orElse("");
        Ends ends = new Ends(dialect.table(table.name()), time, conditions);
        List<String> times = aggregates.stream()
                .map(aggregate -> decidingTime(aggregate, ends))
                .flatMap(Optional::stream)
                .toList();
        if (times.isEmpty() || times.size() < aggregates.size()) {
            return Optional.empty();
        }
        preamble = ends.preamble();
        conditions.add("(" + time + " IN (" + String.join(", ", times) + "))");
        return Optional.of(rows(group, ""));
    }

    private Optional<String> decidingTime(Aggregate aggregate, Ends ends) {
        Aggregate.Kind kind = aggregate.kind();
        Expr time = kind == Aggregate.Kind.MIN || kind == Aggregate.Kind.MAX ? aggregate.argument() : aggregate.order();
        if (time == null
                || !isIndexed(time)
                || time.type() != ColumnType.TIMESTAMP
                || !(aggregate.argument() instanceof Expr.Ref)) {
            return Optional.empty();
        }
        Ends.End end = kind == Aggregate.Kind.MAX || kind == Aggregate.Kind.LAST ? Ends.End.LATEST : Ends.End.EARLIEST;
        return translator.sql(aggregate.argument()).map(value -> ends.timeOf(value, end));
    }

    private boolean isConstant(Expr expr) {
        return Evaluator.columns(expr).stream()
                .allMatch(ref -> table.schema().find(ref.name()).isEmpty());
    }

    private ScanPlan rows(Fragment.Shape shape, String ending) {
        Expr filter = unsent.size() > 1
                ? new Expr.Call(Op.AND, ColumnType.BOOL, unsent)
                : unsent.isEmpty() ? null : unsent.get(0);
        Fragment rest = new Fragment(fragment.table(), filter, shape);
        Set<String> read = Evaluator.columns(rest).stream().map(Expr.Ref::name).collect(Collectors.toSet());
        List<Column> columns = table.schema().columns().stream()
                .filter(column -> read.contains(column.name()))
                .toList();
        String outputs = columns.isEmpty()
                ? "NULL"
                : Identifiers.list(columns.stream().map(Column::name).toList());
        boolean unordered = fragment.shape() instanceof Fragment.Select asked
                && asked.order().isEmpty();
        return new ScanPlan.OverRows(select(outputs, ending), new Schema(columns), rest, unordered);
    }

    private Optional<ScanPlan> grouped(Fragment.Group group) {
        List<String> outputs = new ArrayList<>();
        List<String> keyPositions = new ArrayList<>();
        for (Expr key : group.keys()) {
            Optional<String> sql = key instanceof Expr.Bucket bucket
                    ? translator.sql(bucket.time()).flatMap(time -> dialect.binned(time, bucket))
                    : translator.sql(key);
            sql.ifPresent(outputs::add);
            keyPositions.add(Integer.toString(outputs.size()));
        }
        for (Aggregate aggregate : group.aggregates()) {
            Optional<String> argument = translator.sql(aggregate.argument());
            if (aggregate.kind() == Aggregate.Kind.COUNT_DISTINCT) {
                // Its state is one value a row, so the database groups by that as well.
                argument.ifPresent(outputs::add);
                keyPositions.add(Integer.toString(outputs.size()));
            } else if (aggregate.kind() == Aggregate.Kind.COUNT
                    && aggregate.argument() instanceof Expr.Literal literal
                    && literal.value() != null) {
                outputs.add("count(*)");
            } else {
                argument.flatMap(sql -> dialect.state(aggregate, sql)).ifPresent(outputs::addAll);
            }
        }
        List<ColumnType> types = group.types();
        boolean whole = unsent.isEmpty() && outputs.size() == types.size();
        if (!whole
                || outputs.isEmpty()
                || outputs.size() > MOST_COLUMNS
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
                            ? new Expr.Bucket(column, bucket.unit(), bucket.count(), bucket.zone())
                            : column);
        }
        String ending = keyPositions.isEmpty() ? "" : " GROUP BY " + String.join(", ", keyPositions);
        return Optional.of(
                new ScanPlan.OverPartials(select(String.join(", ", outputs), ending), new Schema(columns), finishing));
    }

    private Sql select(String outputs, String ending) {
        String where = conditions.isEmpty() ? "" : " WHERE " + Translator.join("AND", conditions);
        return translator.finish(
                preamble + "SELECT " + outputs + " FROM " + dialect.table(table.name()) + where + ending);
    }
}
