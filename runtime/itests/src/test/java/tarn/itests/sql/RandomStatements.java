package tarn.itests.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Statements on the table {@code t}, each with an order that leaves no ties, so that its answer is one list of rows.
 */
final class RandomStatements {
    private final Random random;
    private final RandomExpressions draw;

    RandomStatements(Random random) {
        this.random = random;
        this.draw = new RandomExpressions(random);
    }

    DialectPair next() {
        DialectPair statement = switch (random.nextInt(8)) {
            case 0, 1 -> rows();
            case 2 -> distinct();
            case 3 -> DialectPair.of("select %s from t%s", aliased(some(4, draw::aggregate), "a"), where());
            default -> groups();
        };
        return DialectPair.of("%s%s", statement, limit());
    }

    private DialectPair rows() {
        List<DialectPair> order = new ArrayList<>();
        switch (random.nextInt(4)) {
            case 0 -> order.add(directed(DialectPair.same("timestamp")));
            case 1 -> order.add(directed(DialectPair.same(draw.pick("c0", "1"))));
            case 2 -> order.addAll(some(2, () -> directed(draw.value(1))));
            default -> {}
        }
        order.add(directed(DialectPair.same("id")));
        return DialectPair.of(
                "select %s from t%s order by %s",
                aliased(some(4, () -> draw.value(2)), "c"), where(), DialectPair.list(order));
    }

    private DialectPair distinct() {
        List<DialectPair> values = some(2, () -> draw.value(1));
        List<DialectPair> order = IntStream.rangeClosed(1, values.size())
                .mapToObj(position -> directed(DialectPair.same(position)))
                .toList();
        return DialectPair.of(
                "select distinct %s from t%s order by %s", aliased(values, "c"), where(), DialectPair.list(order));
    }

    private DialectPair groups() {
        boolean bucketed = random.nextBoolean();
        List<DialectPair> keys = new ArrayList<>(
                bucketed && random.nextBoolean() ? List.of() : some(2, () -> draw.value(random.nextInt(2))));
        List<DialectPair> selected = new ArrayList<>();
        List<DialectPair> groupBy = new ArrayList<>();
        List<DialectPair> order =
                new ArrayList<>(random.nextInt(3) == 0 ? List.of(directed(draw.exactAggregate())) : List.of());
        if (bucketed) {
            DialectPair bucket = draw.increments();
            selected.add(
                    random.nextBoolean() ? DialectPair.of("%s as bucket", bucket) : new DialectPair(bucket.tarn(), ""));
            groupBy.add(new DialectPair("", bucket.sqlite()));
            // Tarn returns buckets in order without an ORDER BY.
            order.add(new DialectPair(order.isEmpty() && keys.isEmpty() ? "" : "timestamp", bucket.sqlite()));
            keys.removeIf(key -> key.tarn().equals("timestamp"));
        }
        for (int i = 0; i < keys.size(); i++) {
            boolean shown = random.nextInt(4) > 0;
            selected.add(shown ? DialectPair.of("%s as k" + i, keys.get(i)) : DialectPair.NONE);
            groupBy.add(shown && random.nextBoolean() ? DialectPair.same("k" + i) : keys.get(i));
            order.add(directed(keys.get(i)));
        }
        selected.add(aliased(some(3, draw::aggregate), "a"));
        DialectPair having = random.nextInt(3) == 0
                ? DialectPair.of(" having %s " + draw.pick(">", "<=") + " 3", draw.exactAggregate())
                : DialectPair.NONE;
        return DialectPair.of(
                "select %s from t%s%s%s%s",
                DialectPair.list(selected),
                where(),
                clause(" group by ", groupBy),
                having,
                clause(" order by ", order));
    }

    private static DialectPair clause(String keywords, List<DialectPair> parts) {
        DialectPair list = DialectPair.list(parts);
        return new DialectPair(list.tarn().isEmpty() ? "" : keywords + list.tarn(), keywords + list.sqlite());
    }

    private DialectPair where() {
        return switch (random.nextInt(8)) {
            case 0, 1 -> DialectPair.NONE;
            case 2 -> DialectPair.of(" where %s", draw.period());
            case 3 -> DialectPair.of(" where %s and (%s)", draw.period(), draw.condition(1));
            default -> DialectPair.of(" where %s", draw.condition(random.nextInt(3)));
        };
    }

    private DialectPair limit() {
        return DialectPair.same(
                switch (random.nextInt(5)) {
                    case 0 -> " limit " + random.nextInt(12);
                    case 1 -> " limit " + random.nextInt(200) + " offset " + random.nextInt(20);
                    default -> "";
                });
    }

    private DialectPair directed(DialectPair key) {
        return DialectPair.of(
                "%s" + draw.pick("", " asc", " desc", " desc", " nulls last", " desc nulls first"),
                RandomExpressions.collated(key, "sorted"));
    }

    private List<DialectPair> some(int most, Supplier<DialectPair> one) {
        return Stream.generate(one).limit(1L + random.nextInt(most)).toList();
    }

    private static DialectPair aliased(List<DialectPair> values, String prefix) {
        return DialectPair.list(IntStream.range(0, values.size())
                .mapToObj(i -> DialectPair.of("%s as " + prefix + i, values.get(i)))
                .toList());
    }
}
