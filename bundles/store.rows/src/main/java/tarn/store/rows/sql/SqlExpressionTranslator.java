package tarn.store.rows.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.data.Schema;
import tarn.api.function.ScalarFunction;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.expression.Expressions;
import tarn.columns.expression.VectorComparisons;
import tarn.columns.time.Timestamps;
import tarn.columns.vector.TextOrder;

/**
 * Translates expressions to SQL. The result is empty for an expression that the database would not compute exactly as
 * Tarn's evaluator does.
 */
public final class SqlExpressionTranslator {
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
    private static final String SAFE_ESCAPE_CHARACTERS = "!\\#^|/~@";
    private static final int MAX_PATTERN_LENGTH = 1_000;
    private static final int MAX_COALESCE_ARGUMENTS = 100;
    private static final Pattern ARGUMENT = Pattern.compile("\\{(\\d+)}");

    /** A template may repeat an argument, so nested calls could double in length at each level. */
    private static final int MAX_FUNCTION_SQL_LENGTH = 10_000;

    private final SqlDialect dialect;
    private final Schema schema;
    private final List<Double> parameters = new ArrayList<>();

    public SqlExpressionTranslator(SqlDialect dialect, Schema schema) {
        this.dialect = dialect;
        this.schema = schema;
    }

    /** Pairs SQL that was assembled from this translator's output with the parameters that it needs. */
    public ParameterizedSql withParameters(String text) {
        return new ParameterizedSql(text, List.copyOf(parameters));
    }

    public Optional<String> translate(Expr expr) {
        if (expr instanceof Expr.Ref ref) {
            Optional<Column> stored = schema.find(ref.name());
            return stored.isEmpty()
                    ? translate(new Expr.Literal(ref.type(), null))
                    : convert(
                            SqlIdentifiers.quotedName(ref.name()), stored.get().type(), ref.type());
        }
        if (expr instanceof Expr.Literal literal) {
            return translateLiteral(literal);
        }
        if (expr instanceof Expr.FunctionCall call) {
            return translateFunction(call);
        }
        return expr instanceof Expr.Call call ? translateCall(call) : Optional.empty();
    }

    private Optional<String> translateFunction(Expr.FunctionCall call) {
        ScalarFunction function = (ScalarFunction) call.overload().function();
        return function.pushedDownSql(call.overload().signature(), dialect.kind())
                .flatMap(template -> translateAll(call.operands())
                        .map(pieces -> "("
                                + ARGUMENT.matcher(template)
                                        .replaceAll(found ->
                                                Matcher.quoteReplacement(pieces.get(Integer.parseInt(found.group(1)))))
                                + ")"))
                .filter(sql -> sql.length() <= MAX_FUNCTION_SQL_LENGTH);
    }

    /** The result is empty if any one expression cannot be translated. */
    public Optional<List<String>> translateAll(List<Expr> exprs) {
        List<String> pieces = new ArrayList<>();
        for (Expr expr : exprs) {
            Optional<String> piece = translate(expr);
            if (piece.isEmpty()) {
                return Optional.empty();
            }
            pieces.add(piece.get());
        }
        return Optional.of(pieces);
    }

    /** Builds a balanced tree, because SQLite limits the depth of an expression. */
    static String join(String operator, List<String> pieces) {
        int half = pieces.size() / 2;
        return half == 0
                ? pieces.get(0)
                : "(" + join(operator, pieces.subList(0, half)) + " " + operator + " "
                        + join(operator, pieces.subList(half, pieces.size())) + ")";
    }

    private Optional<String> translateLiteral(Expr.Literal literal) {
        Object value = literal.value();
        if (literal.type() == ColumnType.TIMESTAMP && value instanceof Long micros && !Timestamps.isValid(micros)) {
            return Optional.empty();
        }
        return Optional.of(dialect.literal(
                literal.type(), value instanceof String text ? NulEscaping.encode(text) : value, parameters));
    }

    private Optional<String> convert(String value, ColumnType from, ColumnType to) {
        return from == to || (from.text() && to == ColumnType.TEXT)
                ? Optional.of(value)
                : dialect.convert(value, from, to);
    }

    private Optional<String> translateCall(Expr.Call call) {
        List<Expr> arguments = call.arguments();
        Op op = call.op();
        return switch (op) {
            case AND, OR -> translateAll(arguments).map(pieces -> join(op.name(), pieces));
            case NOT -> translate(arguments.get(0)).map(piece -> "(NOT " + piece + ")");
            case IS_NULL -> translate(arguments.get(0)).map(piece -> "(" + piece + " IS NULL)");
            case EQUAL, NOT_EQUAL, LESS, LESS_OR_EQUAL, GREATER, GREATER_OR_EQUAL -> translateComparison(op, arguments);
            case IN ->
                translateComparable(arguments)
                        .map(pieces -> "(" + pieces.get(0) + " IN ("
                                + String.join(", ", pieces.subList(1, pieces.size())) + "))");
            case LIKE -> translateLike(arguments);
            case ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER, NEGATE, ABS ->
                // Tarn keeps the digits of a large integer in text, which a cast to float would lose.
                arguments.stream().anyMatch(argument -> argument.type().text())
                        ? Optional.empty()
                        : translateAll(convertedTo(call.type(), arguments))
                                .flatMap(pieces -> dialect.arithmetic(op, call.type(), pieces));
            case CONCAT -> translateAll(convertedTo(ColumnType.TEXT, arguments)).map(pieces -> join("||", pieces));
            case COALESCE ->
                arguments.size() > MAX_COALESCE_ARGUMENTS
                        ? Optional.empty()
                        : translateAll(convertedTo(call.type(), arguments))
                                .map(pieces -> "coalesce(" + String.join(", ", pieces) + ", NULL)");
            case CASE -> translateCase(call);
            case CONVERT ->
                translate(arguments.get(0))
                        .flatMap(piece -> convert(piece, arguments.get(0).type(), call.type()));
            // Both databases round the binary value rather than the decimal, and do not use Unicode's case rules.
            case ROUND, LOWER, UPPER -> Optional.empty();
        };
    }

    private static List<Expr> convertedTo(ColumnType type, List<Expr> exprs) {
        return exprs.stream().map(expr -> Expressions.convert(expr, type)).toList();
    }

    /** PostgreSQL compares an integer with a float as floats, which is exact only if one is a constant below 2^53. */
    private Optional<List<String>> translateComparable(List<Expr> operands) {
        Expr subject = operands.get(0);
        List<Expr> others = operands.subList(1, operands.size());
        if (subject.type().text()
                && others.stream().allMatch(other -> isNumber(other) && isConstantExactAsDouble(other))) {
            return translateAll(
                    Stream.concat(Stream.of(Expressions.convert(subject, ColumnType.FLOAT)), others.stream())
                            .toList());
        }
        boolean exact = operands.stream()
                .allMatch(other -> other.type() == subject.type()
                        || (other.type().text() && subject.type().text())
                        || (isNumber(subject)
                                && isNumber(other)
                                && (isConstantExactAsDouble(subject) || isConstantExactAsDouble(other))));
        return exact ? translateAll(operands) : Optional.empty();
    }

    private Optional<String> translateComparison(Op op, List<Expr> operands) {
        String operator = Objects.requireNonNull(COMPARISONS.get(op));
        boolean byTextOrder = VectorComparisons.isOrdering(op)
                && operands.stream().allMatch(operand -> operand.type().text())
                && operands.stream()
                        .map(SqlExpressionTranslator::constantText)
                        .noneMatch(text -> text != null && TextOrder.followsAllNumbers(text));
        return translateComparable(operands)
                .flatMap(pieces -> byTextOrder
                        ? compareInTextOrder(pieces.get(0), operator, pieces.get(1))
                        : Optional.of(join(operator, pieces)));
    }

    /** Two numbers go by value, and two words by code point. False is less than true, which puts a number first. */
    private Optional<String> compareInTextOrder(String left, String operator, String right) {
        String template = "(CASE WHEN %1$s IS NULL OR %3$s IS NULL THEN NULL"
                + " WHEN %4$s IS NULL AND %5$s IS NULL THEN %1$s %2$s %3$s"
                + " ELSE coalesce(%4$s %2$s %5$s, (%4$s IS NULL) %2$s (%5$s IS NULL)) END)";
        return dialect.spelledNumber(left)
                .flatMap(a -> dialect.spelledNumber(right).map(b -> template.formatted(left, operator, right, a, b)));
    }

    private static boolean isNumber(Expr expr) {
        return expr.type() == ColumnType.INT || expr.type() == ColumnType.FLOAT;
    }

    private static boolean isConstantExactAsDouble(Expr expr) {
        return expr instanceof Expr.Literal literal
                && !(literal.value() instanceof Number number && Math.abs(number.doubleValue()) >= 0x1p53);
    }

    private Optional<String> translateLike(List<Expr> arguments) {
        String pattern = constantText(arguments.get(1));
        String escape = arguments.size() > 2 ? constantText(arguments.get(2)) : "";
        if (pattern == null
                || escape == null
                || pattern.length() > MAX_PATTERN_LENGTH
                || pattern.chars().anyMatch(letter -> letter <= '\3')) {
            return Optional.empty();
        }
        if (arguments.size() > 2
                && (escape.length() != 1 || !SAFE_ESCAPE_CHARACTERS.contains(escape) || pattern.endsWith(escape))) {
            return Optional.empty();
        }
        // An escaped character is stored as two. Removing the escape lets _ match it as one.
        return translate(Expressions.convert(arguments.get(0), ColumnType.TEXT))
                .map(text -> pattern.contains("_")
                        ? "replace(" + text + ", " + textLiteral(NulEscaping.ESCAPE) + ", '')"
                        : text)
                .flatMap(text -> dialect.like(text, pattern, escape));
    }

    private String textLiteral(String stored) {
        return dialect.literal(ColumnType.TEXT, stored, parameters);
    }

    private static @Nullable String constantText(Expr expr) {
        return expr instanceof Expr.Literal literal && literal.value() instanceof String text ? text : null;
    }

    private Optional<String> translateCase(Expr.Call call) {
        List<Expr> arguments = call.arguments();
        int last = arguments.size() - 1;
        List<Expr> typed = IntStream.rangeClosed(0, last)
                .mapToObj(i ->
                        Expressions.convert(arguments.get(i), i % 2 == 0 && i < last ? ColumnType.BOOL : call.type()))
                .toList();
        return translateAll(typed)
                .map(pieces -> IntStream.rangeClosed(0, last)
                        .mapToObj(i -> (i % 2 == 1 ? " THEN " : i < last ? " WHEN " : " ELSE ") + pieces.get(i))
                        .collect(Collectors.joining("", "(CASE", " END)")));
    }
}
