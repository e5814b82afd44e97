package tarn.switchboard;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Counts the calls running in one bundle, and holds new ones back while it is shut. */
final class BundleCallGate {
    /** The gates that this thread is inside. A call that comes back into a bundle must pass, or neither could end. */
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

    /** Returns false if the gate is still shut at the deadline. */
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

    /** Returns false if the gate is shut already. */
    synchronized boolean tryClose() {
        if (closedBy != null) {
            return false;
        }
        closedBy = Thread.currentThread();
        return true;
    }

    /** Waits for the calls of other threads; this one may itself be running a command in the bundle. */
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
