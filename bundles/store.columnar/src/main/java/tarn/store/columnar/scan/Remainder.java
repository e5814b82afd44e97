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
import tarn.columns.compute.BitSlices;
import tarn.columns.compute.Evaluator;
import tarn.columns.compute.Filter;
import tarn.columns.compute.Ordinals;
import tarn.columns.compute.Selection;
import tarn.columns.compute.SliceFilter;
import tarn.store.columnar.chunk.ChunkReader;
import tarn.store.columnar.chunk.Facet;

/**
 * The parts of a condition that a chunk's rows have still to be tested for. Plain comparisons run first, on bit slices,
 * and the other columns are read only if some row is left. A selection is good until the next call.
 */
public final class Remainder {
    private static final int GROUPS_WORTH_SLICING = 64;

    private final List<SliceFilter> sliced = new ArrayList<>();
    private final RowFilter unsliced;
    private final List<Expr> parts;
    private final Set<Expr.Ref> columns = new LinkedHashSet<>();
    private @Nullable RowFilter whole;

    private record RowFilter(Filter filter, Set<Expr.Ref> columns, boolean passesAll) {
        static RowFilter of(List<Expr> parts) {
            if (parts.isEmpty()) {
                return new RowFilter(new Filter(null), Set.of(), true);
            }
            Expr condition = parts.size() == 1 ? parts.get(0) : Expr.test(Op.AND, parts.toArray(Expr[]::new));
            return new RowFilter(new Filter(condition), Evaluator.columns(condition), false);
        }
    }

    Remainder(List<Expr> parts) {
        List<Expr> others = new ArrayList<>();
        for (Expr part : parts) {
            SliceFilter filter = SliceFilter.of(part);
            if (filter == null) {
                others.add(part);
            } else {
                sliced.add(filter.picksTexts() ? 0 : sliced.size(), filter);
            }
        }
        unsliced = RowFilter.of(others);
        this.parts = parts;
        parts.forEach(part -> columns.addAll(Evaluator.columns(part)));
    }

    public Selection select(ChunkReader chunk) {
        if (!slices(chunk)) {
            return whole().filter().select(chunk.columns(whole().columns()));
        }
        long[] bitmap = narrow(chunk);
        return bitmap == null ? Selection.all(0) : unsliced.filter().select(chunk.columns(unsliced.columns()), bitmap);
    }

    /** Counts the rows that pass without listing them. */
    int count(ChunkReader chunk) {
        if (!slices(chunk) || !unsliced.passesAll()) {
            return select(chunk).count();
        }
        long[] bitmap = narrow(chunk);
        return bitmap == null ? 0 : BitSlices.count(bitmap);
    }

    /** Tests the first of a facet's groups, given as a block that has the {@link #columns()}. */
    Selection select(ChunkReader chunk, Facet facet, Block groups) {
        if (groups.rows() < GROUPS_WORTH_SLICING
                || sliced.isEmpty()
                || !sliced.stream()
                        .allMatch(
                                filter -> facet.tags().contains(filter.column().name()))) {
            return whole().filter().select(groups);
        }
        long[] bitmap = narrow(groups.rows(), tag -> chunk.ordinals(facet, tag));
        return bitmap == null ? Selection.all(0) : unsliced.filter().select(groups, bitmap);
    }

    Set<Expr.Ref> columns() {
        return columns;
    }

    boolean passesAll() {
        return parts.isEmpty();
    }

    private RowFilter whole() {
        if (whole == null) {
            whole = RowFilter.of(parts);
        }
        return whole;
    }

    private boolean slices(ChunkReader chunk) {
        return !sliced.isEmpty() && !chunk.chunk().outline().packed();
    }

    private long @Nullable [] narrow(ChunkReader chunk) {
        return narrow(chunk.chunk().rows(), chunk::ordinals);
    }

    /** Null if no row is left. */
    private long @Nullable [] narrow(int rows, Function<Expr.Ref, Ordinals> columns) {
        long[] bitmap = BitSlices.allRows(rows);
        for (SliceFilter filter : sliced) {
            filter.narrow(columns.apply(filter.column()), bitmap);
            if (BitSlices.isEmpty(bitmap)) {
                return null;
            }
        }
        return bitmap;
    }
}
