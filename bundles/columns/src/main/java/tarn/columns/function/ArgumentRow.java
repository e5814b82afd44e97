package tarn.columns.function;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Vector;
import tarn.columns.vector.VectorOps;

/** The arguments of one call, by position from 0. It is valid only until the function returns. */
public final class ArgumentRow {
    private final Vector[] arguments;
    private int row;

    ArgumentRow(List<Vector> arguments) {
        this.arguments = arguments.toArray(Vector[]::new);
    }

    ArgumentRow at(int position) {
        row = position;
        return this;
    }

    public int size() {
        return arguments.length;
    }

    public boolean isNull(int argument) {
        return arguments[argument].isNull(row);
    }

    public String text(int argument) {
        return VectorOps.text(arguments[argument], row);
    }

    /** An argument that the call may leave out. */
    public String textOr(int argument, String otherwise) {
        return argument < size() ? text(argument) : otherwise;
    }

    /** An integer, or the microseconds of a time. */
    public long integer(int argument) {
        return VectorOps.longs(arguments[argument])[row];
    }

    public long integerOr(int argument, long otherwise) {
        return argument < size() ? integer(argument) : otherwise;
    }

    public double number(int argument) {
        return VectorOps.doubles(arguments[argument])[row];
    }

    /** An argument of any type, boxed as by {@link Vector#get}. */
    public @Nullable Object value(int argument) {
        return arguments[argument].get(row);
    }
}
