package tarn.query.planner.formula;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import tarn.api.data.ColumnType;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.expression.Expressions;
import tarn.query.planner.analyze.bind.Analysis;
import tarn.query.planner.analyze.typing.ResultCastResolver;
import tarn.query.planner.analyze.typing.ShownValue;
import tarn.query.planner.syntax.SqlErrors;
import tarn.query.planner.syntax.SqlLiterals;
import tarn.query.planner.syntax.SyntaxNode;

/** Binds the SQL that a formula is rewritten to, with the meanings that Python gives its operators. */
public final class FormulaBinder {
    private static final Map<Op, String> ARITHMETIC =
            Map.of(Op.ADD, "+", Op.SUBTRACT, "-", Op.MULTIPLY, "*", Op.DIVIDE, "/", Op.REMAINDER, "%");

    private final Analysis analysis;
    private final ResultCastResolver casts;
    private final PythonExpressions python;
    private final Function<String, ShownValue> columns;

    private FormulaBinder(Analysis analysis, Function<String, ShownValue> columns) {
        this.analysis = analysis;
        this.casts = analysis.resultCasts();
        this.python = new PythonExpressions(casts, analysis.functions());
        this.columns = columns;
    }

    /**
     * Applies {@code ::function(formula)} to a value. As with any cast, null stays null.
     *
     * @param columns gives the value of {@code [name]}
     */
    public static ShownValue apply(
            Analysis analysis, ShownValue value, String formula, Function<String, ShownValue> columns) {
        ShownValue result = new FormulaBinder(analysis, columns).bind(FormulaRewriter.parse(formula));
        return result.with(Expressions.nullUnless(List.of(Expressions.isNotNull(value.expr())), result.expr()));
    }

    /** Some operators repeat their operands, so each result counts towards the statement's size. */
    private ShownValue bind(SyntaxNode node) {
        ShownValue[] bound = new ShownValue[1];
        analysis.limits().expression(() -> {
            bound[0] = bindNode(node);
            return bound[0].expr();
        });
        return bound[0];
    }

    private List<ShownValue> bindAll(List<SyntaxNode> nodes) {
        List<ShownValue> values = new ArrayList<>();
        for (SyntaxNode node : nodes) {
            values.add(bind(node));
        }
        return values;
    }

    private ShownValue bindNode(SyntaxNode node) {
        if (node instanceof SyntaxNode.Constant constant) {
            ShownValue value = casts.typed(constant.value());
            return SqlLiterals.isLongInteger(value.expr()) ? casts.typed(casts.as(ColumnType.FLOAT, value)) : value;
        }
        if (node instanceof SyntaxNode.Name column) {
            return columns.apply(column.name());
        }
        if (node instanceof SyntaxNode.Call call) {
            return bindCall(call.name().substring(FormulaRewriter.CALL.length()), bindAll(call.arguments()));
        }
        SyntaxNode.Operation operation = (SyntaxNode.Operation) node;
        List<SyntaxNode> operands = operation.operands();
        if (operation.op() == Op.DIVIDE
                && operands.get(1) instanceof SyntaxNode.Call divisor
                && divisor.name().equals(FormulaRewriter.FLOORED)) {
            return python.arithmetic(
                    "//", bind(operands.get(0)), bind(divisor.arguments().get(0)));
        }
        return bindOperation(operation.op(), bindAll(operands));
    }

    private ShownValue bindOperation(Op op, List<ShownValue> operands) {
        ShownValue first = operands.get(0);
        String symbol = ARITHMETIC.get(op);
        if (symbol != null) {
            return python.arithmetic(symbol, first, operands.get(1));
        }
        List<Expr> conditions = new ArrayList<>();
        List<ShownValue> results = new ArrayList<>();
        switch (op) {
            case NEGATE -> {
                return python.arithmetic("*", casts.typed(SqlLiterals.integer(-1)), first);
            }
            case NOT -> {
                return casts.typed(Expr.test(Op.NOT, python.isTrue(first)));
            }
            case AND, OR -> {
                for (ShownValue operand : operands.subList(0, operands.size() - 1)) {
                    conditions.add(op == Op.OR ? python.isTrue(operand) : Expr.test(Op.NOT, python.isTrue(operand)));
                    results.add(operand);
                }
            }
            case CASE -> {
                for (int i = 0; i + 1 < operands.size(); i += 2) {
                    conditions.add(python.isTrue(operands.get(i)));
                    results.add(operands.get(i + 1));
                }
            }
            default -> {
                return casts.typed(python.compare(op, first, operands.get(1)));
            }
        }
        results.add(operands.get(operands.size() - 1));
        return python.choose(conditions, results);
    }

    private ShownValue bindCall(String name, List<ShownValue> arguments) {
        ShownValue first = arguments.get(0);
        if (arguments.size() > 1 && (name.equals("min") || name.equals("max"))) {
            return python.extreme(name.equals("min") ? Op.LESS_OR_EQUAL : Op.GREATER_OR_EQUAL, arguments);
        }
        return switch (name + "/" + arguments.size()) {
            case "abs/1" -> python.absolute(first);
            case "round/1" ->
                casts.typed(casts.as(
                        ColumnType.INT,
                        first.isWhole()
                                ? first
                                : python.arithmetic("round", first, casts.typed(SqlLiterals.integer(0)))));
            case "round/2" -> python.arithmetic("round", first, arguments.get(1));
            case "pow/2" -> python.arithmetic("**", first, arguments.get(1));
            case "int/1" -> casts.typed(casts.as(ColumnType.INT, first));
            case "float/1" -> casts.typed(casts.as(ColumnType.FLOAT, first));
            case "str/1" -> casts.typed(casts.as(ColumnType.TEXT, first));
            case "len/1" -> casts.typed(analysis.functions().call("length", casts.as(ColumnType.TEXT, first)));
            case "sqrt/1" -> casts.typed(analysis.functions().call("sqrt", casts.as(ColumnType.FLOAT, first)));
            default ->
                throw SqlErrors.semanticError(
                        "::function has no function " + SqlErrors.quote(name) + " of " + arguments.size()
                                + " argument(s). There are abs, round, int, float, str, len, sqrt, pow, min and max.");
        };
    }
}
