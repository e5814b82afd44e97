package tarn.query.planner.analyze.typing;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import tarn.api.data.ColumnType;
import tarn.api.query.Expr;
import tarn.query.planner.rewrite.ColumnIds;

/** Makes the columns of one plan, and remembers their names for errors. */
public final class ColumnRegistry {
    private final ColumnIds ids;
    private final Map<Expr, String> names = new HashMap<>();
    private final ValueMeanings meanings;

    public ColumnRegistry(ColumnIds ids, ValueMeanings meanings) {
        this.meanings = meanings;
        this.ids = ids;
    }

    public Expr.Ref next(ColumnType type) {
        return ids.next(type);
    }

    public Expr.Ref named(String name, ColumnType type) {
        Expr.Ref column = ids.next(type);
        names.put(column, name);
        return column;
    }

    /** A new column for the values of an expression. */
    public Expr.Ref holding(Expr value) {
        String name = names.get(value);
        return meanings.with(meanings.of(value), name == null ? next(value.type()) : named(name, value.type()));
    }

    /** Gives a column the name by which errors refer to it, unless it has one. */
    public void name(Expr.Ref column, String name) {
        names.putIfAbsent(column, name);
    }

    public Optional<String> nameOf(Expr value) {
        return value instanceof Expr.Ref ? Optional.ofNullable(names.get(value)) : Optional.empty();
    }
}
