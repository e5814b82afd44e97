package tarn.switchboard;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;

/**
 * A proxy that outlives the providers of a service. It passes each call through the bundle's gate to the current
 * provider, and makes the call wait while a provider is expected.
 */
final class ServiceProxy implements InvocationHandler {
    /** The longest that a call waits for a bundle that is being replaced or is still starting. */
    private static final Duration MAX_WAIT = Duration.ofSeconds(30);

    private final Class<?> serviceType;
    private final BundleCallGate gate;
    private final Object dynamicProxy;
    private final Supplier<TarnException> unavailableError;
    private volatile @Nullable Supplier<@Nullable Object> providerLookup;
    private volatile @Nullable Object cachedProvider;
    private volatile MonotonicDeadline expectedUntil = MonotonicDeadline.after(Duration.ZERO);

    ServiceProxy(Class<?> serviceType, BundleCallGate gate, Supplier<TarnException> unavailableError) {
        this.serviceType = serviceType;
        this.gate = gate;
        this.unavailableError = unavailableError;
        this.dynamicProxy = Proxy.newProxyInstance(serviceType.getClassLoader(), new Class<?>[] {serviceType}, this);
    }

    Class<?> serviceType() {
        return serviceType;
    }

    String bundle() {
        return gate.bundle();
    }

    Object asService() {
        return dynamicProxy;
    }

    /** The provider is fetched on first use, since a service is registered before its component is built. */
    synchronized void connect(Supplier<@Nullable Object> next) {
        providerLookup = next;
        cachedProvider = null;
        notifyAll();
    }

    synchronized void disconnect(Duration expectedBackWithin) {
        expectedUntil = MonotonicDeadline.after(expectedBackWithin);
        providerLookup = null;
        cachedProvider = null;
    }

    synchronized void limitWait(Duration maxWait) {
        expectedUntil = expectedUntil.min(MonotonicDeadline.after(maxWait));
        notifyAll();
    }

    boolean isConnected() {
        return providerLookup != null;
    }

    boolean isConnectedOrExpected() {
        return isConnected() || !expectedUntil.hasPassed();
    }

    @Override
    public @Nullable Object invoke(Object self, Method method, Object @Nullable [] arguments) throws Throwable {
        if (method.getDeclaringClass() == Object.class) {
            return method.invoke(
                    this, arguments == null ? null : new Object[] {arguments[0] == dynamicProxy ? this : null});
        }
        Object target = enter();
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException thrown) {
            throw thrown.getTargetException();
        } finally {
            gate.leave();
        }
    }

    /** Enters the gate and returns the provider. The caller must leave the gate. */
    private Object enter() {
        MonotonicDeadline deadline = MonotonicDeadline.after(MAX_WAIT);
        try {
            while (gate.enter(deadline)) {
                Object target = null;
                try {
                    target = resolveProvider();
                } finally {
                    if (target == null) {
                        gate.leave();
                    }
                }
                if (target != null) {
                    return target;
                }
                awaitProvider(deadline);
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
        throw new TarnException(
                ErrorCode.BUSY, "The bundle " + bundle() + " is being replaced or stopped. Try again shortly.");
    }

    private @Nullable Object resolveProvider() {
        Object cached = cachedProvider;
        Supplier<@Nullable Object> source = providerLookup;
        if (cached != null || source == null) {
            return cached;
        }
        Object fetched = source.get();
        synchronized (this) {
            if (!source.equals(providerLookup)) {
                return null;
            }
            if (fetched == null) {
                throw new TarnException(
                        ErrorCode.BUSY, "The bundle " + bundle() + " failed to start. The node's log says why.");
            }
            cachedProvider = fetched;
            return fetched;
        }
    }

    private synchronized void awaitProvider(MonotonicDeadline deadline) throws InterruptedException {
        while (providerLookup == null) {
            // The thread that is replacing the bundle would be waiting for itself.
            if (gate.isClosedByCurrentThread() || !deadline.min(expectedUntil).await(this)) {
                throw unavailableError.get();
            }
        }
    }

    @Override
    public String toString() {
        return serviceType.getSimpleName() + " of " + bundle();
    }
}
