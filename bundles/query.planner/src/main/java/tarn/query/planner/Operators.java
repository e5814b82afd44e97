package tarn.query.planner;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import tarn.api.data.ColumnType;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.time.Timestamps;

/** Types the operators and scalar functions. */
final class Operators {
    static final Map<String, Op> FUNCTIONS = Map.of(
            "abs", Op.ABS,
            "round", Op.ROUND,
            "lower", Op.LOWER,
            "upper", Op.UPPER,
            "coalesce", Op.COALESCE,
            "ifnull", Op.COALESCE);

    private final Types types;

    Operators(Types types) {
        this.types = types;
    }

    Expr apply(Op op, List<Expr> operands) {
        String user = op.name();
        return switch (op) {
            case AND, OR, NOT -> test(op, Types.map(operands, operand -> Types.asCondition(operand, user)));
            case EQUAL, NOT_EQUAL, LESS, LESS_OR_EQUAL, GREATER, GREATER_OR_EQUAL -> compare(op, operands);
            case IS_NULL -> test(op, operands);
            case IN -> operands.size() == 1 ? Types.FALSE : test(op, types.comparable(operands, false));
            case LIKE -> like(operands);
            case ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER, NEGATE, ABS -> arithmetic(op, operands);
            case ROUND -> round(operands);
            case LOWER, UPPER, CONCAT, CONVERT ->
                new Expr.Call(op, ColumnType.TEXT, Types.map(operands, types::asText));
            case COALESCE -> {
                List<Expr> results = types.alike(operands);
                yield results.size() == 1
                        ? results.get(0)
                        : new Expr.Call(op, results.get(0).type(), results);
            }
            case CASE -> choice(operands);
        };
    }

    private static Expr test(Op op, List<Expr> operands) {
        return new Expr.Call(op, ColumnType.BOOL, operands);
    }

    /** Puts a constant on the right, where stores look for it. */
    private Expr compare(Op op, List<Expr> operands) {
        if (operands.get(0) instanceof Expr.Literal && !(operands.get(1) instanceof Expr.Literal)) {
            Op mirrored = switch (op) {
                case LESS -> Op.GREATER;
                case LESS_OR_EQUAL -> Op.GREATER_OR_EQUAL;
                case GREATER -> Op.LESS;
                case GREATER_OR_EQUAL -> Op.LESS_OR_EQUAL;
                default -> op;
            };
            return compare(mirrored, List.of(operands.get(1), operands.get(0)));
        }
        return test(op, types.comparable(operands, op != Op.EQUAL && op != Op.NOT_EQUAL));
    }

    private Expr like(List<Expr> operands) {
        if (operands.size() == 3
                && !(operands.get(2) instanceof Expr.Literal escape
                        && escape.value() instanceof String character
                        && character.length() == 1)) {
            throw Refusals.invalid("ESCAPE takes one character in quotes, as in escape '!'.");
        }
        return test(Op.LIKE, Types.map(operands, operand -> operand.type().text() ? operand : types.asText(operand)));
    }

    private Expr arithmetic(Op op, List<Expr> operands) {
        if (op == Op.SUBTRACT && operands.stream().anyMatch(operand -> operand.type() == ColumnType.TIMESTAMP)) {
            return secondsBetween(operands);
        }
        List<Expr> numbers = Types.map(operands, operand -> Types.asNumber(operand, "Arithmetic"));
        boolean whole = numbers.stream().allMatch(number -> number.type() == ColumnType.INT);
        return new Expr.Call(op, whole ? ColumnType.INT : ColumnType.FLOAT, numbers);
    }

    private Expr secondsBetween(List<Expr> operands) {
        if (operands.stream().anyMatch(operand -> operand.type().numeric())) {
            throw Refusals.invalid("A number taken from a timestamp needs a unit, as in now() - 3 hours.");
        }
        Expr micros = new Expr.Call(
                Op.SUBTRACT, ColumnType.INT, Types.map(operands, time -> types.asTime(time, "Subtraction")));
        return arithmetic(Op.DIVIDE, List.of(micros, new Expr.Literal(ColumnType.FLOAT, (double) Timestamps.SECOND)));
    }

    private static Expr round(List<Expr> operands) {
        Expr number = Types.asNumber(operands.get(0), "round()");
        Expr digits = operands.size() == 1 ? Types.integer(0) : Types.asNumber(operands.get(1), "round()");
        if (digits.type() != ColumnType.INT) {
            throw Refusals.invalid("round() takes a whole number of digits, as in round(value, 2).");
        }
        return new Expr.Call(Op.ROUND, ColumnType.FLOAT, List.of(Types.convert(number, ColumnType.FLOAT), digits));
    }

    private Expr choice(List<Expr> operands) {
        int last = operands.size() - 1;
        List<Expr> results = types.alike(IntStream.rangeClosed(0, last)
                .filter(i -> i % 2 == 1 || i == last)
                .mapToObj(operands::get)
                .toList());
        List<Expr> typed = IntStream.rangeClosed(0, last)
                .mapToObj(
                        i -> i % 2 == 1 || i == last ? results.get(i / 2) : Types.asCondition(operands.get(i), "WHEN"))
                .toList();
        return new Expr.Call(Op.CASE, results.get(0).type(), typed);
    }
}
