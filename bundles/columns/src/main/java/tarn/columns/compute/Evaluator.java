package tarn.columns.compute;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Op;
import tarn.columns.time.Buckets;

/** Computes expressions a column at a time. Only rows that are asked for are computed, so others cannot make it fail. */
public final class Evaluator {
    private final Block block;
    private final Selection selection;
    private final int rows;

    private Evaluator(Block block, Selection selection) {
        this.block = block;
        this.selection = selection;
        this.rows = selection.count();
    }

    public static Vector evaluate(Expr expr, Block block) {
        return evaluate(expr, block, Selection.all(block.rows()));
    }

    /** One value for each selected row. */
    public static Vector evaluate(Expr expr, Block block, Selection selection) {
        return new Evaluator(block, selection).value(expr);
    }

    /** A block with a column for each expression, to be read by position. */
    public static Block project(List<Expr> outputs, Block block) {
        return project(outputs, block, Selection.all(block.rows()));
    }

    public static Block project(List<Expr> outputs, Block block, Selection selection) {
        return Blocks.of(selection.count(), new Evaluator(block, selection).values(outputs));
    }

    /** The columns that an expression reads. */
    public static Set<Expr.Ref> columns(Expr expr) {
        Set<Expr.Ref> found = new LinkedHashSet<>();
        collect(expr, found);
        return found;
    }

    /** The columns that a fragment reads, in its filter or its shape. */
    public static Set<Expr.Ref> columns(Fragment fragment) {
        Set<Expr.Ref> found = new LinkedHashSet<>();
        if (fragment.shape() instanceof Fragment.Select select) {
            select.outputs().forEach(output -> collect(output, found));
        } else if (fragment.shape() instanceof Fragment.Group group) {
            group.keys().forEach(key -> collect(key, found));
            for (Aggregate aggregate : group.aggregates()) {
                collect(aggregate.argument(), found);
                collect(aggregate.order(), found);
            }
        }
        collect(fragment.filter(), found);
        return found;
    }

    private static void collect(@Nullable Expr expr, Set<Expr.Ref> found) {
        if (expr instanceof Expr.Ref ref) {
            found.add(ref);
        } else if (expr instanceof Expr.Call call) {
            call.arguments().forEach(argument -> collect(argument, found));
        } else if (expr instanceof Expr.Bucket bucket) {
            collect(bucket.time(), found);
        }
    }

    private List<Vector> values(List<Expr> exprs) {
        List<Vector> values = new ArrayList<>(exprs.size());
        // The columns that a sparse table's block lacks share their nulls, which would otherwise outweigh it.
        Map<ColumnType, Vector> blanks = new EnumMap<>(ColumnType.class);
        for (Expr expr : exprs) {
            Vector value = expr instanceof Expr.Ref ref ? stored(ref) : value(expr);
            values.add(value != null ? value : blanks.computeIfAbsent(expr.type(), type -> Vector.ofNulls(type, rows)));
        }
        return values;
    }

    private Vector value(Expr expr) {
        if (expr instanceof Expr.Ref ref) {
            Vector stored = stored(ref);
            return stored == null ? Vector.ofNulls(ref.type(), rows) : stored;
        }
        if (expr instanceof Expr.Literal literal) {
            return Vectors.constant(literal.type(), literal.value(), rows);
        }
        if (expr instanceof Expr.Bucket bucket) {
            return starts(bucket);
        }
        return as(expr.type(), call((Expr.Call) expr));
    }

    private @Nullable Vector stored(Expr.Ref ref) {
        Vector stored = block.find(ref.name());
        return stored == null ? null : as(ref.type(), selection.of(stored));
    }

    private Vector as(ColumnType type, Vector vector) {
        return Vectors.convert(vector, rows, type);
    }

    private Vector value(Expr expr, ColumnType type) {
        return as(type, value(expr));
    }

    private Vector number(Expr expr) {
        return expr.type().text() ? value(expr, ColumnType.FLOAT) : value(expr);
    }

    private Vector call(Expr.Call call) {
        List<Expr> arguments = call.arguments();
        Expr first = arguments.get(0);
        Op op = call.op();
        return switch (op) {
            case AND, OR -> connect(arguments, op == Op.OR);
            case NOT -> Logic.not(value(first, ColumnType.BOOL), rows);
            case IS_NULL -> Logic.isNull(value(first), rows);
            case EQUAL, NOT_EQUAL, LESS, LESS_OR_EQUAL, GREATER, GREATER_OR_EQUAL ->
                Comparisons.compare(op, value(first), value(arguments.get(1)), rows);
            case IN -> in(value(first), arguments.subList(1, arguments.size()));
            case LIKE -> TextFunctions.like(texts(arguments), rows);
            case ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER ->
                Arithmetic.combine(op, call.type(), number(first), number(arguments.get(1)), rows);
            case NEGATE, ABS -> Arithmetic.changeSign(op, number(first), rows);
            case ROUND ->
                Arithmetic.round(
                        number(first),
                        arguments.size() > 1
                                ? value(arguments.get(1), ColumnType.INT)
                                : Vectors.constant(ColumnType.INT, 0L, rows),
                        rows);
            case LOWER, UPPER -> TextFunctions.changeCase(op, value(first, ColumnType.TEXT), rows);
            case CONCAT -> TextFunctions.concat(texts(arguments), rows);
            case COALESCE, CASE -> Branches.choose(call, block, selection);
            case CONVERT -> value(first);
        };
    }

    private List<Vector> texts(List<Expr> arguments) {
        return arguments.stream()
                .map(argument -> value(argument, ColumnType.TEXT))
                .toList();
    }

    private Vector connect(List<Expr> conditions, boolean decisive) {
        Vector result = value(conditions.get(0), ColumnType.BOOL);
        for (Expr condition : conditions.subList(1, conditions.size())) {
            result = Logic.connect(result, value(condition, ColumnType.BOOL), decisive, rows);
        }
        return result;
    }

    private Vector in(Vector value, List<Expr> candidates) {
        List<Object> constants = new ArrayList<>();
        List<Expr> others = new ArrayList<>();
        for (Expr candidate : candidates) {
            if (candidate instanceof Expr.Literal literal
                    && literal.value() != null
                    && literal.type().text() == value.type().text()) {
                constants.add(literal.value());
            } else {
                others.add(candidate);
            }
        }
        Vector result = Comparisons.among(value, constants, rows);
        for (Expr other : others) {
            result = Logic.connect(result, Comparisons.compare(Op.EQUAL, value, value(other), rows), true, rows);
        }
        return result;
    }

    private Vector starts(Expr.Bucket bucket) {
        Vector times = value(bucket.time(), ColumnType.TIMESTAMP);
        Buckets buckets = Buckets.of(bucket);
        long[] values = Vectors.longs(times);
        long[] starts = new long[rows];
        for (int row = 0; row < rows; row++) {
            starts[row] = times.isNull(row) ? 0 : buckets.start(values[row]);
        }
        return new Vector.Longs(ColumnType.TIMESTAMP, starts, times.nulls());
    }
}
