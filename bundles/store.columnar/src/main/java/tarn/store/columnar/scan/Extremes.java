package tarn.store.columnar.scan;

import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Op;
import tarn.api.query.Sort;
import tarn.store.columnar.chunk.Chunk;

/** A lone aggregate that the earliest or latest row decides, such as {@code max(timestamp)} or {@code last(value)}. */
final class Extremes {
    private Extremes() {}

    /** A fragment that selects that row, laid out as the aggregate's state; null if this fragment is of another kind. */
    static @Nullable Fragment asOneRow(Fragment fragment, List<Chunk> chunks) {
        Fragment.Group group = (Fragment.Group) fragment.shape();
        if (!group.keys().isEmpty() || group.aggregates().size() != 1 || chunks.isEmpty()) {
            return null;
        }
        Aggregate aggregate = group.aggregates().get(0);
        Aggregate.Kind kind = aggregate.kind();
        Expr order = aggregate.order();
        List<Expr> state = order == null ? List.of(aggregate.argument()) : List.of(order, aggregate.argument());
        boolean latest = kind == Aggregate.Kind.MAX || kind == Aggregate.Kind.LAST;
        boolean earliest = kind == Aggregate.Kind.MIN || kind == Aggregate.Kind.FIRST;
        if (!(latest || earliest)
                || !(state.get(0) instanceof Expr.Ref time)
                || chunks.get(chunks.size() - 1).outlined(time).least() == null) {
            return null;
        }
        List<Sort> sorts = IntStream.range(0, state.size())
                .mapToObj(column -> new Sort(column, latest, false))
                .toList();
        Fragment oneRow = new Fragment(fragment.table(), fragment.filter(), new Fragment.Select(state, sorts, 1));
        for (Expr part : state) {
            oneRow = oneRow.and(Expr.test(Op.NOT, Expr.test(Op.IS_NULL, part)));
        }
        return oneRow;
    }
}
