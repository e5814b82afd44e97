package tarn.query.engine.cast;

import org.jspecify.annotations.Nullable;

/** A compiled expression of {@code ::function}. */
@FunctionalInterface
interface CastFormula {
    @Nullable
    Object evaluate(@Nullable Object[] row);
}
