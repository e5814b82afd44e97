package tarn.query.engine.cast;

import org.jspecify.annotations.Nullable;

/** A compiled expression of {@code ::function}. */
@FunctionalInterface
interface Formula {
    @Nullable
    Object of(@Nullable Object[] row);
}
