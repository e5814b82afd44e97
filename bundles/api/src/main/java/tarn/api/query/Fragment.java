package tarn.api.query;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;

/**
 * The part of a query that one store runs on one table. Its result is read by position, so block names do not matter.
 *
 * @param filter keeps the rows for which it is true; null keeps all
 */
public record Fragment(String table, @Nullable Expr filter, Shape shape) {
    /** This fragment, kept also to the rows that meet a condition. */
    public Fragment and(Expr condition) {
        return new Fragment(table, filter == null ? condition : Expr.test(Op.AND, filter, condition), shape);
    }

    /** What comes back. */
    public sealed interface Shape {
        /** The types of the result's columns. */
        List<ColumnType> types();
    }

    /**
     * A row of outputs per row. With an order, they arrive in it; without one, as the store holds them, which for rows
     * that came in time order is that order.
     */
    public record Select(List<Expr> outputs, List<Sort> order, long limit) implements Shape {
        public static final long ALL = Long.MAX_VALUE;

        @Override
        public List<ColumnType> types() {
            return outputs.stream().map(Expr::type).toList();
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
    }
}
