package tarn.switchboard;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleEvent;
import org.osgi.framework.Constants;
import org.osgi.framework.ServiceEvent;
import org.osgi.framework.ServiceListener;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.SynchronousBundleListener;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.kit.Json;

/** Follows the framework's events: connects lines as services come, and drains a bundle before its first one goes. */
final class ProviderWatch implements ServiceListener, SynchronousBundleListener {
    /** Marks the switchboard's own proxies. */
    static final String STEADY = "tarn.steady";

    static final String PROVIDERS = "(&(objectClass=tarn.api.*)(!(" + STEADY + "=*)))";

    private static final Logger LOG = LoggerFactory.getLogger(ProviderWatch.class);
    private static final Duration FIRST_START = Duration.ofMinutes(2);
    private static final Duration REPLACEMENT = Duration.ofSeconds(10);

    /** A bundle's components may be built just after it is reported started. */
    private static final Duration COMPONENTS = Duration.ofSeconds(3);

    /** SCR gives up on a component's lock after five seconds. */
    private static final Duration DRAIN = Duration.ofSeconds(4);

    private final BundleContext context;
    private final Map<String, Class<?>> services;
    private final Lines lines;
    private final Startup startup;
    private final Map<ServiceReference<?>, List<Line>> connected = new ConcurrentHashMap<>();
    private final Set<String> shutForStop = ConcurrentHashMap.newKeySet();

    ProviderWatch(BundleContext context, Map<String, Class<?>> services, Lines lines, Startup startup) {
        this.context = context;
        this.services = services;
        this.lines = lines;
        this.startup = startup;
    }

    /** Lets calls wait for a bundle that is installed and has yet to start. */
    void expect(Bundle bundle) {
        for (Line line : lines.of(name(bundle))) {
            if (!line.connected()) {
                line.disconnect(FIRST_START);
            }
        }
    }

    void connect(ServiceReference<?> reference) {
        String component = String.valueOf(reference.getProperty("component.name"));
        List<Line> served = new ArrayList<>();
        for (String name : (String[]) reference.getProperty(Constants.OBJECTCLASS)) {
            Class<?> service = services.get(name);
            if (service != null) {
                served.add(lines.connect(
                        service, name(reference.getBundle()), component, () -> context.getService(reference)));
            }
        }
        connected.put(reference, served);
    }

    @Override
    public void serviceChanged(ServiceEvent event) {
        ServiceReference<?> reference = event.getServiceReference();
        if (event.getType() == ServiceEvent.REGISTERED) {
            connect(reference);
        } else if (event.getType() == ServiceEvent.UNREGISTERING) {
            boolean nodeStopping = startup.isStopping();
            if (nodeStopping) {
                lines.every().forEach(line -> line.expectAtMost(Duration.ZERO));
            }
            if (reference.getBundle().getState() == Bundle.STOPPING) {
                drain(name(reference.getBundle()));
            }
            for (Line line : Objects.requireNonNullElse(connected.remove(reference), List.<Line>of())) {
                line.disconnect(nodeStopping ? Duration.ZERO : REPLACEMENT);
            }
        }
    }

    @Override
    public void bundleChanged(BundleEvent event) {
        String bundle = name(event.getBundle());
        switch (event.getType()) {
            case BundleEvent.INSTALLED -> expect(event.getBundle());
            case BundleEvent.STARTED -> lines.of(bundle).forEach(line -> line.expectAtMost(COMPONENTS));
            case BundleEvent.UNINSTALLED -> lines.of(bundle).forEach(line -> line.expectAtMost(Duration.ZERO));
            case BundleEvent.UNRESOLVED -> Json.forgetClasses();
            case BundleEvent.STOPPED -> {
                // From here on, callers wait at the lines for their providers.
                if (shutForStop.remove(bundle)) {
                    lines.gate(bundle).open();
                }
            }
            default -> {}
        }
    }

    /** A gate that is shut already has been drained, by a pause or for an earlier service of the bundle. */
    private void drain(String bundle) {
        Gate gate = lines.gate(bundle);
        if (gate.shut()) {
            shutForStop.add(bundle);
            try {
                if (!gate.drain(Deadline.after(DRAIN))) {
                    LOG.warn("{} is stopping with calls still running", bundle);
                }
            } catch (InterruptedException interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private static String name(Bundle bundle) {
        return String.valueOf(bundle.getSymbolicName());
    }
}
