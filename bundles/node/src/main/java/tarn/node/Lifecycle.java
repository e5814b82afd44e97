package tarn.node;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.slf4j.LoggerFactory;

/** The framework that this node runs in. */
interface Lifecycle {
    String version();

    /** Begins a clean stop, and returns. */
    void stop();

    static Lifecycle of(BundleContext context) {
        Bundle framework = context.getBundle(Constants.SYSTEM_BUNDLE_LOCATION);
        String version = context.getBundle().getVersion().toString().replace(".SNAPSHOT", "-SNAPSHOT");
        return new Lifecycle() {
            @Override
            public String version() {
                return version;
            }

            @Override
            public void stop() {
                // The pause lets the caller's reply leave before its listener closes.
                CompletableFuture.delayedExecutor(200, TimeUnit.MILLISECONDS).execute(() -> {
                    try {
                        framework.stop();
                    } catch (BundleException failure) {
                        LoggerFactory.getLogger(Lifecycle.class).error("Cannot stop the node", failure);
                    }
                });
            }
        };
    }
}
