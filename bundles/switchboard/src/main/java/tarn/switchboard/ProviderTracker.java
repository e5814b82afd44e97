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
import tarn.kit.json.Json;

/**
 * Tracks the framework's events. It connects each proxy when its service is registered, and drains a stopping bundle
 * before its first service is unregistered.
 */
final class ProviderTracker implements ServiceListener, SynchronousBundleListener {
    /** Marks the switchboard's own proxies. */
    static final String PROXY_PROPERTY = "tarn.steady";

    static final String PROVIDER_FILTER = "(&(objectClass=tarn.api.*)(!(" + PROXY_PROPERTY + "=*)))";

    private static final Logger LOG = LoggerFactory.getLogger(ProviderTracker.class);
    private static final Duration FIRST_START_TIMEOUT = Duration.ofMinutes(2);
    private static final Duration REPLACEMENT_TIMEOUT = Duration.ofSeconds(10);

    /** A bundle's components may be built just after it is reported started. */
    private static final Duration COMPONENT_START_TIMEOUT = Duration.ofSeconds(3);

    /** SCR gives up on a component's lock after five seconds. */
    private static final Duration DRAIN_TIMEOUT = Duration.ofSeconds(4);

    private final BundleContext context;
    private final Map<String, Class<?>> services;
    private final ServiceProxyRegistry registry;
    private final FrameworkState frameworkState;
    private final Map<ServiceReference<?>, List<ServiceProxy>> connected = new ConcurrentHashMap<>();
    private final Set<String> closedForStop = ConcurrentHashMap.newKeySet();

    ProviderTracker(
            BundleContext context,
            Map<String, Class<?>> services,
            ServiceProxyRegistry registry,
            FrameworkState frameworkState) {
        this.context = context;
        this.services = services;
        this.registry = registry;
        this.frameworkState = frameworkState;
    }

    /** Lets calls wait for a bundle that is installed and has yet to start. */
    void expectStart(Bundle bundle) {
        for (ServiceProxy proxy : registry.ofBundle(symbolicName(bundle))) {
            if (!proxy.isConnected()) {
                proxy.disconnect(FIRST_START_TIMEOUT);
            }
        }
    }

    void connect(ServiceReference<?> reference) {
        String component = String.valueOf(reference.getProperty("component.name"));
        List<ServiceProxy> proxies = new ArrayList<>();
        for (String name : (String[]) reference.getProperty(Constants.OBJECTCLASS)) {
            Class<?> service = services.get(name);
            if (service != null) {
                proxies.add(registry.connect(
                        service, symbolicName(reference.getBundle()), component, () -> context.getService(reference)));
            }
        }
        connected.put(reference, proxies);
    }

    @Override
    public void serviceChanged(ServiceEvent event) {
        ServiceReference<?> reference = event.getServiceReference();
        if (event.getType() == ServiceEvent.REGISTERED) {
            connect(reference);
        } else if (event.getType() == ServiceEvent.UNREGISTERING) {
            boolean nodeStopping = frameworkState.isStopping();
            if (nodeStopping) {
                registry.allProxies().forEach(proxy -> proxy.limitWait(Duration.ZERO));
            }
            if (reference.getBundle().getState() == Bundle.STOPPING) {
                drain(symbolicName(reference.getBundle()));
            }
            for (ServiceProxy proxy :
                    Objects.requireNonNullElse(connected.remove(reference), List.<ServiceProxy>of())) {
                proxy.disconnect(nodeStopping ? Duration.ZERO : REPLACEMENT_TIMEOUT);
            }
        }
    }

    @Override
    public void bundleChanged(BundleEvent event) {
        String bundle = symbolicName(event.getBundle());
        switch (event.getType()) {
            case BundleEvent.INSTALLED -> expectStart(event.getBundle());
            case BundleEvent.STARTED -> registry.limitWait(bundle, COMPONENT_START_TIMEOUT);
            case BundleEvent.UNINSTALLED -> registry.limitWait(bundle, Duration.ZERO);
            case BundleEvent.UNRESOLVED -> Json.clearClassCaches();
            case BundleEvent.STOPPED -> {
                // From here on, callers wait in the proxies for the new providers.
                if (closedForStop.remove(bundle)) {
                    registry.gate(bundle).open();
                }
            }
            default -> {}
        }
    }

    /** A gate that is already closed has been drained, by a pause or for an earlier service of the bundle. */
    private void drain(String bundle) {
        BundleCallGate gate = registry.gate(bundle);
        if (gate.tryClose()) {
            closedForStop.add(bundle);
            try {
                if (!gate.drain(MonotonicDeadline.after(DRAIN_TIMEOUT))) {
                    LOG.warn("{} is stopping with calls still running", bundle);
                }
            } catch (InterruptedException interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private static String symbolicName(Bundle bundle) {
        return String.valueOf(bundle.getSymbolicName());
    }
}
