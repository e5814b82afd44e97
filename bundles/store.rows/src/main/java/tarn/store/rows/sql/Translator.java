package tarn.store.rows.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.time.Timestamps;

/** Puts expressions into SQL, but only those that the database computes as Tarn's evaluator does. */
public final class Translator {
    private static final Map<Op, String> COMPARISONS = Map.of(
            Op.EQUAL,
            "=",
            Op.NOT_EQUAL,
            "<>",
            Op.LESS,
            "<",
            Op.LESS_OR_EQUAL,
            "<=",
            Op.GREATER,
            ">",
            Op.GREATER_OR_EQUAL,
            ">=");
    private static final String PLAIN_ESCAPES = "!\\#^|/~@";
    private static final int LONGEST_PATTERN = 1_000;
    private static final int MOST_BRANCHES = 100;

    private final Dialect dialect;
    private final Schema schema;
    private final List<Double> parameters = new ArrayList<>();

    public Translator(Dialect dialect, Schema schema) {
        this.dialect = dialect;
        this.schema = schema;
    }

    /** Text made of this translator's pieces, with their parameters. */
    public Sql finish(String text) {
        return new Sql(text, List.copyOf(parameters));
    }

    public Optional<String> sql(Expr expr) {
        if (expr instanceof Expr.Ref ref) {
            Optional<Column> stored = schema.find(ref.name());
            return stored.isEmpty()
                    ? sql(new Expr.Literal(ref.type(), null))
                    : convert(Identifiers.of(ref.name()), stored.get().type(), ref.type());
        }
        if (expr instanceof Expr.Literal literal) {
            return literal(literal);
        }
        return expr instanceof Expr.Call call ? call(call) : Optional.empty();
    }

    /** All of some expressions, or none. */
    public Optional<List<String>> all(List<Expr> exprs) {
        List<String> pieces = new ArrayList<>();
        for (Expr expr : exprs) {
            Optional<String> piece = sql(expr);
            if (piece.isEmpty()) {
                return Optional.empty();
            }
            pieces.add(piece.get());
        }
        return Optional.of(pieces);
    }

    /** Joins by halves, since SQLite limits how deep an expression may be. */
    static String join(String operator, List<String> pieces) {
        int half = pieces.size() / 2;
        return half == 0
                ? pieces.get(0)
                : "(" + join(operator, pieces.subList(0, half)) + " " + operator + " "
                        + join(operator, pieces.subList(half, pieces.size())) + ")";
    }

    private Optional<String> literal(Expr.Literal literal) {
        Object value = literal.value();
        if (literal.type() == ColumnType.TIMESTAMP && value instanceof Long micros && !Timestamps.isValid(micros)) {
            return Optional.empty();
        }
        return Optional.of(dialect.literal(
                literal.type(), value instanceof String text ? StoredText.encode(text) : value, parameters));
    }

    private Optional<String> convert(String value, ColumnType from, ColumnType to) {
        return from == to || (from.text() && to == ColumnType.TEXT)
                ? Optional.of(value)
                : dialect.convert(value, from, to);
    }

    private Optional<String> call(Expr.Call call) {
        List<Expr> arguments = call.arguments();
        Op op = call.op();
        return switch (op) {
            case AND, OR -> all(arguments).map(pieces -> join(op.name(), pieces));
            case NOT -> sql(arguments.get(0)).map(piece -> "(NOT " + piece + ")");
            case IS_NULL -> sql(arguments.get(0)).map(piece -> "(" + piece + " IS NULL)");
            case EQUAL, NOT_EQUAL, LESS, LESS_OR_EQUAL, GREATER, GREATER_OR_EQUAL ->
                comparable(arguments).map(pieces -> join(Objects.requireNonNull(COMPARISONS.get(op)), pieces));
            case IN ->
                comparable(arguments)
                        .map(pieces -> "(" + pieces.get(0) + " IN ("
                                + String.join(", ", pieces.subList(1, pieces.size())) + "))");
            case LIKE -> like(arguments);
            case ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER, NEGATE, ABS ->
                all(as(call.type(), arguments)).flatMap(pieces -> dialect.arithmetic(op, call.type(), pieces));
            case CONCAT -> all(as(ColumnType.TEXT, arguments)).map(pieces -> join("||", pieces));
            case COALESCE ->
                arguments.size() > MOST_BRANCHES
                        ? Optional.empty()
                        : all(as(call.type(), arguments))
                                .map(pieces -> "coalesce(" + String.join(", ", pieces) + ", NULL)");
            case CASE -> choice(call);
            case CONVERT ->
                sql(arguments.get(0))
                        .flatMap(piece -> convert(piece, arguments.get(0).type(), call.type()));
            // Both databases round the binary value, and change case by other rules than Unicode's.
            case ROUND, LOWER, UPPER -> Optional.empty();
        };
    }

    private static List<Expr> as(ColumnType type, List<Expr> exprs) {
        return exprs.stream().map(expr -> as(type, expr)).toList();
    }

    static Expr as(ColumnType type, Expr expr) {
        return expr.type() == type ? expr : new Expr.Call(Op.CONVERT, type, List.of(expr));
    }

    /** PostgreSQL compares an integer with a float as floats, which is exact only against a modest constant. */
    private Optional<List<String>> comparable(List<Expr> operands) {
        Expr subject = operands.get(0);
        boolean exact = operands.stream()
                .allMatch(other -> other.type() == subject.type()
                        || (other.type().text() && subject.type().text())
                        || (isNumber(subject) && isNumber(other) && (isModest(subject) || isModest(other))));
        return exact ? all(operands) : Optional.empty();
    }

    private static boolean isNumber(Expr expr) {
        return expr.type() == ColumnType.INT || expr.type() == ColumnType.FLOAT;
    }

    private static boolean isModest(Expr expr) {
        return expr instanceof Expr.Literal literal
                && !(literal.value() instanceof Number number && Math.abs(number.doubleValue()) >= 0x1p53);
    }

    private Optional<String> like(List<Expr> arguments) {
        String pattern = constantText(arguments.get(1));
        String escape = arguments.size() > 2 ? constantText(arguments.get(2)) : "";
        if (pattern == null
                || escape == null
                || pattern.length() > LONGEST_PATTERN
                || pattern.chars().anyMatch(letter -> letter <= '\3')) {
            return Optional.empty();
        }
        if (arguments.size() > 2
                && (escape.length() != 1 || !PLAIN_ESCAPES.contains(escape) || pattern.endsWith(escape))) {
            return Optional.empty();
        }
        // Without its mark, a character that is stored as two is one again for _ to match.
        return sql(as(ColumnType.TEXT, arguments.get(0)))
                .map(text -> pattern.contains("_") ? "replace(" + text + ", " + text(StoredText.MARK) + ", '')" : text)
                .flatMap(text -> dialect.like(text, pattern, escape));
    }

    private String text(String stored) {
        return dialect.literal(ColumnType.TEXT, stored, parameters);
    }

    private static @Nullable String constantText(Expr expr) {
        return expr instanceof Expr.Literal literal && literal.value() instanceof String text ? text : null;
    }

    private Optional<String> choice(Expr.Call call) {
        List<Expr> arguments = call.arguments();
        int last = arguments.size() - 1;
        List<Expr> typed = IntStream.rangeClosed(0, last)
                .mapToObj(i -> as(i % 2 == 0 && i < last ? ColumnType.BOOL : call.type(), arguments.get(i)))
                .toList();
        return all(typed)
                .map(pieces -> IntStream.rangeClosed(0, last)
                        .mapToObj(i -> (i % 2 == 1 ? " THEN " : i < last ? " WHEN " : " ELSE ") + pieces.get(i))
                        .collect(Collectors.joining("", "(CASE", " END)")));
    }
}
