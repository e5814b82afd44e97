package tarn.api.query;

import java.util.List;
import tarn.api.data.ColumnType;

/**
 * How a SELECT is answered.
 *
 * @param fragment what each store runs; the results are merged, which for a group gives its keys and then its
 *     aggregates
 * @param steps run in turn, each on the previous result, whose columns are named by {@link #columnAt}
 * @param offset how many of the last step's rows are skipped; its limit counts them too
 * @param columns the first columns of the last step. Any others were needed only for sorting.
 */
public record QueryPlan(Fragment fragment, List<Fragment> steps, long offset, List<ResultColumn> columns) {
    public static String columnAt(int position) {
        return "#" + position;
    }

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
