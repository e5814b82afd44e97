package tarn.switchboard;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tarn.api.error.TarnException;

/** Holds the node's service proxies and bundle gates. It does not depend on OSGi. */
final class ServiceProxyRegistry {
    private final Map<String, BundleCallGate> gates = new ConcurrentHashMap<>();
    private final Map<Class<?>, ServiceProxy> singletons = new ConcurrentHashMap<>();
    private final Map<ProviderKey, ServiceProxy> whiteboard = new LinkedHashMap<>();
    private final Map<Class<?>, WhiteboardSnapshot> snapshots = new ConcurrentHashMap<>();
    private final Function<String, TarnException> unavailableError;

    private record ProviderKey(Class<?> service, String bundle, String component) {}

    private record WhiteboardSnapshot(List<ServiceProxy> handlers, List<Object> services) {
        boolean isCurrent() {
            for (ServiceProxy proxy : handlers) {
                if (!proxy.isConnectedOrExpected()) {
                    return false;
                }
            }
            return true;
        }
    }

    /** @param unavailableError makes the error for a call to a bundle that is neither running nor expected */
    ServiceProxyRegistry(Function<String, TarnException> unavailableError) {
        this.unavailableError = unavailableError;
    }

    BundleCallGate gate(String bundle) {
        return gates.computeIfAbsent(bundle, BundleCallGate::new);
    }

    ServiceProxy addSingleton(Class<?> service, String bundle) {
        return singletons.computeIfAbsent(service, missing -> newProxy(service, bundle));
    }

    boolean provides(Class<?> service) {
        ServiceProxy proxy = singletons.get(service);
        return proxy != null && proxy.isConnectedOrExpected();
    }

    synchronized ServiceProxy connect(
            Class<?> service, String bundle, String component, Supplier<@Nullable Object> provider) {
        ServiceProxy proxy = singletons.get(service);
        if (proxy == null) {
            proxy = whiteboard.computeIfAbsent(
                    new ProviderKey(service, bundle, component), key -> newProxy(service, bundle));
        }
        proxy.connect(provider);
        snapshots.remove(service);
        return proxy;
    }

    List<Object> whiteboardServices(Class<?> service) {
        WhiteboardSnapshot snapshot = snapshots.get(service);
        return (snapshot != null && snapshot.isCurrent() ? snapshot : refresh(service)).services();
    }

    /** Shortens the time for which calls wait for the bundle's absent providers. */
    void limitWait(String bundle, Duration maxWait) {
        ofBundle(bundle).forEach(proxy -> proxy.limitWait(maxWait));
    }

    List<ServiceProxy> ofBundle(String bundle) {
        return allProxies().stream()
                .filter(proxy -> proxy.bundle().equals(bundle))
                .toList();
    }

    synchronized List<ServiceProxy> allProxies() {
        return Stream.concat(singletons.values().stream(), whiteboard.values().stream())
                .toList();
    }

    private synchronized WhiteboardSnapshot refresh(Class<?> service) {
        List<ServiceProxy> handlers = whiteboard.values().stream()
                .filter(proxy -> proxy.serviceType() == service && proxy.isConnectedOrExpected())
                .toList();
        WhiteboardSnapshot snapshot = new WhiteboardSnapshot(
                handlers, handlers.stream().map(ServiceProxy::asService).toList());
        snapshots.put(service, snapshot);
        return snapshot;
    }

    private ServiceProxy newProxy(Class<?> service, String bundle) {
        return new ServiceProxy(service, gate(bundle), () -> unavailableError.apply(bundle));
    }
}
