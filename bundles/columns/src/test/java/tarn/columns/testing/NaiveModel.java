package tarn.columns.testing;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.GroupLimit;
import tarn.api.query.Sort;
import tarn.columns.aggregate.HashAggregation;

/** A reference implementation of fragments, written with lists and big decimals. */
public final class NaiveModel {
    private NaiveModel() {}

    /** Checks a fragment's result: its rows, or for groups its partial rows, which are merged first. */
    public static void check(Fragment fragment, List<Block> table, List<Block> result) {
        List<List<@Nullable Object>> expected = expectedRows(fragment, table);
        List<List<@Nullable Object>> actual =
                rows(fragment.shape() instanceof Fragment.Group group ? merged(group, result) : result);
        for (Block block : result) {
            assertEquals(
                    fragment.shape().types(),
                    block.vectors().stream().map(Vector::type).toList(),
                    fragment::toString);
        }
        if (!(fragment.shape() instanceof Fragment.Select select)
                || select.order().isEmpty()) {
            int keys = fragment.shape() instanceof Fragment.Group group
                    ? group.keys().size()
                    : fragment.shape().types().size();
            Comparator<List<@Nullable Object>> byKeys =
                    Comparator.comparing(row -> row.subList(0, keys).toString());
            expected.sort(byKeys);
            actual.sort(byKeys);
        }
        assertEquals(expected.size(), actual.size(), fragment::toString);
        for (int row = 0; row < expected.size(); row++) {
            List<@Nullable Object> wanted = expected.get(row);
            List<@Nullable Object> got = actual.get(row);
            assertTrue(
                    IntStream.range(0, wanted.size()).allMatch(i -> matches(wanted.get(i), got.get(i))),
                    () -> "expected " + wanted + " but got " + got + " from " + fragment);
        }
    }

    /** The final values of partial rows. */
    public static List<Block> merged(Fragment.Group group, List<Block> partials) {
        List<Block> results = new ArrayList<>();
        try (HashAggregation merge = new HashAggregation(group)) {
            partials.forEach(merge::merge);
            merge.pushResults(results::add);
        }
        return results;
    }

    /** Boxed rows, in which both zeros are 0.0. */
    public static List<List<@Nullable Object>> rows(List<Block> blocks) {
        List<List<@Nullable Object>> rows = new ArrayList<>();
        for (Block block : blocks) {
            for (int row = 0; row < block.rows(); row++) {
                List<@Nullable Object> values = new ArrayList<>();
                for (Vector vector : block.vectors()) {
                    values.add(normalizeZero(vector.get(row)));
                }
                rows.add(values);
            }
        }
        return rows;
    }

    private static Comparator<List<@Nullable Object>> comparator(List<Sort> order) {
        return (a, b) -> order.stream()
                .mapToInt(sort -> compare(sort, a.get(sort.column()), b.get(sort.column())))
                .filter(result -> result != 0)
                .findFirst()
                .orElse(0);
    }

    /** With their ties. */
    private static List<List<@Nullable Object>> firstOfEachGroup(List<List<@Nullable Object>> rows, GroupLimit top) {
        Comparator<List<@Nullable Object>> order = comparator(top.order());
        List<List<@Nullable Object>> first = new ArrayList<>();
        for (List<List<@Nullable Object>> group : rows.stream()
                .sorted(order)
                .collect(Collectors.groupingBy(
                        row -> top.keys().stream().map(row::get).toList()))
                .values()) {
            List<@Nullable Object> last = group.get((int) Math.min(top.limit(), group.size()) - 1);
            group.stream().takeWhile(row -> order.compare(row, last) <= 0).forEach(first::add);
        }
        return first;
    }

    private static @Nullable Object normalizeZero(@Nullable Object value) {
        return value instanceof Double real ? (Object) (real + 0.0) : value;
    }

    private static boolean matches(@Nullable Object expected, @Nullable Object actual) {
        return expected instanceof ApproximateDouble rough && actual instanceof Double real
                ? Math.abs(rough.value - real) <= 1e-11 * rough.magnitude
                : Objects.equals(expected, actual);
    }

    private static List<List<@Nullable Object>> expectedRows(Fragment fragment, List<Block> table) {
        Expr filter = fragment.filter();
        List<ModelRow> kept = table.stream()
                .flatMap(block -> IntStream.range(0, block.rows()).mapToObj(row -> new ModelRow(block, row)))
                .filter(row -> filter == null || Objects.equals(row.value(filter), true))
                .toList();
        List<List<@Nullable Object>> rows = new ArrayList<>();
        if (fragment.shape() instanceof Fragment.Select select) {
            kept.forEach(row -> rows.add(row.values(select.outputs())));
            if (select.perGroup() != null) {
                return firstOfEachGroup(rows, select.perGroup());
            }
            rows.sort(comparator(select.order()));
            return rows.subList(0, (int) Math.min(rows.size(), select.limit()));
        }
        Fragment.Group group = (Fragment.Group) fragment.shape();
        Map<List<@Nullable Object>, List<ModelRow>> groups =
                new HashMap<>(kept.stream().collect(Collectors.groupingBy(row -> row.values(group.keys()))));
        if (group.keys().isEmpty()) {
            groups.put(List.of(), kept);
        }
        groups.forEach((keys, members) -> {
            List<@Nullable Object> row = new ArrayList<>(keys);
            group.aggregates().forEach(aggregate -> row.add(aggregate(aggregate, members)));
            rows.add(row);
        });
        return rows;
    }

    private static int compare(Sort sort, @Nullable Object a, @Nullable Object b) {
        if (a == null || b == null) {
            return Boolean.compare(a != null, b != null) * (sort.nullsFirst() ? 1 : -1);
        }
        return NaiveExpressions.compare(a, b) * (sort.descending() ? -1 : 1);
    }

    private static @Nullable Object aggregate(Aggregate aggregate, List<ModelRow> members) {
        List<Object> values = present(members, aggregate.argument());
        List<Object> numbers =
                values.stream().filter(value -> !NaiveExpressions.isWord(value)).toList();
        List<Object> candidates = numbers.isEmpty() ? values : numbers;
        Comparator<Object> byBytes = (a, b) -> a instanceof String text
                ? NaiveExpressions.compareBytes(text, (String) b)
                : NaiveExpressions.compare(a, b);
        return switch (aggregate.kind()) {
            case COUNT -> (long) values.size();
            case COUNT_DISTINCT -> values.stream().distinct().count();
            case MIN -> candidates.stream().min(NaiveExpressions::compare).orElse(null);
            case MAX -> candidates.stream().max(NaiveExpressions::compare).orElse(null);
            case LOWER_BOUND -> values.stream().min(byBytes).orElse(null);
            case UPPER_BOUND -> values.stream().max(byBytes).orElse(null);
            case FIRST, LAST -> firstOrLast(aggregate, members);
            case SUM, AVG, STDDEV -> numbers.isEmpty() ? null : statistic(aggregate, numbers);
            case FUNCTION -> throw new IllegalArgumentException("The model has only the built-in aggregates.");
        };
    }

    private static @Nullable Object firstOrLast(Aggregate aggregate, List<ModelRow> members) {
        Sort towardsEnd = new Sort(0, aggregate.kind() == Aggregate.Kind.LAST, false);
        List<Expr> keys = List.of(
                Objects.requireNonNull(aggregate.order()),
                Expr.column(Column.INSERT_TIMESTAMP),
                Expr.column(Column.ROW_ID),
                aggregate.argument());
        return members.stream()
                .filter(row -> row.value(aggregate.argument()) != null)
                .min((a, b) -> keys.stream()
                        .mapToInt(key -> compare(towardsEnd, a.value(key), b.value(key)))
                        .filter(order -> order != 0)
                        .findFirst()
                        .orElse(0))
                .map(row -> row.value(aggregate.argument()))
                .orElse(null);
    }

    private static List<Object> present(List<ModelRow> rows, Expr expr) {
        return rows.stream()
                .map(row -> row.value(expr))
                .filter(Objects::nonNull)
                .toList();
    }

    private static @Nullable Object statistic(Aggregate aggregate, List<Object> values) {
        List<BigDecimal> numbers = values.stream().map(NaiveExpressions::exact).toList();
        BigDecimal count = BigDecimal.valueOf(numbers.size());
        BigDecimal sum = numbers.stream().reduce(BigDecimal.ZERO, BigDecimal::add);
        BigDecimal mean = sum.divide(count, MathContext.DECIMAL128);
        double magnitude = numbers.stream()
                .mapToDouble(number -> number.abs().doubleValue())
                .sum();
        if (aggregate.kind() == Aggregate.Kind.STDDEV) {
            double squares = numbers.stream()
                    .mapToDouble(number -> Math.pow(number.subtract(mean).doubleValue(), 2))
                    .sum();
            return numbers.size() < 2
                    ? null
                    : new ApproximateDouble(Math.sqrt(squares / (numbers.size() - 1)), magnitude);
        }
        if (aggregate.resultType() == ColumnType.INT) {
            return sum.longValueExact();
        }
        return new ApproximateDouble((aggregate.kind() == Aggregate.Kind.SUM ? sum : mean).doubleValue(), magnitude);
    }

    /** An expected double, with a tolerance that is relative to the magnitude of its inputs. */
    private record ApproximateDouble(double value, double magnitude) {}

    private record ModelRow(Block block, int row) {
        @Nullable
        Object value(Expr expr) {
            return normalizeZero(NaiveExpressions.value(expr, block, row));
        }

        List<@Nullable Object> values(List<Expr> exprs) {
            List<@Nullable Object> values = new ArrayList<>();
            exprs.forEach(expr -> values.add(value(expr)));
            return values;
        }
    }
}
