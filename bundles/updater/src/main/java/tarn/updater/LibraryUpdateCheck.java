package tarn.updater;

import java.io.IOException;
import java.util.List;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.error.TarnException;
import tarn.updater.check.BundleInspector;
import tarn.updater.check.BundleVerifier;

/**
 * Checks that every bundle runs after a restart with a new library. The launcher uses the library for one start only,
 * unless it passes this check.
 */
final class LibraryUpdateCheck {
    private static final Logger LOG = LoggerFactory.getLogger(LibraryUpdateCheck.class);

    private LibraryUpdateCheck() {}

    static void keepOrRollBack(UpdateFiles files, InstalledBundles bundles, BundleVerifier verifier)
            throws IOException {
        List<String> names = files.bundlesOnTrial();
        if (names.isEmpty()) {
            return;
        }
        for (Bundle bundle : bundles.current()) {
            try {
                if (bundle.getState() != Bundle.ACTIVE && !BundleInspector.isFragment(bundle)) {
                    throw new BundleException("its state is " + BundleInspector.stateName(bundle));
                }
                verifier.awaitComponents(bundle);
            } catch (BundleException e) {
                LOG.error("{} does not run with the new {}: {}", bundle.getSymbolicName(), names, e.getMessage());
                restart(bundles);
                return;
            }
        }
        for (String name : names) {
            files.passTrial(name);
            LOG.info("Every bundle runs with the new {}, so it is kept", name);
        }
    }

    private static void restart(InstalledBundles bundles) {
        try {
            bundles.restartAll();
        } catch (BundleException e) {
            throw TarnException.of("restart the bundles", e);
        }
    }
}
