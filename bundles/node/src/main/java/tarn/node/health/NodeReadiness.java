package tarn.node.health;

import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import tarn.api.node.Activity;
import tarn.api.node.Launch;
import tarn.api.wiring.Switchboard;

/** Tracks whether the node has finished starting. Once ready, it stays ready through later bundle updates. */
@Component(immediate = true, service = NodeReadiness.class)
public final class NodeReadiness {
    private final Switchboard switchboard;
    private final AtomicBoolean ready;
    private final AtomicBoolean scriptPending;

    @Activate
    public NodeReadiness(@Reference Launch launch, @Reference Switchboard switchboard) {
        this.switchboard = switchboard;
        ready = switchboard.retain("node.ready", AtomicBoolean::new);
        scriptPending = switchboard.retain(
                "node.script", () -> new AtomicBoolean(launch.find("script").isPresent()));
    }

    public Optional<String> waitingFor() {
        if (ready.get()) {
            return Optional.empty();
        }
        Optional<String> awaited =
                awaitedService().or(() -> Optional.of("the start-up script").filter(script -> scriptPending.get()));
        if (awaited.isEmpty()) {
            ready.set(true);
        }
        return awaited;
    }

    /** What must start before the start-up script may run. */
    public Optional<String> awaitedService() {
        if (!haveBundlesStarted()) {
            return Optional.of("its bundles to start");
        }
        return switchboard.all(Activity.class).stream()
                .flatMap(activity -> activity.waitingFor().stream())
                .findFirst();
    }

    public boolean haveBundlesStarted() {
        return !switchboard.starting() && !switchboard.stopping();
    }

    public boolean isScriptPending() {
        return scriptPending.get();
    }

    public void markScriptEnded() {
        scriptPending.set(false);
    }
}
