package tarn.api.command;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.error.TarnException;

/**
 * Tells long work to stop. Workers call {@link #check()} between steps, and register listeners to end blocked calls.
 */
public final class Cancellation {
    private final List<Runnable> listeners = new ArrayList<>();
    private volatile @Nullable TarnException reason;

    /** Stops the work, which then fails with the first reason given. */
    public void cancel(TarnException why) {
        List<Runnable> waiting;
        synchronized (this) {
            if (reason != null) {
                return;
            }
            reason = why;
            waiting = List.copyOf(listeners);
        }
        waiting.forEach(Runnable::run);
    }

    public void check() {
        TarnException why = reason;
        if (why != null) {
            throw why;
        }
    }

    /** Runs the listener on cancellation, at once if that has happened, unless the registration is closed first. */
    public Registration onCancel(Runnable listener) {
        synchronized (this) {
            if (reason == null) {
                listeners.add(listener);
                return () -> removeListener(listener);
            }
        }
        listener.run();
        return () -> {};
    }

    private synchronized void removeListener(Runnable listener) {
        listeners.remove(listener);
    }

    /** Closing it removes the listener. */
    public interface Registration extends AutoCloseable {
        @Override
        void close();
    }
}
