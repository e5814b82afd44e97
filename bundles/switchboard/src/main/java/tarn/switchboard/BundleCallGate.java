package tarn.switchboard;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Counts the calls in flight in one bundle, and blocks new ones while it is closed. */
final class BundleCallGate {
    /** The gates that this thread has entered. A re-entrant call must pass a closed gate, or it would deadlock. */
    private static final ThreadLocal<List<BundleCallGate>> ENTERED = ThreadLocal.withInitial(ArrayList::new);

    private final String bundle;
    private int callsInFlight;
    private @Nullable Thread closedBy;

    BundleCallGate(String bundle) {
        this.bundle = bundle;
    }

    String bundle() {
        return bundle;
    }

    /** Returns false if the gate is still closed at the deadline. */
    boolean enter(MonotonicDeadline deadline) throws InterruptedException {
        List<BundleCallGate> entered = ENTERED.get();
        synchronized (this) {
            while (closedBy != null && !isClosedByCurrentThread() && !entered.contains(this)) {
                if (!deadline.await(this)) {
                    return false;
                }
            }
            callsInFlight++;
        }
        entered.add(this);
        return true;
    }

    void leave() {
        List<BundleCallGate> entered = ENTERED.get();
        entered.remove(entered.size() - 1);
        synchronized (this) {
            callsInFlight--;
            if (closedBy != null) {
                notifyAll();
            }
        }
    }

    /** Returns false if the gate is already closed. */
    synchronized boolean tryClose() {
        if (closedBy != null) {
            return false;
        }
        closedBy = Thread.currentThread();
        return true;
    }

    /**
     * Waits for other threads' calls to end, and returns false at the deadline. This thread's own calls are ignored,
     * since it may be running a command in the bundle.
     */
    synchronized boolean drain(MonotonicDeadline deadline) throws InterruptedException {
        int ownCalls = Collections.frequency(ENTERED.get(), this);
        while (callsInFlight > ownCalls) {
            if (!deadline.await(this)) {
                return false;
            }
        }
        return true;
    }

    synchronized void open() {
        closedBy = null;
        notifyAll();
    }

    synchronized boolean isClosedByCurrentThread() {
        return Thread.currentThread().equals(closedBy);
    }
}
