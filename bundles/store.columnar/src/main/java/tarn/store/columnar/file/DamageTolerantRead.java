package tarn.store.columnar.file;

import java.util.Optional;
import java.util.function.Supplier;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/** Runs reads for which damage is an expected outcome. */
public final class DamageTolerantRead {
    private DamageTolerantRead() {}

    /** Returns the read's result, or empty if it fails with {@code DAMAGED}. Other failures are thrown. */
    public static <T> Optional<T> attempt(Supplier<T> read) {
        try {
            return Optional.of(read.get());
        } catch (TarnException failure) {
            if (failure.code() != ErrorCode.DAMAGED) {
                throw failure;
            }
            return Optional.empty();
        }
    }
}
