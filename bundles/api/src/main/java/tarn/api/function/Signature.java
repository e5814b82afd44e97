package tarn.api.function;

import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;

/**
 * One way to call a function. The planner converts each argument to its parameter's type.
 *
 * @param result null if it is the type of the first argument
 * @param variadic whether the last parameter may be repeated
 */
public record Signature(
        String name, List<Parameter> parameters, @Nullable ColumnType result, boolean variadic) {
    public static Signature of(String name, @Nullable ColumnType result, Parameter... parameters) {
        return new Signature(name, List.of(parameters), result, false);
    }

    public Signature repeatingLast() {
        return new Signature(name, parameters, result, true);
    }

    public boolean takes(ParameterType type) {
        return parameters.stream().anyMatch(parameter -> parameter.type() == type);
    }

    /** Names this signature between nodes, such as {@code substr(TEXT,INT)}. */
    public String id() {
        return parameters.stream()
                .map(parameter -> parameter.type().name())
                .collect(Collectors.joining(",", name + "(", variadic ? "...)" : ")"));
    }

    /** A parameter. The argument of a constant one must be the same for every row. */
    public record Parameter(String name, ParameterType type, boolean constant) {}

    /** What a parameter takes, and how its argument reaches the function. */
    public enum ParameterType {
        BOOL,
        INT,
        /** Any number, as a float. Text that spells no number is null. */
        FLOAT,
        /** An integer as it is; anything else as for {@link #FLOAT}. */
        NUMBER,
        TEXT,
        TIMESTAMP,
        /** Any value, as it is. */
        ANY,
        /** A constant length of time, as the text of an {@code Interval}. */
        INTERVAL,
        /** The id of the query's time zone, as text. The planner supplies it, so calls leave it out. */
        QUERY_ZONE,
        /** The table's time column. The planner supplies it. */
        TIME_COLUMN,
        /**
         * The ORDER BY inside an aggregate's call. The planner supplies three arguments for each key, or none: the key,
         * and the constants "descending" and "nulls first". It must be the last parameter.
         */
        ORDER_BY,
        /** The key of {@code WITHIN GROUP (ORDER BY …)}, as two arguments: the key, and the constant "descending". */
        WITHIN_GROUP;

        public Parameter named(String name) {
            return new Parameter(name, this, this == INTERVAL || this == QUERY_ZONE);
        }

        public Parameter constant(String name) {
            return new Parameter(name, this, true);
        }
    }
}
