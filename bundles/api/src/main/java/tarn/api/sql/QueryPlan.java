package tarn.api.sql;

import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.plan.PlanNode;

/**
 * How a query is answered.
 *
 * @param columns describes each of the root's columns
 */
public record QueryPlan(PlanNode root, List<ResultColumn> columns) implements PlannedStatement {
    /**
     * A column of the result.
     *
     * @param source the table's column that it shows, which an alias hides; its own name if it is computed
     * @param type before the casts
     */
    public record ResultColumn(String name, String source, ColumnType type, List<ColumnCast> casts) {}

    /** {@code ::name(argument)}, with the argument as typed; it is empty if there is none. */
    public record ColumnCast(String name, String argument) {}
}
