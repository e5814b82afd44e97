package tarn.itests.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Statements on the table {@code t}, each with an order that leaves no ties, so that its answer is one list of rows. */
final class RandomStatements {
    private final Random random;
    private final RandomExpressions draw;

    RandomStatements(Random random) {
        this.random = random;
        this.draw = new RandomExpressions(random);
    }

    Sql next() {
        Sql statement = switch (random.nextInt(8)) {
            case 0, 1 -> rows();
            case 2 -> distinct();
            case 3 -> Sql.of("select %s from t%s", aliased(some(4, draw::aggregate), "a"), where());
            default -> groups();
        };
        return Sql.of("%s%s", statement, limit());
    }

    private Sql rows() {
        List<Sql> order = new ArrayList<>();
        switch (random.nextInt(4)) {
            case 0 -> order.add(directed(Sql.same("timestamp")));
            case 1 -> order.add(directed(Sql.same(draw.pick("c0", "1"))));
            case 2 -> order.addAll(some(2, () -> directed(draw.value(1))));
            default -> {}
        }
        order.add(directed(Sql.same("id")));
        return Sql.of(
                "select %s from t%s order by %s", aliased(some(4, () -> draw.value(2)), "c"), where(), Sql.list(order));
    }

    private Sql distinct() {
        List<Sql> values = some(2, () -> draw.value(1));
        List<Sql> order = IntStream.rangeClosed(1, values.size())
                .mapToObj(position -> directed(Sql.same(position)))
                .toList();
        return Sql.of("select distinct %s from t%s order by %s", aliased(values, "c"), where(), Sql.list(order));
    }

    private Sql groups() {
        boolean bucketed = random.nextBoolean();
        List<Sql> keys = new ArrayList<>(
                bucketed && random.nextBoolean() ? List.of() : some(2, () -> draw.value(random.nextInt(2))));
        List<Sql> selected = new ArrayList<>();
        List<Sql> groupBy = new ArrayList<>();
        List<Sql> order =
                new ArrayList<>(random.nextInt(3) == 0 ? List.of(directed(draw.exactAggregate())) : List.of());
        if (bucketed) {
            Sql bucket = draw.increments();
            selected.add(random.nextBoolean() ? Sql.of("%s as bucket", bucket) : new Sql(bucket.tarn(), ""));
            groupBy.add(new Sql("", bucket.sqlite()));
            // Tarn needs no telling that buckets come in order.
            order.add(new Sql(order.isEmpty() && keys.isEmpty() ? "" : "timestamp", bucket.sqlite()));
            keys.removeIf(key -> key.tarn().equals("timestamp"));
        }
        for (int i = 0; i < keys.size(); i++) {
            boolean shown = random.nextInt(4) > 0;
            selected.add(shown ? Sql.of("%s as k" + i, keys.get(i)) : Sql.NONE);
            groupBy.add(shown && random.nextBoolean() ? Sql.same("k" + i) : keys.get(i));
            order.add(directed(keys.get(i)));
        }
        selected.add(aliased(some(3, draw::aggregate), "a"));
        Sql having = random.nextInt(3) == 0
                ? Sql.of(" having %s " + draw.pick(">", "<=") + " 3", draw.exactAggregate())
                : Sql.NONE;
        return Sql.of(
                "select %s from t%s%s%s%s",
                Sql.list(selected), where(), clause(" group by ", groupBy), having, clause(" order by ", order));
    }

    private static Sql clause(String keywords, List<Sql> parts) {
        Sql list = Sql.list(parts);
        return new Sql(list.tarn().isEmpty() ? "" : keywords + list.tarn(), keywords + list.sqlite());
    }

    private Sql where() {
        return switch (random.nextInt(8)) {
            case 0, 1 -> Sql.NONE;
            case 2 -> Sql.of(" where %s", draw.period());
            case 3 -> Sql.of(" where %s and (%s)", draw.period(), draw.condition(1));
            default -> Sql.of(" where %s", draw.condition(random.nextInt(3)));
        };
    }

    private Sql limit() {
        return Sql.same(
                switch (random.nextInt(5)) {
                    case 0 -> " limit " + random.nextInt(12);
                    case 1 -> " limit " + random.nextInt(200) + " offset " + random.nextInt(20);
                    default -> "";
                });
    }

    private Sql directed(Sql key) {
        // Quoted numbers are all three digits long, so SQLite's order of their text is that of their values.
        return Sql.of("%s" + draw.pick("", " asc", " desc", " desc", " nulls last", " desc nulls first"), key);
    }

    private List<Sql> some(int most, Supplier<Sql> one) {
        return Stream.generate(one).limit(1L + random.nextInt(most)).toList();
    }

    private static Sql aliased(List<Sql> values, String prefix) {
        return Sql.list(IntStream.range(0, values.size())
                .mapToObj(i -> Sql.of("%s as " + prefix + i, values.get(i)))
                .toList());
    }
}
