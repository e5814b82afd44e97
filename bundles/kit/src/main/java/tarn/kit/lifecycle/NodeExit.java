package tarn.kit.lifecycle;

import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import tarn.api.error.TarnException;

/** Stops the framework, and tells the launcher why through system properties. Each method returns at once. */
public final class NodeExit {
    private NodeExit() {}

    /** The node cannot run. The process prints the reason and ends with status 1. */
    public static void fail(BundleContext context, String reason) {
        stop(context, "tarn.failure", reason);
    }

    /** The node must not run with these settings. The process prints the reason and ends with status 2. */
    public static void refuse(BundleContext context, String reason) {
        stop(context, "tarn.refusal", reason);
    }

    /** Stops every bundle, and starts them again in this process from the installation and the home directory. */
    public static void restart(BundleContext context) {
        stop(context, "tarn.restart", "true");
    }

    private static void stop(BundleContext context, String property, String value) {
        System.setProperty(property, value);
        try {
            context.getBundle(Constants.SYSTEM_BUNDLE_ID).stop();
        } catch (BundleException failure) {
            throw TarnException.of("stop the node", failure);
        }
    }
}
