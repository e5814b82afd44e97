package tarn.columns.testing;

import static tarn.api.data.ColumnType.BOOL;
import static tarn.api.data.ColumnType.FLOAT;
import static tarn.api.data.ColumnType.INT;
import static tarn.api.data.ColumnType.NUMERIC_TEXT;
import static tarn.api.data.ColumnType.TEXT;
import static tarn.api.data.ColumnType.TIMESTAMP;

import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Interval;
import tarn.api.query.Op;
import tarn.api.query.Sort;

/** Seeded, well-typed expressions and fragments over {@link RandomTables#SCHEMA}. None of them overflows. */
public final class RandomFragments {
    private static final List<String> ZONES = List.of("UTC", "Europe/Berlin", "Asia/Kathmandu", "America/Los_Angeles");
    private static final List<String> PATTERNS =
            List.of("a%", "%b%", "_", "%", "b!_%", "%!%%", "é%", "%\\%", "_1_", "o'%");

    private final Random random;

    public RandomFragments(Random random) {
        this.random = random;
    }

    /** Any fragment. One with a limit is ordered by all of its outputs, so that only one answer is right. */
    public Fragment fragment(String table) {
        Expr filter = random.nextInt(4) == 0 ? null : expr(BOOL, random.nextInt(1, 4));
        return new Fragment(table, filter, random.nextInt(3) == 0 ? select() : group());
    }

    public Fragment.Select select() {
        List<Expr> outputs = some(1, 4, () -> expr(pick(ColumnType.values()), random.nextInt(3)));
        if (random.nextInt(3) == 0) {
            return new Fragment.Select(outputs, List.of(), Fragment.Select.ALL);
        }
        List<Sort> order = IntStream.range(0, outputs.size())
                .mapToObj(column -> new Sort(column, random.nextBoolean(), random.nextBoolean()))
                .toList();
        return new Fragment.Select(outputs, order, pick(0L, 1L, 7L, 100L, Fragment.Select.ALL));
    }

    public Fragment.Group group() {
        List<Expr> keys =
                some(0, 3, () -> random.nextBoolean() ? bucket() : expr(pick(ColumnType.values()), random.nextInt(2)));
        return new Fragment.Group(keys, some(keys.isEmpty() ? 1 : 0, 3, this::aggregate));
    }

    private Aggregate aggregate() {
        Aggregate.Kind kind =
                pick(EnumSet.complementOf(EnumSet.of(Aggregate.Kind.FUNCTION)).toArray(Aggregate.Kind[]::new));
        int depth = random.nextInt(4) / 3;
        return switch (kind) {
            case SUM, AVG, STDDEV ->
                new Aggregate(kind, random.nextInt(4) == 0 ? anyText() : expr(pick(INT, FLOAT), depth), null);
            case FIRST, LAST -> new Aggregate(kind, expr(pick(ColumnType.values()), depth), column(TIMESTAMP));
            case COUNT -> new Aggregate(kind, random.nextBoolean() ? new Expr.Literal(INT, 1L) : column(TEXT), null);
            default -> new Aggregate(kind, expr(pick(ColumnType.values()), depth), null);
        };
    }

    private Expr bucket() {
        ChronoUnit unit = pick(
                ChronoUnit.MILLIS,
                ChronoUnit.SECONDS,
                ChronoUnit.MINUTES,
                ChronoUnit.HOURS,
                ChronoUnit.HOURS,
                ChronoUnit.DAYS,
                ChronoUnit.WEEKS,
                ChronoUnit.MONTHS,
                ChronoUnit.YEARS);
        long months = unit.compareTo(ChronoUnit.MONTHS) >= 0 ? random.nextInt(3) : 0;
        Interval offset = random.nextBoolean()
                ? Interval.ZERO
                : new Interval(months, pick(250L, 150_000L, -1_800_000L, 9_000_000L, 21_600_000L) * 1_000);
        return new Expr.Bucket(column(TIMESTAMP), unit, pick(1L, 1L, 2L, 3L, 7L, 90L), ZoneId.of(pick(ZONES)), offset);
    }

    public Expr expr(ColumnType type, int depth) {
        if (depth == 0 || type == NUMERIC_TEXT) {
            return random.nextInt(8) == 0 ? literal(type) : column(type);
        }
        int below = depth - 1;
        int choice = random.nextInt(12);
        if (choice == 0) {
            return call(Op.COALESCE, type, expr(type, below), expr(type, below));
        }
        if (choice == 1) {
            return call(Op.CASE, type, expr(BOOL, depth), expr(type, below), expr(type, below));
        }
        return switch (type) {
            case BOOL -> condition(below);
            case INT, FLOAT -> number(type, below);
            case TIMESTAMP ->
                random.nextBoolean() ? bucket() : call(Op.ADD, TIMESTAMP, column(TIMESTAMP), named("small"));
            default ->
                choice < 7
                        ? call(pick(Op.LOWER, Op.UPPER), TEXT, expr(TEXT, below))
                        : call(Op.CONCAT, TEXT, expr(TEXT, below), expr(TEXT, 0));
        };
    }

    private Expr condition(int below) {
        ColumnType type = pick(INT, INT, FLOAT, FLOAT, TEXT, TEXT, NUMERIC_TEXT, TIMESTAMP, BOOL);
        ColumnType other = type.numeric() || type.text() ? pick(type, type, INT, FLOAT) : type;
        Op comparison = pick(Op.EQUAL, Op.NOT_EQUAL, Op.LESS, Op.LESS_OR_EQUAL, Op.GREATER, Op.GREATER_OR_EQUAL);
        Expr subject = expr(type, below);
        return switch (random.nextInt(10)) {
            case 0, 1 ->
                new Expr.Call(
                        pick(Op.AND, Op.OR),
                        BOOL,
                        some(2, 3, () -> expr(BOOL, Math.max(below, random.nextInt(4) / 3))));
            case 2 -> Expr.test(Op.NOT, expr(BOOL, below));
            case 3 -> Expr.test(Op.IS_NULL, subject);
            case 4 ->
                new Expr.Call(
                        Op.IN,
                        BOOL,
                        Stream.concat(Stream.of(subject), some(1, 7, () -> literal(other)).stream())
                                .toList());
            case 5 -> {
                Expr pattern = new Expr.Literal(TEXT, pick(PATTERNS));
                yield random.nextBoolean()
                        ? Expr.test(Op.LIKE, expr(TEXT, below), pattern)
                        : Expr.test(Op.LIKE, expr(TEXT, below), pattern, new Expr.Literal(TEXT, "!"));
            }
            case 6 -> Expr.test(comparison, expr(other, 0), subject);
            case 7 ->
                Expr.test(
                        Op.AND,
                        Expr.test(Op.GREATER_OR_EQUAL, subject, literal(other)),
                        Expr.test(comparison, literal(other), subject));
            default -> Expr.test(comparison, subject, literal(other));
        };
    }

    private Expr number(ColumnType type, int below) {
        Expr left = expr(type, below);
        return switch (random.nextInt(6)) {
            case 0 -> call(pick(Op.NEGATE, Op.ABS), type, left);
            case 1 -> call(Op.ROUND, type, left, new Expr.Literal(INT, (long) random.nextInt(-1, 3)));
            case 2 ->
                type == FLOAT && random.nextBoolean()
                        ? call(pick(Op.ADD, Op.SUBTRACT), FLOAT, anyText(), column(pick(TEXT, INT, FLOAT)))
                        : call(Op.CONVERT, type, column(type == INT ? BOOL : pick(INT, NUMERIC_TEXT, TEXT)));
            case 3 -> call(pick(Op.ADD, Op.SUBTRACT), type, left, expr(pick(type, INT), 0));
            default -> call(pick(Op.MULTIPLY, Op.DIVIDE, Op.REMAINDER), type, left, named("small"));
        };
    }

    private static Expr call(Op op, ColumnType type, Expr... arguments) {
        return new Expr.Call(op, type, List.of(arguments));
    }

    private static Expr named(String name) {
        return Expr.column(RandomTables.SCHEMA.find(name).orElseThrow());
    }

    private Expr anyText() {
        return column(pick(TEXT, NUMERIC_TEXT));
    }

    private Expr column(ColumnType type) {
        return Expr.column(columnOf(type));
    }

    private Expr literal(ColumnType type) {
        return new Expr.Literal(type, random.nextInt(15) == 0 ? null : RandomTables.value(random, columnOf(type)));
    }

    private Column columnOf(ColumnType type) {
        return pick(RandomTables.SCHEMA.columns().stream()
                .filter(column -> column.type() == type)
                .toList());
    }

    private <T> List<T> some(int least, int most, Supplier<T> maker) {
        return Stream.generate(maker).limit(random.nextInt(least, most + 1)).toList();
    }

    @SafeVarargs
    private <T> T pick(T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
