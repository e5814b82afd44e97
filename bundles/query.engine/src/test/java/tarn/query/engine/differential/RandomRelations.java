package tarn.query.engine.differential;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tarn.query.engine.differential.RandomQueries.RandomQuery;

/** Random FROM clauses: tables, subqueries and every kind of join. */
final class RandomRelations {
    /** A join that could pass this many rows is not joined further. */
    private static final int MAX_ROWS = 600;

    private final SqlDice dice;
    private final RandomScalars scalars;
    private final RandomQueries queries;
    private final List<SampleTable> tables;
    private final Map<String, RandomQuery> withItems = new LinkedHashMap<>();

    /**
     * An entry of FROM.
     *
     * @param identity columns in which two rows are equal only if they are equal in all
     * @param rows roughly how many it may have
     */
    record RandomRelation(String sql, List<SqlValue> columns, List<SqlValue> identity, long rows) {}

    RandomRelations(SqlDice dice, RandomQueries queries, List<SampleTable> tables) {
        this.dice = dice;
        this.scalars = new RandomScalars(dice);
        this.queries = queries;
        this.tables = tables;
    }

    /** Returns the text of a WITH item that later clauses may read. */
    String addWithItem(RandomQuery query) {
        String name = dice.newName("w");
        withItems.put(name, query);
        return name + " as (" + query.sql() + ")";
    }

    RandomRelation from(int depth) {
        RandomRelation relation = primary(depth);
        if (dice.oneIn(14)) {
            return usingJoin();
        }
        if (!dice.portable() && dice.oneIn(12)) {
            return timeJoin();
        }
        while (depth > 0 && relation.rows() < MAX_ROWS && dice.oneIn(3)) {
            relation = !dice.portable() && dice.oneIn(3)
                    ? dice.oneIn(2) ? asOfJoin(relation) : lateralJoin(relation)
                    : join(relation, primary(depth));
        }
        return relation;
    }

    RandomRelation table() {
        return table(tables.get(dice.pick(List.of(0, 0, 0, 1, 1, 2))));
    }

    /** A condition that ties one set of columns to another, mostly by equality. */
    String link(List<SqlValue> left, List<SqlValue> right) {
        List<String> conditions = new ArrayList<>();
        for (int tries = 0; tries < 8 && (conditions.isEmpty() || (tries < 3 && dice.oneIn(3))); tries++) {
            SqlValue column = dice.pick(left);
            String comparison = dice.pick(" = ", " = ", " = ", " = ", " = ", " < ", " >= ", " is not distinct from ");
            scalars.column(column.type(), right)
                    .ifPresent(other -> conditions.add("(" + column.sql() + comparison + other + ")"));
        }
        if (conditions.isEmpty() || dice.oneIn(4)) {
            conditions.add(scalars.of(SampleType.BOOL, concat(left, right), 1));
        }
        return String.join(" and ", conditions);
    }

    private RandomRelation primary(int depth) {
        if (!withItems.isEmpty() && dice.oneIn(2)) {
            String name = dice.pick(List.copyOf(withItems.keySet()));
            return derived(name, withItems.get(name));
        }
        if (depth > 0 && dice.oneIn(3)) {
            RandomQuery query = queries.query(depth - 1);
            return derived("(" + query.sql() + ")", query);
        }
        if (dice.oneIn(10)) {
            SampleView view = dice.pick(SampleView.ALL);
            return derived(view.name(), view.query());
        }
        if (dice.portable() || !dice.oneIn(10)) {
            return table();
        }
        String alias = dice.newName("t");
        SqlValue source = dice.pick(List.of(
                new SqlValue("generate_series(1, 9, 2)", SampleType.INT),
                new SqlValue(
                        "generate_series(timestamp '2026-03-01 10:00:00', timestamp '2026-03-01 13:00:00', interval '30 minutes')",
                        SampleType.TIMESTAMP),
                new SqlValue("(select (select max(n) from assets) + 1)", SampleType.INT),
                new SqlValue("(values ('pump'), ('fan'), (null), ('fan'))", SampleType.TEXT)));
        List<SqlValue> columns = List.of(new SqlValue(alias + ".x", source.type()));
        return new RandomRelation(source.sql() + " as " + alias + "(x)", columns, columns, 6);
    }

    private RandomRelation table(SampleTable table) {
        String alias = dice.newName("t");
        List<SqlValue> columns = table.columns().stream()
                .map(column -> new SqlValue(alias + "." + column.name(), column.type()))
                .toList();
        return new RandomRelation(
                table.name() + " " + alias,
                columns,
                columns.subList(0, 1),
                table.rows().size());
    }

    private RandomRelation derived(String source, RandomQuery query) {
        String alias = dice.newName("t");
        List<SqlValue> columns = IntStream.range(0, query.types().size())
                .mapToObj(i -> new SqlValue(alias + ".c" + i, query.types().get(i)))
                .toList();
        return new RandomRelation(source + " " + alias, columns, columns, query.rows());
    }

    private RandomRelation join(RandomRelation left, RandomRelation right) {
        if (right.rows() > MAX_ROWS || left.rows() * right.rows() > 10 * MAX_ROWS) {
            return left;
        }
        String kind = dice.pick(
                "join", "join", "inner join", "left join", "left join", "right join", "full join", "cross join");
        String on = kind.startsWith("cross") ? "" : " on " + link(left.columns(), right.columns());
        return joined(left, " " + kind + " " + right.sql() + on, right, left.rows() * right.rows());
    }

    private RandomRelation usingJoin() {
        RandomRelation left = table();
        RandomRelation right = table();
        String kind = dice.pick("join", "left join", "right join", "full join");
        RandomRelation both = joined(left, " " + kind + " " + right.sql() + " using (dev, n)", right, MAX_ROWS);
        // The merged columns have no qualifier, so a subquery's own columns would hide them.
        return new RandomRelation(
                both.sql(),
                concat(both.columns(), List.of(new SqlValue("dev", SampleType.TEXT))),
                both.identity(),
                both.rows());
    }

    /** Two tables whose matches lie near each other in time, which are merged if memory is short. */
    private RandomRelation timeJoin() {
        RandomRelation left = table(tables.get(dice.upTo(1)));
        RandomRelation right = table(tables.get(dice.upTo(1)));
        String on = dice.pick(
                        "%s = %s",
                        "%s = %s - interval '10 minutes'",
                        "date_trunc('hour', %s) = date_trunc('hour', %s)",
                        "%s between %2$s and %2$s + interval '10 minutes'",
                        "%1$s > %2$s - interval '20 minutes' and %1$s < %2$s")
                .formatted(timeOf(left), timeOf(right));
        String more = dice.oneIn(2) ? " and " + link(left.columns(), right.columns()) : "";
        String kind = dice.pick(" join ", " left join ", " right join ", " full join ");
        return joined(left, kind + right.sql() + " on " + on + more, right, MAX_ROWS);
    }

    private String timeOf(RandomRelation table) {
        return scalars.column(SampleType.TIMESTAMP, table.columns()).orElseThrow();
    }

    /** The meter's times are distinct, so each row has one nearest match. */
    private RandomRelation asOfJoin(RandomRelation left) {
        RandomRelation right = table(tables.get(1));
        Optional<String> time = scalars.column(SampleType.TIMESTAMP, left.columns());
        if (time.isEmpty()) {
            return left;
        }
        String key = scalars.column(SampleType.TEXT, left.columns())
                .filter(found -> dice.oneIn(2))
                .map(text -> text + " = " + right.columns().get(2).sql() + " and ")
                .orElse("");
        String on = key
                + time.get()
                + dice.pick(" >= ", " >= ", " > ", " <= ", " < ")
                + right.columns().get(1).sql();
        return joined(
                left, dice.pick(" asof join ", " asof left join ") + right.sql() + " on " + on, right, left.rows());
    }

    private RandomRelation lateralJoin(RandomRelation left) {
        RandomQuery query = queries.correlated(left.columns());
        RandomRelation right = derived("lateral (" + query.sql() + ")", query);
        String clause = dice.pick(" cross join %s", " left join %s on true", " join %s on true")
                .formatted(right.sql());
        return joined(left, clause, right, left.rows() * query.rows());
    }

    private static RandomRelation joined(RandomRelation left, String clause, RandomRelation right, long rows) {
        return new RandomRelation(
                left.sql() + clause,
                concat(left.columns(), right.columns()),
                concat(left.identity(), right.identity()),
                rows);
    }

    static List<SqlValue> concat(List<SqlValue> first, List<SqlValue> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
