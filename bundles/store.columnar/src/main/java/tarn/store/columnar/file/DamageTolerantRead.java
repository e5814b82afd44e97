package tarn.store.columnar.file;

import java.util.Optional;
import java.util.function.Supplier;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/** Reads that are expected to meet damage. */
public final class DamageTolerantRead {
    private DamageTolerantRead() {}

    /** What a read gives; empty if it met damage. */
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
