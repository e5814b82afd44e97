package tarn.switchboard;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Counts the calls running in one bundle, and holds new ones back while it is shut. */
final class Gate {
    /** The gates that this thread is inside. A call that comes back into a bundle must pass, or neither could end. */
    private static final ThreadLocal<List<Gate>> ENTERED = ThreadLocal.withInitial(ArrayList::new);

    private final String bundle;
    private int running;
    private @Nullable Thread keeper;

    Gate(String bundle) {
        this.bundle = bundle;
    }

    String bundle() {
        return bundle;
    }

    /** Returns false if the gate is still shut at the deadline. */
    boolean enter(Deadline deadline) throws InterruptedException {
        List<Gate> entered = ENTERED.get();
        synchronized (this) {
            while (keeper != null && !keptByThisThread() && !entered.contains(this)) {
                if (!deadline.await(this)) {
                    return false;
                }
            }
            running++;
        }
        entered.add(this);
        return true;
    }

    void leave() {
        List<Gate> entered = ENTERED.get();
        entered.remove(entered.size() - 1);
        synchronized (this) {
            running--;
            if (keeper != null) {
                notifyAll();
            }
        }
    }

    /** Returns false if the gate is shut already. */
    synchronized boolean shut() {
        if (keeper != null) {
            return false;
        }
        keeper = Thread.currentThread();
        return true;
    }

    /** Waits for the calls of other threads; this one may itself be running a command in the bundle. */
    synchronized boolean drain(Deadline deadline) throws InterruptedException {
        int own = Collections.frequency(ENTERED.get(), this);
        while (running > own) {
            if (!deadline.await(this)) {
                return false;
            }
        }
        return true;
    }

    synchronized void open() {
        keeper = null;
        notifyAll();
    }

    synchronized boolean keptByThisThread() {
        return Thread.currentThread().equals(keeper);
    }
}
