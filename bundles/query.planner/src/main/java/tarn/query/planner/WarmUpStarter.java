package tarn.query.planner;

import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import tarn.api.query.QueryService;
import tarn.api.wiring.Switchboard;

/**
 * Loads the planner's classes in the background. That takes as long as hundreds of queries, and would delay the first
 * one. A node that runs no queries is spared the memory.
 */
@Component(
        immediate = true,
        service = {})
public final class WarmUpStarter {
    /** Long enough for the node to have started. */
    private static final long DELAY_MILLIS = 1_000;

    private final Thread thread;

    @Activate
    public WarmUpStarter(@Reference Switchboard switchboard) {
        thread = new Thread(() -> warmUp(switchboard), "tarn-sql-warm-up");
        thread.setDaemon(true);
        thread.start();
    }

    private static void warmUp(Switchboard switchboard) {
        try {
            Thread.sleep(DELAY_MILLIS);
            switchboard.awaitStart();
            if (switchboard.provides(QueryService.class)) {
                new PlannerWarmUp().run();
            }
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
        }
    }

    @Deactivate
    void deactivate() throws InterruptedException {
        thread.interrupt();
        thread.join();
    }
}
