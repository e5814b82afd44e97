package tarn.updater.check;

import java.net.URI;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.osgi.framework.Bundle;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.wiring.BundleRevision;
import org.osgi.framework.wiring.BundleWiring;

/** Reads facts about one installed bundle from the framework. */
public final class BundleInspector {
    private static final Map<Integer, String> STATES = Map.of(
            Bundle.UNINSTALLED, "uninstalled",
            Bundle.INSTALLED, "installed",
            Bundle.RESOLVED, "resolved",
            Bundle.STARTING, "starting",
            Bundle.STOPPING, "stopping",
            Bundle.ACTIVE, "active");

    private BundleInspector() {}

    public static Path jarPath(Bundle bundle) {
        return Path.of(URI.create(bundle.getLocation().replaceAll("^reference:|#.*$", "")));
    }

    public static String stateName(Bundle bundle) {
        return STATES.getOrDefault(bundle.getState(), "unknown");
    }

    public static boolean isFragment(Bundle bundle) {
        return (bundle.adapt(BundleRevision.class).getTypes() & BundleRevision.TYPE_FRAGMENT) != 0;
    }

    /** Whether other bundles hold this one's classes or objects, and so must restart if it is replaced. */
    public static boolean isLibrary(Bundle bundle) {
        BundleWiring wiring = bundle.adapt(BundleWiring.class);
        return bundle.getSymbolicName().equals("tarn.switchboard")
                || isFragment(bundle)
                || (wiring != null && !wiring.getProvidedWires(null).isEmpty());
    }

    /** Whether the calling thread is running the bundle's code, further up its stack. */
    public static boolean isOnCallStack(Bundle bundle) {
        return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
                .walk(frames ->
                        frames.anyMatch(frame -> bundle.equals(FrameworkUtil.getBundle(frame.getDeclaringClass()))));
    }

    static String header(Bundle bundle, String name) {
        return Optional.ofNullable(bundle.getHeaders().get(name)).orElse("");
    }
}
