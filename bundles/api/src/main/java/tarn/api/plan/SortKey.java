package tarn.api.plan;

import java.util.List;
import java.util.function.UnaryOperator;
import tarn.api.query.Expr;

/** One key of an order. Values compare as {@link tarn.api.query.Sort} says. */
public record SortKey(Expr value, boolean descending, boolean nullsFirst) {
    public static SortKey ascending(Expr value) {
        return new SortKey(value, false, true);
    }

    static List<SortKey> map(List<SortKey> keys, UnaryOperator<Expr> change) {
        return PlanLists.map(keys, key -> new SortKey(change.apply(key.value), key.descending, key.nullsFirst));
    }
}
