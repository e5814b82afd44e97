package tarn.api.function;

/**
 * What a function does.
 *
 * @param subject the heading that it is listed under, such as {@code Text}; empty for a function that only the planner
 *     calls
 * @param example an expression that calls it
 * @param result the value of the example, as a query prints it; empty if it depends on a table
 */
public record FunctionHelp(String subject, String description, String example, String result) {
    /** The help of a function that is left out of the lists. */
    public static final FunctionHelp INTERNAL = new FunctionHelp("", "", "", "");
}
