package tarn.node;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.runtime.ServiceComponentRuntime;
import tarn.api.load.Forwarder;
import tarn.api.load.Loader;
import tarn.api.node.Activity;
import tarn.api.node.Health;
import tarn.api.node.Home;
import tarn.api.node.Launch;
import tarn.api.wiring.Switchboard;

/** Gathers what keeps the node from its role's work: its bundles, its disks, and what each activity reports. */
@Component(immediate = true, service = Health.class)
public final class NodeHealth implements Health {
    /** Longer than an update holds calls back. */
    private static final Duration PATIENCE = Duration.ofSeconds(12);

    private final HealthChecks checks = new HealthChecks(PATIENCE);
    private final Switchboard switchboard;
    private final BundleContext context;
    private final BundleHealth bundles;
    private final Map<String, Supplier<List<String>>> ownChecks = new LinkedHashMap<>();

    @Activate
    public NodeHealth(
            BundleContext context,
            @Reference Launch launch,
            @Reference Switchboard switchboard,
            @Reference ServiceComponentRuntime components,
            @Reference Home home,
            @Reference Loader loader,
            @Reference Forwarder forwarder) {
        this.switchboard = switchboard;
        this.context = context;
        bundles = new BundleHealth(context, components, launch.role());
        context.addBundleListener(bundles);
        ownChecks.put("the bundles", bundles::problems);
        ownChecks.put("the disk", () -> DiskHealth.problems(home));
        if (Set.of("standalone", "operator", "publisher").contains(launch.role())) {
            String taker = launch.role().equals("publisher") ? "publisher" : "operator";
            ownChecks.put(
                    "the " + taker,
                    () -> takesRows(loader, forwarder)
                            ? List.of()
                            : List.of("The node takes no rows, as its %s is not running. Start it with 'run %1$s'."
                                    .formatted(taker)));
        }
    }

    @Override
    public List<String> problems() {
        if (switchboard.stopping()) {
            return List.of("The node is stopping.");
        }
        Map<String, Supplier<List<String>>> all = new LinkedHashMap<>(ownChecks);
        for (Activity activity : switchboard.all(Activity.class)) {
            // A steady proxy names its bundle, which may have several activities.
            all.merge(
                    activity.toString(),
                    activity::problems,
                    (first, second) -> () -> Stream.concat(first.get().stream(), second.get().stream())
                            .toList());
        }
        return checks.ask(all);
    }

    @Deactivate
    void close() {
        context.removeBundleListener(bundles);
        checks.close();
    }

    private boolean takesRows(Loader loader, Forwarder forwarder) {
        return (switchboard.provides(Loader.class) && loader.running())
                || (switchboard.provides(Forwarder.class) && forwarder.running());
    }
}
