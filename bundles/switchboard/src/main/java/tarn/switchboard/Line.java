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

/** One steady proxy, and whichever provider stands behind it just now. */
final class Line implements InvocationHandler {
    /** The longest that a call waits for a bundle that is being replaced or is still starting. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final Class<?> service;
    private final Gate gate;
    private final Object proxy;
    private final Supplier<TarnException> absence;
    private volatile @Nullable Supplier<@Nullable Object> provider;
    private volatile @Nullable Object instance;
    private volatile Deadline expectedUntil = Deadline.after(Duration.ZERO);

    Line(Class<?> service, Gate gate, Supplier<TarnException> absence) {
        this.service = service;
        this.gate = gate;
        this.absence = absence;
        this.proxy = Proxy.newProxyInstance(service.getClassLoader(), new Class<?>[] {service}, this);
    }

    Class<?> service() {
        return service;
    }

    String bundle() {
        return gate.bundle();
    }

    Object proxy() {
        return proxy;
    }

    /** The provider is fetched on first use: a service is announced before its component is built. */
    synchronized void connect(Supplier<@Nullable Object> next) {
        provider = next;
        instance = null;
        notifyAll();
    }

    synchronized void disconnect(Duration expectedBackWithin) {
        expectedUntil = Deadline.after(expectedBackWithin);
        provider = null;
        instance = null;
    }

    synchronized void expectAtMost(Duration longer) {
        expectedUntil = expectedUntil.orSooner(Deadline.after(longer));
        notifyAll();
    }

    boolean connected() {
        return provider != null;
    }

    boolean connectedOrExpected() {
        return connected() || !expectedUntil.passed();
    }

    @Override
    public @Nullable Object invoke(Object self, Method method, Object @Nullable [] arguments) throws Throwable {
        if (method.getDeclaringClass() == Object.class) {
            return method.invoke(this, arguments == null ? null : new Object[] {arguments[0] == proxy ? this : null});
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

    /** Returns the provider with the gate entered. */
    private Object enter() {
        Deadline deadline = Deadline.after(PATIENCE);
        try {
            while (gate.enter(deadline)) {
                Object target = null;
                try {
                    target = current();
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

    private @Nullable Object current() {
        Object known = instance;
        Supplier<@Nullable Object> source = provider;
        if (known != null || source == null) {
            return known;
        }
        Object fetched = source.get();
        synchronized (this) {
            if (!source.equals(provider)) {
                return null;
            }
            if (fetched == null) {
                throw new TarnException(
                        ErrorCode.BUSY, "The bundle " + bundle() + " failed to start. The node's log says why.");
            }
            instance = fetched;
            return fetched;
        }
    }

    private synchronized void awaitProvider(Deadline deadline) throws InterruptedException {
        while (provider == null) {
            // The thread that is replacing the bundle would be waiting for itself.
            if (gate.keptByThisThread() || !deadline.orSooner(expectedUntil).await(this)) {
                throw absence.get();
            }
        }
    }

    @Override
    public String toString() {
        return service.getSimpleName() + " of " + bundle();
    }
}
