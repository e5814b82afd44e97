package tarn.api.query;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import tarn.api.data.ColumnType;

/**
 * The partial groups of a materialized view. A plan scans them as if they were a table, with a column for each key and
 * for each part of each aggregate's state.
 *
 * @param fragment makes them from the rows of the view's table. At least one of its keys is a bucket.
 */
public record ViewStates(MaterializedView view, Fragment fragment) {
    public Fragment.Group group() {
        return (Fragment.Group) fragment.shape();
    }

    /** The keys, and then the states. */
    public List<Expr.Ref> columns() {
        List<Expr.Ref> columns = new ArrayList<>(keyColumns(group()));
        for (int position = 0; position < group().aggregates().size(); position++) {
            columns.addAll(stateColumns(position, group().aggregates().get(position)));
        }
        return columns;
    }

    public static List<Expr.Ref> keyColumns(Fragment.Group group) {
        return numbered("key_", group.keys().stream().map(Expr::type).toList());
    }

    /** The columns that hold the state of the view's aggregate at a position. */
    public static List<Expr.Ref> stateColumns(int position, Aggregate aggregate) {
        return numbered("state_" + (position + 1) + "_", aggregate.stateTypes());
    }

    /** The position of the key that is the view's time: the first bucket. It is -1 if there is none. */
    public static int bucketKey(Fragment.Group group) {
        return IntStream.range(0, group.keys().size())
                .filter(key -> group.keys().get(key) instanceof Expr.Bucket)
                .findFirst()
                .orElse(-1);
    }

    /** Whether an aggregate's state holds sort keys, which mean something else for another type of argument. */
    public static boolean dependsOnType(Aggregate aggregate) {
        return aggregate.overload() != null
                && aggregate.overload().signature().name().equals("percentile_disc");
    }

    private static List<Expr.Ref> numbered(String prefix, List<ColumnType> types) {
        return IntStream.range(0, types.size())
                .mapToObj(i -> new Expr.Ref(prefix + (i + 1), types.get(i)))
                .toList();
    }
}
