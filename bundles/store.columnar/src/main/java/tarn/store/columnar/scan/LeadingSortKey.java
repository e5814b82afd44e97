package tarn.store.columnar.scan;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Sort;
import tarn.store.columnar.metadata.ColumnRange;

/** The first sort key of a select, if it is a column whose range in a chunk can be known. */
record LeadingSortKey(Expr.Ref column, int output, TopNThreshold threshold) {
    /** A chunk or a group of chunks, with the ranks of the first and the last row that it could give. */
    record RankedItem<T>(T item, double best, double worst) {}

    static @Nullable LeadingSortKey of(Fragment.Select select) {
        Sort first = select.order().isEmpty() ? null : select.order().get(0);
        return first != null
                        && select.outputs().get(first.column()) instanceof Expr.Ref ref
                        && !ref.type().text()
                ? new LeadingSortKey(ref, first.column(), new TopNThreshold(first, select.limit()))
                : null;
    }

    /** Orders items by the first row that each could give. */
    <T> List<RankedItem<T>> rank(List<T> items, Function<T, ColumnRange> ranges) {
        List<RankedItem<T>> ranked = new ArrayList<>(items.size());
        for (T item : items) {
            ColumnRange range = ranges.apply(item);
            ranked.add(new RankedItem<>(item, threshold.bestRank(range), threshold.worstRank(range)));
        }
        ranked.sort(Comparator.comparingDouble(item -> -item.best()));
        return ranked;
    }

    /**
     * The end of the items from an index on that overlap, directly or through others, the ranks down to {@code worst}.
     */
    static <T> int endOfOverlap(List<RankedItem<T>> ranked, int from, double worst) {
        int to = from;
        for (double reach = worst; to < ranked.size() && ranked.get(to).best() >= reach; to++) {
            reach = Math.min(reach, ranked.get(to).worst());
        }
        return to;
    }

    static <T> List<T> items(List<RankedItem<T>> ranked) {
        return ranked.stream().map(RankedItem::item).toList();
    }

    /** The end of a sorted block's rows that rank above a bound. */
    int endOfRowsAbove(Block block, int from, double bound) {
        int low = from;
        int high = block.rows();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (threshold.rank(block.vectors().get(output), middle) > bound) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }
}
