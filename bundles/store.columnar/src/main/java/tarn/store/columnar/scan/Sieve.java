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
import tarn.store.columnar.chunk.ChunkReader;
import tarn.store.columnar.chunk.Facet;

/** Decides as much of a condition as it can from a chunk's ranges and tags, before any row is read. For one thread. */
public final class Sieve {
    private final List<Expr> conditions = new ArrayList<>();
    private final Map<BitSet, Remainder> remainders = new HashMap<>();
    private final List<Remainder> singly = new ArrayList<>();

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
            if (verdict == Verdict.SOME) {
                verdict = byTags(singly.get(i), chunk);
            }
            if (verdict == Verdict.NONE) {
                return null;
            }
            open.set(i, verdict == Verdict.SOME);
        }
        return remainders.computeIfAbsent(
                open,
                parts -> new Remainder(parts.stream().mapToObj(conditions::get).toList()));
    }

    /** Tries a condition on a facet's groups. Only on texts: arithmetic could fail on rows that another part excludes. */
    private static Verdict byTags(Remainder condition, ChunkReader chunk) {
        for (Facet facet : chunk.facets()) {
            if (hasTextTags(facet, condition.columns())) {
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

    private static boolean hasTextTags(Facet facet, Set<Expr.Ref> columns) {
        for (Expr.Ref column : columns) {
            if (!column.type().text() || !facet.tags().contains(column.name())) {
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
            singly.add(new Remainder(List.of(condition)));
        }
    }
}
