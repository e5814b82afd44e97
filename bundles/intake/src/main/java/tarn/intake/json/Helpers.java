package tarn.intake.json;

import java.util.concurrent.atomic.AtomicInteger;
import tarn.intake.body.Budget;
import tarn.kit.Crew;

/** The threads that help to read large bodies, on the cores that other requests leave idle. */
public final class Helpers implements AutoCloseable {
    private final Crew crew = new Crew("intake");
    private final AtomicInteger requests = new AtomicInteger();
    private final int cores;
    private final Budget budget;

    public Helpers(int cores, Budget budget) {
        this.cores = cores;
        this.budget = budget;
    }

    /** Counts a request as using a core until it has {@link #left}. */
    public void arrived() {
        requests.incrementAndGet();
    }

    public void left() {
        requests.decrementAndGet();
    }

    /** How many threads one request may have just now, its own included. */
    int members() {
        return Math.max(1, cores / Math.max(1, requests.get()));
    }

    Crew crew() {
        return crew;
    }

    Budget budget() {
        return budget;
    }

    @Override
    public void close() {
        crew.close();
    }
}
