package tarn.query.planner.rewrite;

import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.query.Expr;

/** Hands out the ids of one plan's columns: {@code #0}, {@code #1} and so on. */
public final class ColumnIds {
    private int count;

    public Expr.Ref next(ColumnType type) {
        return new Expr.Ref("#" + count++, type);
    }

    /** A new column for each of some values. */
    public List<Expr.Ref> nextFor(List<? extends Expr> values) {
        return values.stream().map(value -> next(value.type())).toList();
    }
}
