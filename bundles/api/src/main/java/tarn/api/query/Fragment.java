package tarn.api.query;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;

/**
 * The part of a query that one store runs on one table. Its result is read by position, so block names do not matter.
 *
 * @param filter keeps the rows for which it is true; null keeps all
 */
public record Fragment(String table, @Nullable Expr filter, Shape shape) {
    /** This fragment with a further condition in its filter. */
    public Fragment and(Expr condition) {
        return new Fragment(table, filter == null ? condition : Expr.test(Op.AND, filter, condition), shape);
    }

    /** This fragment with each of its expressions put through a function. */
    public Fragment mapExpressions(UnaryOperator<Expr> change) {
        return new Fragment(table, filter == null ? null : change.apply(filter), shape.mapExpressions(change));
    }

    /** The kind of result: selected rows, or partial aggregates. */
    public sealed interface Shape {
        /** The types of the result's columns. */
        List<ColumnType> types();

        Shape mapExpressions(UnaryOperator<Expr> change);
    }

    /**
     * One output row per input row. Without a sort order they come as stored, which is time order for rows that arrived
     * in time order.
     *
     * @param perGroup if not null, only the first rows of each group are wanted. They come in no order, and others may
     *     come with them.
     */
    public record Select(
            List<Expr> outputs,
            List<Sort> order,
            long limit,
            @Nullable GroupLimit perGroup) implements Shape {
        public static final long ALL = Long.MAX_VALUE;

        public Select {
            if (perGroup != null && (!order.isEmpty() || limit != ALL)) {
                throw new IllegalArgumentException("a select has both a limit per group and an order or a limit");
            }
        }

        public Select(List<Expr> outputs, List<Sort> order, long limit) {
            this(outputs, order, limit, null);
        }

        /** Whether it has no order and no limit of any kind. */
        public boolean isPlain() {
            return order.isEmpty() && limit == ALL && perGroup == null;
        }

        @Override
        public List<ColumnType> types() {
            return outputs.stream().map(Expr::type).toList();
        }

        @Override
        public Select mapExpressions(UnaryOperator<Expr> change) {
            return new Select(outputs.stream().map(change).toList(), order, limit, perGroup);
        }
    }

    /**
     * Partial rows: the keys, then each aggregate's {@linkplain Aggregate#stateTypes() state}. A group may come any
     * number of times and in any order, and no rows at all is a valid answer even without keys.
     */
    public record Group(List<Expr> keys, List<Aggregate> aggregates) implements Shape {
        @Override
        public List<ColumnType> types() {
            List<ColumnType> types = new ArrayList<>();
            for (Expr key : keys) {
                types.add(key.type());
            }
            for (Aggregate aggregate : aggregates) {
                types.addAll(aggregate.stateTypes());
            }
            return types;
        }

        @Override
        public Group mapExpressions(UnaryOperator<Expr> change) {
            return new Group(
                    keys.stream().map(change).toList(),
                    aggregates.stream()
                            .map(aggregate -> aggregate.mapInputs(change))
                            .toList());
        }
    }
}
