package tarn.query.engine.frozen;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.query.Expr;

/**
 * Asks a site to add a view's frozen partial groups to those that a fragment makes of the live rows.
 *
 * @param positions those of the fragment's aggregates among all of the view's
 * @param filter over the {@linkplain ViewStates#keyColumns keys}; null keeps all groups
 */
public record ViewRead(
        String name,
        String id,
        List<Integer> positions,
        @Nullable Expr filter) {}
