package tarn.query.planner.analyze.typing;

import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import tarn.api.data.ColumnType;
import tarn.api.query.Expr;
import tarn.query.planner.rewrite.ColumnIds;

/** Makes the columns of one plan, and remembers what their ids and types do not say. */
public final class ColumnRegistry {
    private final ColumnIds ids;
    private final Map<Expr, String> names = new HashMap<>();
    private final Set<Expr> durations = Collections.newSetFromMap(new IdentityHashMap<>());

    public ColumnRegistry(ColumnIds ids) {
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
        return inheritUnit(value, name == null ? next(value.type()) : named(name, value.type()));
    }

    /** Gives a column the name by which errors refer to it, unless it has one. */
    public void name(Expr.Ref column, String name) {
        names.putIfAbsent(column, name);
    }

    public Optional<String> nameOf(Expr value) {
        return value instanceof Expr.Ref ? Optional.ofNullable(names.get(value)) : Optional.empty();
    }

    /** Whether a number is the seconds of a length of time, and so may be added to a timestamp. */
    public boolean isDuration(Expr value) {
        return durations.contains(value);
    }

    public <E extends Expr> E markDuration(E seconds) {
        durations.add(seconds);
        return seconds;
    }

    /** Marks a result as a length of time if the value that it was computed from is one. */
    public <E extends Expr> E inheritUnit(Expr value, E result) {
        return isDuration(value) && result.type().numeric() ? markDuration(result) : result;
    }
}
