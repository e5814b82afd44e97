package tarn.store.columnar.scan;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.columns.filter.OrdinalColumn;
import tarn.columns.filter.OrdinalFilter;
import tarn.columns.filter.RowFilter;
import tarn.columns.vector.RowBitmaps;
import tarn.columns.vector.RowSelection;
import tarn.store.columnar.chunk.ChunkReader;
import tarn.store.columnar.metadata.GroupingSet;

/**
 * The conjuncts of a filter that pruning could not decide, and that must be tested on each row. Simple comparisons run
 * first, on bit slices. The other columns are read only if some row remains. A returned selection is valid until the
 * next call.
 */
final class ResidualFilter {
    private static final int MIN_GROUPS_FOR_BIT_SLICES = 64;

    private final List<OrdinalFilter> sliceFilters = new ArrayList<>();
    private final ConjunctionFilter otherFilter;
    private final List<Expr> conjuncts;
    private final Set<Expr.Ref> columns = new LinkedHashSet<>();
    private @Nullable ConjunctionFilter fullFilter;

    private record ConjunctionFilter(RowFilter filter, Set<Expr.Ref> columns, boolean passesAll) {
        static ConjunctionFilter of(List<Expr> conjuncts) {
            if (conjuncts.isEmpty()) {
                return new ConjunctionFilter(new RowFilter(null), Set.of(), true);
            }
            Expr condition =
                    conjuncts.size() == 1 ? conjuncts.get(0) : Expr.test(Op.AND, conjuncts.toArray(Expr[]::new));
            return new ConjunctionFilter(
                    new RowFilter(condition), ExpressionEvaluator.referencedColumns(condition), false);
        }
    }

    ResidualFilter(List<Expr> conjuncts) {
        List<Expr> others = new ArrayList<>();
        for (Expr conjunct : conjuncts) {
            OrdinalFilter filter = OrdinalFilter.of(conjunct);
            if (filter == null) {
                others.add(conjunct);
            } else {
                sliceFilters.add(filter.isTextEquality() ? 0 : sliceFilters.size(), filter);
            }
        }
        otherFilter = ConjunctionFilter.of(others);
        this.conjuncts = conjuncts;
        conjuncts.forEach(conjunct -> columns.addAll(ExpressionEvaluator.referencedColumns(conjunct)));
    }

    RowSelection select(ChunkReader chunk) {
        if (!usesBitSlices(chunk)) {
            return fullFilter().filter().select(chunk.columns(fullFilter().columns()));
        }
        long[] bitmap = applySliceFilters(chunk);
        return bitmap == null
                ? RowSelection.all(0)
                : otherFilter.filter().select(chunk.columns(otherFilter.columns()), bitmap);
    }

    /** Counts the rows that pass without listing them. */
    int count(ChunkReader chunk) {
        if (!usesBitSlices(chunk) || !otherFilter.passesAll()) {
            return select(chunk).count();
        }
        long[] bitmap = applySliceFilters(chunk);
        return bitmap == null ? 0 : RowBitmaps.count(bitmap);
    }

    /** Filters the groups of a grouping set. The block holds its leading rows, with all of the {@link #columns()}. */
    RowSelection select(ChunkReader chunk, GroupingSet groupingSet, Block groups) {
        if (groups.rows() < MIN_GROUPS_FOR_BIT_SLICES
                || sliceFilters.isEmpty()
                || !sliceFilters.stream()
                        .allMatch(filter ->
                                groupingSet.tags().contains(filter.column().name()))) {
            return fullFilter().filter().select(groups);
        }
        long[] bitmap = applySliceFilters(groups.rows(), tag -> chunk.ordinals(groupingSet, tag));
        return bitmap == null ? RowSelection.all(0) : otherFilter.filter().select(groups, bitmap);
    }

    Set<Expr.Ref> columns() {
        return columns;
    }

    boolean passesAll() {
        return conjuncts.isEmpty();
    }

    private ConjunctionFilter fullFilter() {
        if (fullFilter == null) {
            fullFilter = ConjunctionFilter.of(conjuncts);
        }
        return fullFilter;
    }

    private boolean usesBitSlices(ChunkReader chunk) {
        return !sliceFilters.isEmpty() && !chunk.chunk().stats().packed();
    }

    private long @Nullable [] applySliceFilters(ChunkReader chunk) {
        return applySliceFilters(chunk.chunk().rows(), chunk::ordinals);
    }

    /** Returns a bitmap of the rows that pass, or null if none does. */
    private long @Nullable [] applySliceFilters(int rows, Function<Expr.Ref, OrdinalColumn> columns) {
        long[] bitmap = RowBitmaps.allRows(rows);
        for (OrdinalFilter filter : sliceFilters) {
            filter.narrow(columns.apply(filter.column()), bitmap);
            if (RowBitmaps.isEmpty(bitmap)) {
                return null;
            }
        }
        return bitmap;
    }
}
