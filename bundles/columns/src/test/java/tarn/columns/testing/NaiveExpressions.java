package tarn.columns.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.time.Timestamps;

/** A reference implementation of expressions, which evaluates one boxed row at a time. */
public final class NaiveExpressions {
    private static final Pattern NUMBER =
            Pattern.compile("\\s*(?!\\d+[eE]\\d)[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d{1,4})?\\s*");

    private NaiveExpressions() {}

    /** The number that a text spells, as it is written; null for a word. */
    public static @Nullable BigDecimal spelled(String text) {
        boolean number = text.length() <= 400 && NUMBER.matcher(text).matches();
        return number && Double.isFinite(Double.parseDouble(text)) ? new BigDecimal(text.strip()) : null;
    }

    static boolean isWord(@Nullable Object value) {
        return value instanceof String text && spelled(text) == null;
    }

    public static @Nullable Object value(Expr expr, Block block, int row) {
        if (expr instanceof Expr.Literal literal) {
            return literal.value();
        }
        if (expr instanceof Expr.Ref ref) {
            Vector vector = block.find(ref.name());
            return vector == null ? null : vector.get(row);
        }
        if (expr instanceof Expr.Bucket bucket) {
            Object time = value(bucket.time(), block, row);
            return time == null ? null : (Object) bucketStart(bucket, (Long) time);
        }
        Expr.Call call = (Expr.Call) expr;
        List<@Nullable Object> values = new ArrayList<>();
        call.arguments().forEach(argument -> values.add(value(argument, block, row)));
        Object first = values.get(0);
        return switch (call.op()) {
            case AND -> values.contains(false) ? (Object) false : values.contains(null) ? null : (Object) true;
            case OR -> values.contains(true) ? (Object) true : values.contains(null) ? null : (Object) false;
            case IS_NULL -> first == null;
            case IN -> first == null ? null : in(first, values.subList(1, values.size()));
            case COALESCE -> first == null ? values.get(1) : first;
            case CASE -> values.get(Objects.equals(first, true) ? 1 : 2);
            default -> values.contains(null) ? null : strict(call, values);
        };
    }

    /** The order of sorting: numbers by value, then words, and texts that tie by their UTF-8 bytes. */
    public static int compare(Object a, Object b) {
        int order = compareValues(a, b);
        return order == 0 && a instanceof String text ? compareBytes(text, (String) b) : order;
    }

    static int compareBytes(String a, String b) {
        return Arrays.compareUnsigned(a.getBytes(UTF_8), b.getBytes(UTF_8));
    }

    private static int compareValues(Object a, Object b) {
        if (!(a instanceof String left && b instanceof String right)) {
            return exact(a).compareTo(exact(b));
        }
        BigDecimal leftNumber = spelled(left);
        BigDecimal rightNumber = spelled(right);
        if (leftNumber != null && rightNumber != null) {
            return leftNumber.compareTo(rightNumber);
        }
        return isWord(a) && isWord(b) ? compareBytes(left, right) : Boolean.compare(isWord(a), isWord(b));
    }

    private static boolean areEqual(Object a, Object b) {
        return a instanceof String && b instanceof String ? a.equals(b) : compareValues(a, b) == 0;
    }

    /** The start of a bucket, by {@code java.time}. */
    public static long bucketStart(Expr.Bucket bucket, long micros) {
        ChronoUnit unit = bucket.unit();
        long count = bucket.count();
        ZoneId zone = bucket.zone();
        ZonedDateTime time = Timestamps.instant(micros).atZone(zone);
        LocalDateTime origin = (unit == ChronoUnit.WEEKS ? LocalDate.of(1969, 12, 29) : LocalDate.EPOCH)
                .plusMonths(bucket.offset().months())
                .atStartOfDay();
        Duration offset = Duration.of(bucket.offset().micros(), ChronoUnit.MICROS);
        LocalDateTime wall = time.toLocalDateTime().minus(offset);
        long steps = unit.between(origin, wall);
        steps -= origin.plus(steps, unit).isAfter(wall) ? 1 : 0;
        LocalDateTime start =
                origin.plus(steps - Math.floorMod(steps, count), unit).plus(offset);
        if (unit.getDuration().multipliedBy(count).compareTo(Duration.ofHours(1)) <= 0) {
            Instant onThisClock = start.toInstant(time.getOffset());
            var change = zone.getRules().previousTransition(time.toInstant().plusNanos(1));
            boolean cut = change != null && change.getInstant().isAfter(onThisClock);
            return Timestamps.micros(cut ? change.getInstant() : onThisClock);
        }
        var change = zone.getRules().getTransition(start);
        return Timestamps.micros(
                change != null && change.isGap()
                        ? change.getInstant()
                        : start.atZone(zone).toInstant());
    }

    static BigDecimal exact(Object value) {
        if (value instanceof Boolean truth) {
            return truth ? BigDecimal.ONE : BigDecimal.ZERO;
        }
        String text = value.toString().strip();
        return text.matches("[-+]?\\d+") ? new BigDecimal(text) : new BigDecimal(Double.parseDouble(text));
    }

    private static @Nullable Object in(Object value, List<@Nullable Object> candidates) {
        List<Object> comparable = candidates.stream()
                .filter(candidate -> candidate != null && !(isWord(value) && candidate instanceof Number))
                .toList();
        if (comparable.stream().anyMatch(candidate -> areEqual(value, candidate))) {
            return true;
        }
        return comparable.size() < candidates.size() ? null : (Object) false;
    }

    private static @Nullable Object strict(Expr.Call call, List<@Nullable Object> values) {
        Object a = Objects.requireNonNull(values.get(0));
        Object b = Objects.requireNonNull(values.get(Math.min(1, values.size() - 1)));
        boolean numeric = call.type() == ColumnType.FLOAT || a instanceof Number || b instanceof Number;
        if (numeric && (isWord(a) || isWord(b))) {
            return null;
        }
        if (a instanceof String && (call.op() == Op.ADD || call.op() == Op.SUBTRACT)) {
            return typed(call, call.op() == Op.ADD ? exact(a).add(exact(b)) : exact(a).subtract(exact(b)));
        }
        return switch (call.op()) {
            case NOT -> !(Boolean) a;
            case EQUAL -> areEqual(a, b);
            case NOT_EQUAL -> !areEqual(a, b);
            case LESS -> compareValues(a, b) < 0;
            case LESS_OR_EQUAL -> compareValues(a, b) <= 0;
            case GREATER -> compareValues(a, b) > 0;
            case GREATER_OR_EQUAL -> compareValues(a, b) >= 0;
            case LIKE -> like((String) a, (String) b, values.size() > 2 ? '!' : '\0');
            case LOWER -> ((String) a).toLowerCase(Locale.ROOT);
            case UPPER -> ((String) a).toUpperCase(Locale.ROOT);
            case CONCAT -> (String) a + b;
            case CONVERT -> typed(call, exact(a));
            case NEGATE -> typed(call, exact(a).negate());
            case ABS -> typed(call, exact(a).abs());
            case ROUND ->
                typed(call, new BigDecimal(a.toString()).setScale(((Long) b).intValue(), RoundingMode.HALF_UP));
            default ->
                call.type() == ColumnType.FLOAT
                        ? floatArithmetic(call.op(), ((Number) a).doubleValue(), ((Number) b).doubleValue())
                        : integerArithmetic(call.op(), (Long) a, (Long) b);
        };
    }

    private static Object typed(Expr.Call call, BigDecimal number) {
        return call.type() == ColumnType.FLOAT ? (Object) number.doubleValue() : (Object) number.longValueExact();
    }

    private static @Nullable Object floatArithmetic(Op op, double a, double b) {
        return switch (op) {
            case ADD -> a + b;
            case SUBTRACT -> a - b;
            case MULTIPLY -> a * b;
            default -> b == 0 ? null : (Object) (op == Op.DIVIDE ? a / b : a % b);
        };
    }

    private static @Nullable Object integerArithmetic(Op op, long a, long b) {
        return switch (op) {
            case ADD -> a + b;
            case SUBTRACT -> a - b;
            case MULTIPLY -> a * b;
            default -> b == 0 ? null : (Object) (op == Op.DIVIDE ? a / b : a % b);
        };
    }

    private static boolean like(String text, String pattern, char escape) {
        StringBuilder regex = new StringBuilder();
        for (int i = 0; i < pattern.length(); i++) {
            char letter = pattern.charAt(i);
            if (letter == '%' || letter == '_') {
                regex.append(letter == '%' ? ".*" : ".");
            } else {
                regex.append(Pattern.quote(String.valueOf(letter == escape ? pattern.charAt(++i) : letter)));
            }
        }
        return Pattern.compile(regex.toString(), Pattern.CASE_INSENSITIVE)
                .matcher(text)
                .matches();
    }
}
