package tarn.query.engine.series.held;

import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import tarn.api.plan.HeldValuesNode;
import tarn.api.plan.PlanNode;
import tarn.api.plan.ProjectNode;
import tarn.api.plan.ScanNode;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.columns.expression.ExpressionEvaluator;

/** Rewrites the keys of held values so that it shows how they depend on the time. */
final class TimeKeys {
    /** Each projection that is followed can multiply the size of an expression. */
    private static final int MAX_COMPUTED_LEVELS = 4;

    private TimeKeys() {}

    static List<Expr> of(HeldValuesNode node) {
        Expr timeOrigin = origin(node.time(), node.input(), 0);
        Set<Expr.Ref> timeColumns = ExpressionEvaluator.referencedColumns(node.time());
        Function<Expr.Ref, Expr> overTime = column -> {
            // A subquery or a view may have computed the column from the time, as a bucket.
            Expr computed = replace(origin(column, node.input(), 0), timeOrigin, node.time());
            return !timeColumns.isEmpty()
                            && ExpressionEvaluator.referencedColumns(computed).equals(timeColumns)
                    ? computed
                    : column;
        };
        return node.keys().stream()
                .map(key -> bucketDateParts(key.replaceColumns(overTime), node.time()))
                .toList();
    }

    /** An expression in terms of the columns that its own are computed from. */
    private static Expr origin(Expr expr, PlanNode node, int level) {
        int deeper = expr instanceof Expr.Ref ? level : level + 1;
        return deeper > MAX_COMPUTED_LEVELS
                ? expr
                : expr.replaceColumns(column -> originOfColumn(column, node, deeper));
    }

    private static Expr originOfColumn(Expr.Ref column, PlanNode node, int level) {
        int position = node.columns().indexOf(column);
        if (position >= 0 && node instanceof ProjectNode project) {
            return origin(project.values().get(position), project.input(), level);
        }
        if (position >= 0
                && node instanceof ScanNode scan
                && scan.fragment().shape() instanceof Fragment.Select select) {
            String prefix = scan.columns().get(0).name() + ".";
            return select.outputs()
                    .get(position)
                    .replaceColumns(stored -> new Expr.Ref(prefix + stored.name(), stored.type()));
        }
        return node.inputs().stream()
                .filter(input -> input.columns().contains(column))
                .findFirst()
                .map(input -> originOfColumn(column, input, level))
                .orElse(column);
    }

    private static Expr replace(Expr expr, Expr part, Expr replacement) {
        return expr.equals(part) ? replacement : mapOperands(expr, operand -> replace(operand, part, replacement));
    }

    /** The hour of a time is that of its hourly bucket, whose edges are known; and so for other parts. */
    private static Expr bucketDateParts(Expr expr, Expr time) {
        List<Expr> operands = expr.operands();
        if (expr instanceof Expr.FunctionCall call
                && call.overload().signature().id().equals("date_part(TEXT,TIMESTAMP,TEXT)")
                && operands.get(0) instanceof Expr.Literal field
                && operands.get(1).equals(time)
                && operands.get(2) instanceof Expr.Literal zone
                && zone.value() instanceof String zoneName) {
            ChronoUnit unit = switch (String.valueOf(field.value())) {
                case "microseconds" -> ChronoUnit.MICROS;
                case "minute" -> ChronoUnit.MINUTES;
                case "hour", "timezone", "timezone_hour", "timezone_minute" -> ChronoUnit.HOURS;
                default -> ChronoUnit.DAYS;
            };
            return expr.withOperands(List.of(field, new Expr.Bucket(time, unit, 1, ZoneId.of(zoneName)), zone));
        }
        return mapOperands(expr, operand -> bucketDateParts(operand, time));
    }

    static Expr mapOperands(Expr expr, UnaryOperator<Expr> change) {
        return expr.withOperands(expr.operands().stream().map(change).toList());
    }
}
