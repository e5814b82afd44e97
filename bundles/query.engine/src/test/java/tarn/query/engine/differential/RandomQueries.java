package tarn.query.engine.differential;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tarn.query.engine.differential.RandomRelations.RandomRelation;

/** Random nested queries whose rows do not depend on how ties are broken. Their columns are named c0, c1 and so on. */
final class RandomQueries {
    private final SqlDice dice;
    private final RandomScalars scalars;
    private final RandomAggregates aggregates;
    private final RandomRelations relations;

    /** A query, and whether the order of its rows is fixed. */
    record RandomQuery(String sql, List<SampleType> types, long rows, boolean ordered) {}

    RandomQueries(SqlDice dice, List<SampleTable> tables) {
        this.dice = dice;
        this.scalars = new RandomScalars(dice);
        this.aggregates = new RandomAggregates(dice, scalars);
        this.relations = new RandomRelations(dice, this, tables);
    }

    RandomQuery statement() {
        int depth = 1 + dice.upTo(2);
        String with = dice.oneIn(6)
                ? "with " + String.join(", ", dice.some(1, 2, () -> relations.addWithItem(query(depth - 1)))) + " "
                : "";
        RandomQuery query = switch (dice.upTo(17)) {
            case 0, 1, 2 -> grouped(relations.from(depth), depth, true);
            case 3 -> windowed(relations.from(depth), depth, true);
            default -> query(depth);
        };
        return new RandomQuery(with + query.sql(), query.types(), query.rows(), query.ordered());
    }

    RandomQuery query(int depth) {
        RandomRelation from = relations.from(depth);
        RandomQuery body = switch (dice.upTo(9)) {
            case 0, 1, 2 -> grouped(from, depth, false);
            case 3, 4 -> windowed(from, depth, false);
            case 5 -> setOperation(from, depth);
            case 6 -> topPerGroup(from, depth);
            default -> select(dice.pick("", "", "distinct "), items(from.columns(), depth), from, where(from, depth));
        };
        return body.ordered() || !(dice.oneIn(3) || body.rows() > 2_000)
                ? body
                : sorted(body, body.rows() > 2_000 || dice.oneIn(2));
    }

    /** A query over one table that reads an outer query's columns. */
    RandomQuery correlated(List<SqlValue> outer) {
        RandomRelation from = relations.table();
        String where = tiedTo(from, outer);
        if (dice.oneIn(3)) {
            return withRows(select("", dice.some(1, 2, () -> aggregates.aggregate(from.columns())), from, where), 1);
        }
        RandomQuery rows = select("", dice.some(1, 3, () -> dice.pick(from.columns())), from, where);
        return dice.oneIn(3) ? rows : sorted(rows, true);
    }

    private List<SqlValue> items(List<SqlValue> scope, int depth) {
        return dice.some(
                1,
                4,
                () -> depth > 0 && dice.oneIn(7)
                        ? subqueryValue(scope, depth)
                        : dice.oneIn(2) ? dice.pick(scope) : scalars.any(scope, 2));
    }

    private String where(RandomRelation from, int depth) {
        List<String> conditions = dice.some(
                0,
                1 + dice.upTo(1),
                () -> depth > 0 && dice.oneIn(3)
                        ? subqueryCondition(from.columns(), depth)
                        : scalars.of(SampleType.BOOL, from.columns(), 1 + dice.upTo(1)));
        return conditions.isEmpty() ? "" : " where " + String.join(dice.oneIn(4) ? " or " : " and ", conditions);
    }

    private String tiedTo(RandomRelation inner, List<SqlValue> outer) {
        List<SqlValue> qualified =
                outer.stream().filter(column -> column.sql().contains(".")).toList();
        return " where " + relations.link(inner.columns(), qualified);
    }

    private SqlValue subqueryValue(List<SqlValue> outer, int depth) {
        if (dice.oneIn(4)) {
            return new SqlValue(subqueryCondition(outer, depth), SampleType.BOOL);
        }
        RandomRelation from = relations.table();
        String where = dice.oneIn(3) ? where(from, depth - 1) : tiedTo(from, outer);
        if (dice.oneIn(4)) {
            SqlValue value = dice.pick(from.columns());
            List<String> keys = List.of(
                    dice.pick(from.columns()).sql(), from.identity().get(0).sql());
            return new SqlValue(
                    "(select %s from %s%s order by %s limit 1)"
                            .formatted(value.sql(), from.sql(), where, dice.order(keys)),
                    value.type());
        }
        SqlValue value = aggregates.aggregate(from.columns());
        return new SqlValue("(select %s from %s%s)".formatted(value.sql(), from.sql(), where), value.type());
    }

    private String subqueryCondition(List<SqlValue> outer, int depth) {
        RandomRelation from = relations.from(depth - 1);
        if (dice.oneIn(3)) {
            String nested = depth > 1 && dice.oneIn(3)
                    ? " and " + subqueryCondition(RandomRelations.concat(from.columns(), outer), depth - 1)
                    : "";
            return "(%sexists (select 1 from %s%s%s))"
                    .formatted(dice.pick("", "not "), from.sql(), tiedTo(from, outer), nested);
        }
        if (dice.oneIn(3)) {
            SqlValue value = subqueryValue(outer, 1);
            return "(" + scalars.of(value.type(), outer, 0) + dice.pick(" > ", " = ", " <= ") + value.sql() + ")";
        }
        SqlValue value = dice.pick(from.columns());
        String test = dice.pick(
                List.of("in", "not in"), List.of("in", "not in", "> any", "<= all", "<> all", "= all", "<> any"));
        return "(%s %s (select %s from %s%s))"
                .formatted(
                        scalars.of(value.type(), outer, 0),
                        test,
                        value.sql(),
                        from.sql(),
                        dice.oneIn(2) ? where(from, depth - 1) : tiedTo(from, outer));
    }

    private RandomQuery grouped(RandomRelation from, int depth, boolean outermost) {
        List<SqlValue> keys = dice.some(0, 2, () -> groupKey(from.columns())).stream()
                .distinct()
                .toList();
        List<SqlValue> values = dice.some(1, 3, () -> aggregates.aggregate(from.columns()));
        List<SqlValue> scope = RandomRelations.concat(keys, values);
        List<SqlValue> items =
                new ArrayList<>(dice.oneIn(4) ? RandomRelations.concat(values, List.of(scalars.any(scope, 1))) : scope);
        if (outermost) {
            items.add(aggregates.rounded(from.columns()));
        } else if (!keys.isEmpty() && dice.oneIn(6)) {
            items.add(new SqlValue(
                    "rank() over (order by " + dice.order(List.of(values.get(0).sql())) + ")", SampleType.INT));
        }
        String clauses = where(from, depth)
                + (keys.isEmpty() ? "" : " group by " + SqlValue.list(keys))
                + (dice.oneIn(4) ? " having " + scalars.of(SampleType.BOOL, scope, 1) : "");
        return withRows(select("", items, from, clauses), keys.isEmpty() ? 1 : Math.min(from.rows(), 70));
    }

    private SqlValue groupKey(List<SqlValue> scope) {
        SqlValue column = dice.pick(scope);
        String template = switch (column.type()) {
            case INT -> dice.pick("%s", "(%s / 4)");
            case TIMESTAMP ->
                dice.pick(
                        List.of("%s"),
                        List.of(
                                "date_trunc('hour', %s)",
                                "time_bucket(interval '30 minutes', %s)",
                                "time_bucket(interval '1 hour', %s, interval '10 minutes')"));
            default -> "%s";
        };
        return new SqlValue(template.formatted(column.sql()), column.type());
    }

    private RandomQuery windowed(RandomRelation from, int depth, boolean outermost) {
        List<SqlValue> items = RandomRelations.concat(
                dice.some(1, 3, () -> dice.pick(from.columns())),
                outermost
                        ? List.of(aggregates.roundedWindowCall(from.columns()))
                        : aggregates.windowCalls(from.columns(), from.identity()));
        return select("", items, from, where(from, depth));
    }

    /** DISTINCT ON, or a filter on a ranking. */
    private RandomQuery topPerGroup(RandomRelation from, int depth) {
        SqlValue key = dice.pick(from.columns());
        String first = scalars.column(SampleType.TIMESTAMP, from.columns())
                .filter(time -> !dice.oneIn(3))
                .orElse(dice.pick(from.columns()).sql());
        List<String> total = Stream.concat(
                        Stream.of(first), from.identity().stream().map(SqlValue::sql))
                .toList();
        List<SqlValue> items = new ArrayList<>(dice.some(1, 3, () -> dice.pick(from.columns())));
        if (!dice.portable() && dice.oneIn(2)) {
            RandomQuery query = select(
                    "distinct on (" + key.sql() + ") ",
                    items,
                    from,
                    where(from, depth) + " order by " + key.sql() + ", " + dice.order(total));
            return new RandomQuery(query.sql(), query.types(), query.rows(), true);
        }
        String ranking = dice.pick("row_number", "row_number", "rank", "dense_rank");
        items.add(new SqlValue(
                "%s() over (partition by %s order by %s)"
                        .formatted(
                                ranking, key.sql(), dice.order(ranking.equals("row_number") ? total : List.of(first))),
                SampleType.INT));
        RandomQuery ranked = select("", items, from, where(from, depth));
        String filter = " where c" + (items.size() - 1) + dice.pick(" = 1", " = 2", " <= 3", " < 3");
        return new RandomQuery(
                "select * from (" + ranked.sql() + ") " + dice.newName("t") + filter,
                ranked.types(),
                ranked.rows(),
                false);
    }

    private RandomQuery setOperation(RandomRelation from, int depth) {
        List<SqlValue> items = dice.some(1, 2, () -> dice.pick(from.columns()));
        RandomQuery left = select("", items, from, where(from, depth - 1));
        StringBuilder sql = new StringBuilder(left.sql());
        long rows = left.rows();
        // SQLite gives INTERSECT no precedence, so a portable statement has one operator.
        for (int more = dice.portable() ? 1 : 1 + dice.upTo(1); more > 0; more--) {
            RandomRelation other = relations.from(depth - 1);
            List<SqlValue> alike = items.stream()
                    .map(item -> new SqlValue(scalars.of(item.type(), other.columns(), 0), item.type()))
                    .toList();
            sql.append(dice.pick(
                            List.of(" union ", " union all ", " intersect ", " except "),
                            List.of(" union all ", " union ", " intersect all ", " except all ")))
                    .append(select("", alike, other, where(other, depth - 1)).sql());
            rows += other.rows();
        }
        return new RandomQuery(sql.toString(), left.types(), rows, false);
    }

    private static RandomQuery select(String quantifier, List<SqlValue> items, RandomRelation from, String clauses) {
        String list = IntStream.range(0, items.size())
                .mapToObj(i -> items.get(i).sql() + " as c" + i)
                .collect(Collectors.joining(", "));
        return new RandomQuery(
                "select " + quantifier + list + " from " + from.sql() + clauses,
                items.stream().map(SqlValue::type).toList(),
                from.rows(),
                false);
    }

    private RandomQuery sorted(RandomQuery query, boolean limited) {
        List<String> keys = IntStream.range(0, query.types().size())
                .mapToObj(i -> dice.oneIn(2) ? "c" + i : Integer.toString(i + 1))
                .collect(Collectors.toCollection(ArrayList::new));
        Collections.shuffle(keys, dice.random());
        int limit = dice.pick(List.of(1, 1, 2, 5, 20));
        String tail = limited ? " limit " + limit + (dice.oneIn(4) ? " offset " + dice.upTo(3) : "") : "";
        return new RandomQuery(
                query.sql() + " order by " + dice.order(keys) + tail,
                query.types(),
                limited ? Math.min(limit, query.rows()) : query.rows(),
                true);
    }

    private static RandomQuery withRows(RandomQuery query, long rows) {
        return new RandomQuery(query.sql(), query.types(), rows, query.ordered());
    }
}
