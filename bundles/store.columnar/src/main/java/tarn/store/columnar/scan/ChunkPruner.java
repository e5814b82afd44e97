package tarn.store.columnar.scan;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.query.Expr;
import tarn.api.query.Op;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.columns.vector.RowSelection;
import tarn.store.columnar.chunk.ChunkReader;
import tarn.store.columnar.metadata.GroupingSet;

/**
 * Evaluates as much of a filter as it can from a chunk's ranges and tags, before any row is read. It is not
 * thread-safe.
 */
public final class ChunkPruner {
    private final List<Expr> conjuncts = new ArrayList<>();
    private final Map<BitSet, ResidualFilter> residuals = new HashMap<>();
    /** For each conjunct, a filter to test on tags; null if the conjunct uses a column that is not text. */
    private final List<@Nullable ResidualFilter> tagFilters = new ArrayList<>();

    public ChunkPruner(@Nullable Expr condition) {
        if (condition != null) {
            addConjuncts(condition);
        }
    }

    /** Returns the conjuncts that must still be tested on each row, or null if no row of the chunk can match. */
    @Nullable
    ResidualFilter residualFilter(ChunkReader chunk) {
        BitSet undecided = new BitSet();
        for (int i = 0; i < conjuncts.size(); i++) {
            RangeMatch match = RangeMatch.of(conjuncts.get(i), chunk::range);
            ResidualFilter tagFilter = tagFilters.get(i);
            if (match == RangeMatch.SOME && tagFilter != null) {
                match = matchByTags(tagFilter, chunk);
            }
            if (match == RangeMatch.NONE) {
                return null;
            }
            undecided.set(i, match == RangeMatch.SOME);
        }
        return residuals.computeIfAbsent(undecided, this::residualFilter);
    }

    /** The rows of a chunk that match the filter. The selection is valid until the next call. */
    public RowSelection select(ChunkReader chunk) {
        ResidualFilter residual = residualFilter(chunk);
        return residual == null ? RowSelection.all(0) : residual.select(chunk);
    }

    private ResidualFilter residualFilter(BitSet undecided) {
        List<Expr> parts = new ArrayList<>();
        for (int i = undecided.nextSetBit(0); i >= 0; i = undecided.nextSetBit(i + 1)) {
            parts.add(conjuncts.get(i));
        }
        return new ResidualFilter(parts);
    }

    /**
     * Tests a conjunct on the groups of a grouping set. This is done only for text, because arithmetic could fail on
     * rows that another conjunct excludes.
     */
    private static RangeMatch matchByTags(ResidualFilter condition, ChunkReader chunk) {
        for (GroupingSet groupingSet : chunk.groupingSets()) {
            if (hasTags(groupingSet, condition.columns())) {
                Block groups = chunk.groups(groupingSet);
                int passing = condition.select(chunk, groupingSet, groups).count();
                if (passing == 0) {
                    return RangeMatch.NONE;
                }
                return passing == groups.rows() ? RangeMatch.ALL : RangeMatch.SOME;
            }
        }
        return RangeMatch.SOME;
    }

    private static boolean hasTags(GroupingSet groupingSet, Set<Expr.Ref> columns) {
        for (Expr.Ref column : columns) {
            if (!groupingSet.tags().contains(column.name())) {
                return false;
            }
        }
        return true;
    }

    private void addConjuncts(Expr condition) {
        if (condition instanceof Expr.Call call && call.op() == Op.AND) {
            call.arguments().forEach(this::addConjuncts);
        } else {
            conjuncts.add(condition);
            tagFilters.add(usesOnlyText(condition) ? new ResidualFilter(List.of(condition)) : null);
        }
    }

    private static boolean usesOnlyText(Expr condition) {
        for (Expr.Ref column : ExpressionEvaluator.referencedColumns(condition)) {
            if (!column.type().text()) {
                return false;
            }
        }
        return true;
    }
}
