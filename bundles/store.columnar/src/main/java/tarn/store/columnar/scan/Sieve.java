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
import tarn.columns.compute.Evaluator;
import tarn.store.columnar.chunk.ChunkReader;
import tarn.store.columnar.chunk.Facet;

/** Decides as much of a condition as it can from a chunk's ranges and tags, before any row is read. For one thread. */
public final class Sieve {
    private final List<Expr> conditions = new ArrayList<>();
    private final Map<BitSet, Remainder> remainders = new HashMap<>();
    /** For each condition that is on texts alone, that condition by itself. */
    private final List<@Nullable Remainder> singly = new ArrayList<>();

    public Sieve(@Nullable Expr condition) {
        if (condition != null) {
            split(condition);
        }
    }

    /** Null if no row of the chunk can pass. */
    public @Nullable Remainder remainder(ChunkReader chunk) {
        BitSet open = new BitSet();
        for (int i = 0; i < conditions.size(); i++) {
            Verdict verdict = Verdict.of(conditions.get(i), chunk::range);
            Remainder onTexts = singly.get(i);
            if (verdict == Verdict.SOME && onTexts != null) {
                verdict = byTags(onTexts, chunk);
            }
            if (verdict == Verdict.NONE) {
                return null;
            }
            open.set(i, verdict == Verdict.SOME);
        }
        return remainders.computeIfAbsent(open, this::remainder);
    }

    private Remainder remainder(BitSet open) {
        List<Expr> parts = new ArrayList<>();
        for (int i = open.nextSetBit(0); i >= 0; i = open.nextSetBit(i + 1)) {
            parts.add(conditions.get(i));
        }
        return new Remainder(parts);
    }

    /** Tries a condition on a facet's groups. Only on texts: arithmetic could fail on rows that another part excludes. */
    private static Verdict byTags(Remainder condition, ChunkReader chunk) {
        for (Facet facet : chunk.facets()) {
            if (hasTags(facet, condition.columns())) {
                Block groups = chunk.groups(facet);
                int passing = condition.select(chunk, facet, groups).count();
                if (passing == 0) {
                    return Verdict.NONE;
                }
                return passing == groups.rows() ? Verdict.ALL : Verdict.SOME;
            }
        }
        return Verdict.SOME;
    }

    private static boolean hasTags(Facet facet, Set<Expr.Ref> columns) {
        for (Expr.Ref column : columns) {
            if (!facet.tags().contains(column.name())) {
                return false;
            }
        }
        return true;
    }

    private void split(Expr condition) {
        if (condition instanceof Expr.Call call && call.op() == Op.AND) {
            call.arguments().forEach(this::split);
        } else {
            conditions.add(condition);
            singly.add(onTexts(condition) ? new Remainder(List.of(condition)) : null);
        }
    }

    private static boolean onTexts(Expr condition) {
        for (Expr.Ref column : Evaluator.columns(condition)) {
            if (!column.type().text()) {
                return false;
            }
        }
        return true;
    }
}
