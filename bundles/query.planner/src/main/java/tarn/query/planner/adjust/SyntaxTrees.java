package tarn.query.planner.adjust;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tarn.query.planner.syntax.QuerySyntax;
import tarn.query.planner.syntax.QuerySyntax.OrderItem;
import tarn.query.planner.syntax.SyntaxNode;
import tarn.query.planner.syntax.WindowSyntax;

/** Copies expressions with their parts replaced. */
final class SyntaxTrees {
    private SyntaxTrees() {}

    /** Replaces the expressions and the queries that are directly inside a node. */
    static SyntaxNode mapChildren(
            SyntaxNode node, UnaryOperator<SyntaxNode> values, UnaryOperator<QuerySyntax> queries) {
        if (node instanceof SyntaxNode.Operation operation) {
            return new SyntaxNode.Operation(operation.op(), mapAll(operation.operands(), values));
        } else if (node instanceof SyntaxNode.Call call) {
            WindowSyntax window = call.window();
            return new SyntaxNode.Call(
                    call.name(),
                    call.distinct(),
                    mapAll(call.arguments(), values),
                    mapOrder(call.order(), values),
                    call.withinGroup(),
                    mapIfPresent(call.filter(), values),
                    window == null
                            ? null
                            : new WindowSyntax(
                                    mapAll(window.partition(), values),
                                    mapOrder(window.order(), values),
                                    window.frame()));
        } else if (node instanceof SyntaxNode.Cast cast) {
            return new SyntaxNode.Cast(values.apply(cast.value()), cast.type(), cast.nullOnFailure());
        } else if (node instanceof SyntaxNode.NotDistinct test) {
            return new SyntaxNode.NotDistinct(values.apply(test.left()), values.apply(test.right()));
        } else if (node instanceof SyntaxNode.ScalarSubquery value) {
            return new SyntaxNode.ScalarSubquery(queries.apply(value.query()));
        } else if (node instanceof SyntaxNode.Exists exists) {
            return new SyntaxNode.Exists(queries.apply(exists.query()));
        } else if (node instanceof SyntaxNode.AnySubquery any) {
            return new SyntaxNode.AnySubquery(
                    mapAll(any.values(), values), any.comparison(), queries.apply(any.query()));
        }
        return node;
    }

    /** A loop, since a stream would take many frames of the stack for each level of an expression. */
    static List<SyntaxNode> mapAll(List<SyntaxNode> nodes, UnaryOperator<SyntaxNode> values) {
        List<SyntaxNode> mapped = new ArrayList<>(nodes.size());
        for (SyntaxNode node : nodes) {
            mapped.add(values.apply(node));
        }
        return mapped;
    }

    static List<OrderItem> mapOrder(List<OrderItem> order, UnaryOperator<SyntaxNode> values) {
        return order.stream()
                .map(key -> new OrderItem(values.apply(key.value()), key.descending(), key.nullsFirst()))
                .toList();
    }

    static @Nullable SyntaxNode mapIfPresent(@Nullable SyntaxNode node, UnaryOperator<SyntaxNode> values) {
        return node == null ? null : values.apply(node);
    }

    /** Makes the columns that are named without a table those of one table. Subqueries keep their own. */
    static SyntaxNode qualified(SyntaxNode node, String table) {
        if (node instanceof SyntaxNode.Name name) {
            boolean clock =
                    name.name().equals("current_timestamp") || name.name().equals("current_date");
            return name.table().isEmpty() && !clock ? new SyntaxNode.Name(table, name.name()) : name;
        }
        SyntaxNode unit = node instanceof SyntaxNode.Call call
                        && (call.name().equals("period") || call.name().equals("increments"))
                        && call.arguments().size() > 2
                ? call.arguments().get(0)
                : null;
        return mapChildren(node, child -> isSame(child, unit) ? child : qualified(child, table), query -> query);
    }

    @SuppressWarnings("ReferenceEquality") // A column may have the name of the unit.
    private static boolean isSame(SyntaxNode one, @Nullable SyntaxNode other) {
        return one == other;
    }
}
