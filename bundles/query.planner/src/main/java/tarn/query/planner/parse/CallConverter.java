package tarn.query.planner.parse;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import net.sf.jsqlparser.expression.AnalyticExpression;
import net.sf.jsqlparser.expression.AnalyticType;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.WindowDefinition;
import net.sf.jsqlparser.expression.WindowElement;
import net.sf.jsqlparser.expression.WindowOffset;
import net.sf.jsqlparser.expression.operators.relational.ExpressionList;
import net.sf.jsqlparser.statement.select.OrderByElement;
import net.sf.jsqlparser.statement.select.PlainSelect;
import net.sf.jsqlparser.statement.select.Select;
import org.jspecify.annotations.Nullable;
import tarn.kit.command.SpellingSuggester;
import tarn.query.planner.parse.CallForms.CallHead;
import tarn.query.planner.syntax.QuerySyntax.OrderItem;
import tarn.query.planner.syntax.SqlErrors;
import tarn.query.planner.syntax.SyntaxNode;
import tarn.query.planner.syntax.WindowSyntax;
import tarn.query.planner.syntax.WindowSyntax.BoundSide;
import tarn.query.planner.syntax.WindowSyntax.FrameBound;
import tarn.query.planner.syntax.WindowSyntax.FrameSyntax;

/** Converts JSQLParser's calls and windows to syntax nodes. */
final class CallConverter {
    private static final FrameBound CURRENT_ROW = new FrameBound(BoundSide.CURRENT_ROW, null);

    private final MaskedSql masked;
    private final ExpressionConverter expressions;

    /** The WINDOW clauses of the queries that are being converted, the innermost first. */
    private final Deque<Map<String, WindowSyntax>> namedWindows = new ArrayDeque<>(List.of(Map.of()));

    CallConverter(MaskedSql masked, ExpressionConverter expressions) {
        this.masked = masked;
        this.expressions = expressions;
    }

    /** Begins a query, whose calls see its own named windows and no others. */
    void openWindowScope(Select query) {
        List<WindowDefinition> definitions = query instanceof PlainSelect plain && plain.getWindowDefinitions() != null
                ? plain.getWindowDefinitions()
                : List.of();
        Map<String, WindowSyntax> windows = new HashMap<>();
        namedWindows.push(windows);
        for (WindowDefinition definition : definitions) {
            WindowSyntax window = convertWindow(definition);
            String name = masked.read(definition.getWindowName(), String.class);
            if (windows.put(name, window) != null) {
                throw masked.error("The window " + SqlErrors.quote(name) + " is defined twice. Rename one.");
            }
        }
    }

    void closeWindowScope() {
        namedWindows.pop();
    }

    SyntaxNode convert(Function call) {
        return build(call.getName(), call.isDistinct(), call.getParameters(), call.getOrderByElements(), null, null);
    }

    SyntaxNode convert(AnalyticExpression call) {
        List<Expression> arguments = Stream.of(call.getExpression(), call.getOffset(), call.getDefaultValue())
                .filter(Objects::nonNull)
                .toList();
        WindowSyntax window = null;
        if (call.getWindowName() != null) {
            window = namedWindow(masked.read(call.getWindowName(), String.class));
        } else if (call.getType() == AnalyticType.OVER) {
            window = convertWindow(call.getWindowDefinition());
        }
        return build(
                call.getName(),
                call.isDistinct(),
                arguments,
                call.getFuncOrderBy(),
                call.getFilterExpression(),
                window);
    }

    private SyntaxNode build(
            String placeholder,
            boolean distinct,
            @Nullable List<? extends Expression> parameters,
            @Nullable List<OrderByElement> keys,
            @Nullable Expression filter,
            @Nullable WindowSyntax window) {
        List<SyntaxNode> arguments = expressions.convertAll(parameters);
        List<OrderItem> order = expressions.convertOrder(keys);
        SyntaxNode condition = expressions.convertIfPresent(filter);
        CallHead head = masked.read(placeholder, CallHead.class);
        // JSQLParser reads f((a, b)) as f(a, b).
        if (arguments.size() != head.arguments()) {
            throw masked.error("An argument must be one value, not a row. Remove the parentheses around the values.");
        }
        SyntaxNode node;
        try {
            node = head.form().apply(arguments);
        } catch (IllegalArgumentException unfit) {
            throw masked.error(String.valueOf(unfit.getMessage()));
        }
        if (node instanceof SyntaxNode.Call call) {
            return new SyntaxNode.Call(
                    call.name(), distinct, call.arguments(), order, head.withinGroup(), condition, window);
        }
        if (condition != null || window != null) {
            throw masked.error("FILTER and OVER follow an aggregate or a window function. Move them inside the CAST.");
        }
        return node;
    }

    private WindowSyntax namedWindow(String name) {
        Map<String, WindowSyntax> windows = namedWindows.element();
        WindowSyntax window = windows.get(name);
        if (window == null) {
            throw masked.error("There is no window " + SqlErrors.quote(name)
                    + ". Define it in this query's WINDOW clause." + SpellingSuggester.hint(name, windows.keySet()));
        }
        return window;
    }

    private WindowSyntax convertWindow(WindowDefinition definition) {
        ExpressionList<?> partition = definition.getPartitionExpressionList();
        List<OrderItem> order = expressions.convertOrder(definition.getOrderByElements());
        FrameSyntax frame = definition.getWindowElement() == null ? null : convertFrame(definition.getWindowElement());
        if (partition == null
                || partition.isEmpty()
                || !(masked.readIfPlaceholder(partition.get(0)) instanceof CallRewriter.BaseWindow reference)) {
            return new WindowSyntax(expressions.convertKeys(partition), order, frame);
        }
        WindowSyntax base = namedWindow(reference.name());
        if (order.isEmpty() && frame == null) {
            return base;
        }
        if (base.frame() != null || (!order.isEmpty() && !base.order().isEmpty())) {
            throw masked.error("The ORDER BY and frame of window " + SqlErrors.quote(reference.name())
                    + " cannot be replaced. Define another window.");
        }
        return new WindowSyntax(base.partition(), order.isEmpty() ? base.order() : order, frame);
    }

    private FrameSyntax convertFrame(WindowElement frame) {
        boolean range = frame.getType() == WindowElement.Type.RANGE;
        return frame.getRange() == null
                ? new FrameSyntax(range, convertBound(frame.getOffset()), CURRENT_ROW)
                : new FrameSyntax(
                        range,
                        convertBound(frame.getRange().getStart()),
                        convertBound(frame.getRange().getEnd()));
    }

    private FrameBound convertBound(WindowOffset bound) {
        if (bound.getType() == WindowOffset.Type.CURRENT) {
            return CURRENT_ROW;
        }
        return new FrameBound(
                bound.getType() == WindowOffset.Type.PRECEDING ? BoundSide.PRECEDING : BoundSide.FOLLOWING,
                expressions.convertIfPresent(bound.getExpression()));
    }
}
