package tarn.updater;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waits for conditions that have no event to signal them. */
final class ConditionPoller {
    private ConditionPoller() {}

    /** Returns when the condition is false or the time is up, without telling which. */
    static void waitWhile(BooleanSupplier condition, Duration timeout, Duration interval) {
        long deadline = System.nanoTime() + timeout.toNanos();
        while (condition.getAsBoolean() && System.nanoTime() - deadline < 0) {
            LockSupport.parkNanos(interval.toNanos());
        }
    }
}
