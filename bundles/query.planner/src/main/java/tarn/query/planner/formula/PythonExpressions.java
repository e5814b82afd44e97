package tarn.query.planner.formula;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tarn.api.data.ColumnType;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.cast.Variants;
import tarn.columns.expression.Expressions;
import tarn.query.planner.analyze.typing.FunctionResolver;
import tarn.query.planner.analyze.typing.ResultCastResolver;
import tarn.query.planner.analyze.typing.ShownValue;
import tarn.query.planner.syntax.SqlLiterals;

/** Builds the SQL expressions that do what Python's operators do. */
record PythonExpressions(ResultCastResolver casts, FunctionResolver functions) {
    private static final Map<String, Op> SAME_FOR_FLOATS =
            Map.of("+", Op.ADD, "-", Op.SUBTRACT, "*", Op.MULTIPLY, "/", Op.DIVIDE);
    private static final Expr ZERO = SqlLiterals.integer(0);
    private static final List<Expr> FALSE_VARIANTS = Stream.<Object>of(0L, 0.0, -0.0, false, "")
            .<Expr>map(value -> SqlLiterals.text(Variants.encode(value)))
            .toList();

    ShownValue arithmetic(String operator, ShownValue left, ShownValue right) {
        boolean floating = left.is(ColumnType.FLOAT)
                || right.is(ColumnType.FLOAT)
                || operator.equals("/")
                || operator.equals("round");
        Op op = SAME_FOR_FLOATS.get(operator);
        if (floating && op != null) {
            return casts.typed(new Expr.Call(
                    op,
                    ColumnType.FLOAT,
                    List.of(casts.as(ColumnType.FLOAT, left), casts.as(ColumnType.FLOAT, right))));
        }
        Expr result = functions.call(
                floating ? "::float arithmetic" : "::arithmetic",
                casts.asOperand(left),
                casts.asOperand(right),
                SqlLiterals.text(operator));
        if (floating) {
            return casts.typed(result);
        }
        if (op == Op.ADD && !left.isNumber() && !right.isNumber()) {
            ShownValue sum = casts.variant(result, ShownValue.Form.ANY);
            return left.isText() && right.isText() ? casts.typed(casts.as(ColumnType.TEXT, sum)) : sum;
        }
        return casts.variant(
                result,
                left.isWhole() && right.isWhole() && !operator.equals("**")
                        ? ShownValue.Form.WHOLE
                        : ShownValue.Form.NUMBER);
    }

    ShownValue absolute(ShownValue value) {
        Expr negative = Expr.test(Op.LESS, casts.as(ColumnType.FLOAT, value), ZERO);
        return arithmetic(
                "*",
                value,
                casts.typed(Expressions.when(List.of(negative), SqlLiterals.integer(-1), SqlLiterals.integer(1))));
    }

    /** Null, zero and empty text are false. */
    Expr isTrue(ShownValue value) {
        Expr expr = value.expr();
        Expr test;
        if (value.form() != ShownValue.Form.TYPED) {
            test = Expr.test(
                    Op.NOT, new Expr.Call(Op.IN, ColumnType.BOOL, Expressions.concat(List.of(expr), FALSE_VARIANTS)));
        } else if (value.is(ColumnType.TIMESTAMP)) {
            test = Expressions.isNotNull(expr);
        } else {
            test = value.is(ColumnType.BOOL)
                    ? expr
                    : Expr.test(Op.NOT_EQUAL, expr, value.isText() ? SqlLiterals.text("") : ZERO);
        }
        return Expr.test(Op.COALESCE, test, SqlLiterals.FALSE);
    }

    /** None equals only None, and has no order. */
    Expr compare(Op op, ShownValue left, ShownValue right) {
        if (op == Op.NOT_EQUAL) {
            return Expr.test(Op.NOT, compare(Op.EQUAL, left, right));
        }
        Expr test = new Expr.Call(op, ColumnType.BOOL, comparable(left, right));
        return op == Op.EQUAL
                ? Expr.test(
                        Op.COALESCE,
                        test,
                        Expr.test(Op.AND, Expr.test(Op.IS_NULL, left.expr()), Expr.test(Op.IS_NULL, right.expr())))
                : test;
    }

    private List<Expr> comparable(ShownValue left, ShownValue right) {
        if (left.is(ColumnType.TIMESTAMP) || right.is(ColumnType.TIMESTAMP)) {
            ZoneId zone = (left.is(ColumnType.TIMESTAMP) ? left : right).zone();
            return List.of(casts.asTime(left, zone), casts.asTime(right, zone));
        }
        if (left.isNumber()
                && right.isNumber()
                && (left.form() != ShownValue.Form.TYPED || right.form() != ShownValue.Form.TYPED)) {
            // The difference has the right sign even for integers that no float holds.
            return List.of(casts.as(ColumnType.FLOAT, arithmetic("-", left, right)), ZERO);
        }
        return List.of(comparedWith(left, right), comparedWith(right, left));
    }

    private Expr comparedWith(ShownValue value, ShownValue other) {
        if (value.is(ColumnType.BOOL)) {
            return casts.as(other.isNumber() ? ColumnType.INT : ColumnType.TEXT, value);
        }
        return value.form() == ShownValue.Form.WHOLE ? casts.as(ColumnType.FLOAT, value) : casts.asSql(value);
    }

    /** The first value that passes a test against all the others. It is null if any is. */
    ShownValue extreme(Op test, List<ShownValue> values) {
        List<Expr> conditions = new ArrayList<>();
        for (int i = 0; i < values.size(); i++) {
            List<Expr> tests = new ArrayList<>();
            for (int other = 0; other < values.size(); other++) {
                if (other != i) {
                    tests.add(compare(test, values.get(i), values.get(other)));
                }
            }
            conditions.add(tests.size() == 1 ? tests.get(0) : new Expr.Call(Op.AND, ColumnType.BOOL, tests));
        }
        return choose(conditions, Expressions.concat(values, List.of(casts.typed(SqlLiterals.NULL))));
    }

    /** A CASE whose results keep their own types. The last result has no condition. */
    ShownValue choose(List<Expr> conditions, List<ShownValue> results) {
        List<ShownValue> values = results.stream()
                .filter(result -> !SqlLiterals.isNull(result.expr()))
                .toList();
        ShownValue model = values.isEmpty() ? results.get(0) : values.get(0);
        boolean alike = values.stream()
                .allMatch(value -> value.is(model.expr().type()) && value.zone().equals(model.zone()));
        ColumnType type = alike ? model.expr().type() : ColumnType.TEXT;
        List<Expr> operands = new ArrayList<>();
        for (int i = 0; i < results.size(); i++) {
            ShownValue result = results.get(i);
            if (i < conditions.size()) {
                operands.add(conditions.get(i));
            }
            operands.add(
                    SqlLiterals.isNull(result.expr())
                            ? new Expr.Literal(type, null)
                            : alike ? result.expr() : casts.asVariant(result));
        }
        Expr choice = new Expr.Call(Op.CASE, type, operands);
        if (alike) {
            return model.with(choice);
        }
        boolean whole = values.stream().allMatch(ShownValue::isWhole);
        return casts.variant(
                choice,
                whole
                        ? ShownValue.Form.WHOLE
                        : values.stream().allMatch(ShownValue::isNumber)
                                ? ShownValue.Form.NUMBER
                                : ShownValue.Form.ANY);
    }
}
