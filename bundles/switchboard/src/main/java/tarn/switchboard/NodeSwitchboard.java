package tarn.switchboard;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Hashtable;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.ServiceReference;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.Launch;
import tarn.api.wiring.ProvidedBy;
import tarn.api.wiring.Switchboard;

/** Registers a steady proxy for each one-of-a-kind service, and the node's launch properties. */
@Component(immediate = true, service = Switchboard.class)
public final class NodeSwitchboard implements Switchboard {
    /** How long callers are held for one attempt at draining, at first, and how long they then get to run. */
    private static final Duration ATTEMPT = Duration.ofMillis(100);

    private static final long START_POLL_MILLIS = 10;

    private final BundleContext context;
    private final Launch launch;
    private final Startup startup;
    private final Lines lines = new Lines(this::absence);
    private final Map<String, Object> retained = new HashMap<>();

    @Activate
    @SuppressWarnings("JdkObsolete") // The framework takes a Dictionary.
    public NodeSwitchboard(BundleContext context) throws InvalidSyntaxException {
        this.context = context;
        this.startup = new Startup(context);
        this.launch = new Launch(context::getProperty);
        Map<String, Class<?>> services = ApiServices.byName();
        List<Line> steady = new ArrayList<>();
        for (Class<?> service : services.values()) {
            ProvidedBy provider = service.getAnnotation(ProvidedBy.class);
            if (provider != null) {
                steady.add(lines.addSole(service, provider.value()));
            }
        }
        ProviderWatch watch = new ProviderWatch(context, services, lines, startup);
        context.addServiceListener(watch, ProviderWatch.PROVIDERS);
        context.addBundleListener(watch);
        Arrays.stream(context.getBundles()).forEach(watch::expect);
        ServiceReference<?>[] early = context.getServiceReferences((String) null, ProviderWatch.PROVIDERS);
        Stream.ofNullable(early).flatMap(Arrays::stream).forEach(watch::connect);

        var topRanked = new Hashtable<String, Object>(
                Map.of(ProviderWatch.STEADY, true, Constants.SERVICE_RANKING, Integer.MAX_VALUE));
        steady.forEach(line -> context.registerService(line.service().getName(), line.proxy(), topRanked));
        context.registerService(Launch.class, launch, topRanked);
    }

    @Override
    public boolean provides(Class<?> service) {
        if (lines.provides(service)) {
            return true;
        }
        // While the node stops, a caller should go on to be told "try again", and not that this is the wrong node.
        ProvidedBy provider = service.getAnnotation(ProvidedBy.class);
        return provider != null && stopping() && installed(provider.value());
    }

    @Override
    @SuppressWarnings("unchecked") // Lines are filed by their service.
    public <T> List<T> all(Class<T> service) {
        return (List<T>) lines.all(service);
    }

    @Override
    public boolean starting() {
        return startup.underWay();
    }

    @Override
    public boolean stopping() {
        return startup.isStopping();
    }

    @Override
    public void awaitStart() throws InterruptedException {
        while (starting()) {
            Thread.sleep(START_POLL_MILLIS);
        }
    }

    @Override
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // A key has one owner, and so one type.
    public synchronized <T> T retain(String key, Supplier<T> initial) {
        if (!retained.containsKey(key)) {
            retained.put(key, initial.get());
        }
        return (T) Objects.requireNonNull(retained.get(key));
    }

    @Override
    public synchronized void release(String key) {
        retained.remove(key);
    }

    @Override
    public Pause pause(String bundle, Duration patience) {
        Gate gate = lines.gate(bundle);
        Deadline deadline = Deadline.after(patience);
        try {
            // Each attempt holds callers a little longer, so that a steady flow of slowish calls drains in the end.
            for (int attempt = 1; !deadline.passed(); attempt++) {
                if (shutAndDrain(gate, deadline.orSooner(Deadline.after(ATTEMPT.multipliedBy(attempt))))) {
                    return () -> {
                        lines.of(bundle).forEach(line -> line.expectAtMost(Duration.ZERO));
                        gate.open();
                    };
                }
                Thread.sleep(ATTEMPT.toMillis());
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
        throw new TarnException(
                ErrorCode.BUSY, "Calls to " + bundle + " are still running. Try again when they have finished.");
    }

    private static boolean shutAndDrain(Gate gate, Deadline deadline) throws InterruptedException {
        if (!gate.shut()) {
            return false;
        }
        boolean drained = false;
        try {
            drained = gate.drain(deadline);
            return drained;
        } finally {
            if (!drained) {
                gate.open();
            }
        }
    }

    private boolean installed(String bundle) {
        return Arrays.stream(context.getBundles()).anyMatch(each -> bundle.equals(each.getSymbolicName()));
    }

    private TarnException absence(String bundle) {
        return installed(bundle)
                ? new TarnException(
                        ErrorCode.BUSY,
                        "The bundle " + bundle + " is not running. Try again shortly, or start it from the console.")
                : new TarnException(
                        ErrorCode.NOT_AVAILABLE,
                        "This needs the bundle " + bundle + ", which is not in the " + launch.role()
                                + " role. Use a node that has it, or add it with: bundle install");
    }
}
