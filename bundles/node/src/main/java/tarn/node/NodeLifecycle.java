package tarn.node;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.slf4j.LoggerFactory;

/**
 * The node's version and the way to stop it, apart from the framework so that tests can supply them.
 *
 * @param stop starts a clean shutdown and returns without waiting
 */
record NodeLifecycle(String version, Runnable stop) {
    /** Gives the reply to {@code exit node} time to be sent before its listener closes. */
    private static final long STOP_DELAY_MILLIS = 200;

    static NodeLifecycle of(BundleContext context) {
        Bundle framework = context.getBundle(Constants.SYSTEM_BUNDLE_LOCATION);
        return new NodeLifecycle(
                context.getBundle().getVersion().toString().replace(".SNAPSHOT", "-SNAPSHOT"),
                () -> CompletableFuture.delayedExecutor(STOP_DELAY_MILLIS, TimeUnit.MILLISECONDS)
                        .execute(() -> stop(framework)));
    }

    private static void stop(Bundle framework) {
        try {
            framework.stop();
        } catch (BundleException failure) {
            LoggerFactory.getLogger(NodeLifecycle.class).error("Cannot stop the node", failure);
        }
    }
}
