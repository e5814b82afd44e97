package tarn.query.planner.file;

import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import java.util.Set;
import tarn.api.data.ColumnType;
import tarn.api.decode.ValueKind;
import tarn.api.error.TarnException;
import tarn.api.query.Expr;
import tarn.api.sql.SqlFileValue;
import tarn.columns.expression.ConstantFolder;
import tarn.columns.time.Timestamps;
import tarn.kit.function.FunctionLender;
import tarn.kit.schema.ColumnTypeNames;
import tarn.query.planner.analyze.bind.Analysis;
import tarn.query.planner.analyze.bind.Clause;
import tarn.query.planner.analyze.bind.ExpressionBinder;
import tarn.query.planner.analyze.bind.SelectAliases;
import tarn.query.planner.analyze.scope.Relation;
import tarn.query.planner.analyze.scope.Scope;
import tarn.query.planner.syntax.SyntaxNode;
import tarn.query.planner.syntax.ValueSyntax;

/** Works out the values of a SQL file with the binder and the evaluator of queries. */
final class FileValueEvaluator {
    private static final Set<SyntaxNode> CLOCKS = Set.of(
            new SyntaxNode.Name("", "current_timestamp"),
            new SyntaxNode.Call("now", false, List.of()),
            new SyntaxNode.Call("current_timestamp", false, List.of()));

    private final FunctionLender functions;
    private final ZoneId zone;

    FileValueEvaluator(FunctionLender functions, ZoneId zone) {
        this.functions = functions;
        this.zone = zone;
    }

    SqlFileValue evaluate(ValueSyntax value) {
        if (value instanceof ValueSyntax.SpelledValue literal) {
            return SqlFileValue.of(literal.kind(), literal.text());
        } else if (value instanceof ValueSyntax.UnreadableValue unreadable) {
            return SqlFileValue.failed(unreadable.problem());
        } else if (value instanceof ValueSyntax.ComputedValue computed) {
            return evaluate(computed.expression());
        }
        return SqlFileValue.DEFAULT;
    }

    /**
     * A text that is only given a type, such as a time, an enum or an array, is left for its column to read. So is one
     * that is not the number it is cast to, which makes a bad row rather than a bad file.
     */
    private SqlFileValue evaluate(SyntaxNode expression) {
        if (CLOCKS.contains(expression)) {
            return SqlFileValue.NOW;
        }
        SyntaxNode untyped = withoutTypes(expression);
        if (!(untyped instanceof SyntaxNode.Constant constant)
                || constant.value().type() != ColumnType.TEXT) {
            return compute(expression);
        }
        boolean converted = expression instanceof SyntaxNode.Cast cast
                && ColumnTypeNames.find(cast.type().name())
                        .filter(type -> type.numeric() || type == ColumnType.BOOL)
                        .isPresent();
        SqlFileValue number = converted ? compute(expression) : SqlFileValue.NULL;
        return number.kind() == ValueKind.NULL ? spell(constant.value()) : number;
    }

    private static SyntaxNode withoutTypes(SyntaxNode node) {
        if (node instanceof SyntaxNode.Cast cast && !cast.nullOnFailure()) {
            return withoutTypes(cast.value());
        }
        // The parser makes these calls of TIMESTAMP '…' and DATE '…'. With 'now', they read the clock.
        return node instanceof SyntaxNode.Call call
                        && (call.name().equals("timestamp") || call.name().equals("date"))
                        && call.arguments().size() == 1
                        && call.arguments().get(0) instanceof SyntaxNode.Constant constant
                        && !"now"
                                .equalsIgnoreCase(
                                        String.valueOf(constant.value().value()))
                ? constant
                : node;
    }

    private SqlFileValue compute(SyntaxNode expression) {
        SqlFileValue[] result = {SqlFileValue.NULL};
        try {
            functions.lend(catalog -> {
                ExpressionBinder binder = new ExpressionBinder(
                        Analysis.of(new TablelessContext(catalog, zone)),
                        new Scope(Relation.oneRow(), null),
                        SelectAliases.NONE,
                        (query, scope) -> {
                            throw TablelessContext.noTables();
                        });
                Expr bound = binder.bind(expression, Clause.overRows("a SQL file"));
                result[0] = spell(new Expr.Literal(bound.type(), ConstantFolder.valueOf(bound)));
            });
        } catch (TarnException failure) {
            if (failure.code().httpStatus() >= 500) {
                throw failure;
            }
            return SqlFileValue.failed(failure.getMessage());
        } catch (IOException failure) {
            throw TarnException.of("work out a value", failure);
        }
        return result[0];
    }

    private static SqlFileValue spell(Expr.Literal literal) {
        Object value = literal.value();
        if (value == null) {
            return SqlFileValue.NULL;
        }
        return switch (literal.type()) {
            case BOOL -> SqlFileValue.of(ValueKind.BOOL, value.toString());
            case INT -> SqlFileValue.of(ValueKind.INTEGER, value.toString());
            case FLOAT -> SqlFileValue.of(ValueKind.DECIMAL, value.toString());
            case TIMESTAMP ->
                SqlFileValue.of(ValueKind.TEXT, Timestamps.instant((Long) value).toString());
            case NUMERIC_TEXT -> SqlFileValue.of(ValueKind.UNTYPED, value.toString());
            default -> SqlFileValue.of(ValueKind.TEXT, value.toString());
        };
    }
}
