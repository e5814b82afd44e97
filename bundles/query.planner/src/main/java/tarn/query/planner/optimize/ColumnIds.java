package tarn.query.planner.optimize;

import tarn.api.data.ColumnType;
import tarn.api.query.Expr;

/** Hands out the ids of one plan's columns: {@code #0}, {@code #1} and so on. */
public final class ColumnIds {
    private int count;

    public Expr.Ref next(ColumnType type) {
        return new Expr.Ref("#" + count++, type);
    }
}
