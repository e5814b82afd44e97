package tarn.launcher;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Version;
import org.osgi.framework.wiring.FrameworkWiring;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lays what the updater bundle kept in the home over the packaged bundles. {@code <name>.jar} replaces or adds a
 * bundle, {@code <name>.previous} is what a rollback returns to, and {@code <name>.removed} leaves a bundle out.
 */
final class HotUpdates {
    private static final Logger LOG = LoggerFactory.getLogger(HotUpdates.class);
    private static final String FORMAT = "1";

    private final Path directory;
    private final BundleContext framework;
    private final Map<String, Bundle> packaged = new HashMap<>();

    HotUpdates(Path directory, BundleContext framework) {
        this.directory = directory;
        this.framework = framework;
        for (Bundle bundle : framework.getBundles()) {
            packaged.put(bundle.getSymbolicName(), bundle);
        }
    }

    void apply(String installation) throws IOException, BundleException {
        Path stateFile = directory.resolve("updates.properties");
        Map<String, String> state = PropertyFiles.read(stateFile);
        if (!state.getOrDefault("format", FORMAT).equals(FORMAT)) {
            throw LaunchException.failure("The hot updates in " + directory + " have format " + state.get("format")
                    + ", and this Tarn reads format " + FORMAT + ". Run a newer Tarn, or delete that directory.");
        }
        boolean otherPackage = !installation.equals(state.get("installation"));

        List<Bundle> laidOver = new ArrayList<>();
        for (String name : namesEndingIn(".jar")) {
            try {
                layOver(name, otherPackage, laidOver);
            } catch (BundleException e) {
                setAside(name, "it cannot be read: " + e.getMessage());
            }
        }
        for (String name : namesEndingIn(".removed")) {
            Bundle removed = packaged.get(name);
            if (removed != null) {
                removed.uninstall();
            }
        }
        framework.getBundle().adapt(FrameworkWiring.class).resolveBundles(null);
        for (Bundle bundle : laidOver) {
            if (bundle.getState() == Bundle.INSTALLED) {
                withdraw(bundle, "it does not resolve against this package");
            }
        }

        if (otherPackage) {
            for (String name : namesEndingIn(".previous")) {
                Files.delete(directory.resolve(name + ".previous"));
            }
            Files.writeString(stateFile, "format=" + FORMAT + "\ninstallation=" + installation + "\n");
        }
    }

    private void layOver(String name, boolean otherPackage, List<Bundle> laidOver) throws IOException, BundleException {
        Path jar = directory.resolve(name + ".jar");
        Bundle bundle = packaged.get(name);
        try (InputStream content = Files.newInputStream(jar)) {
            if (bundle == null) {
                laidOver.add(framework.installBundle(jar.toUri().toString(), content));
                return;
            }
            Version packagedVersion = bundle.getVersion();
            bundle.update(content);
            if (otherPackage && bundle.getVersion().compareTo(packagedVersion) <= 0) {
                withdraw(bundle, "the package now has version " + packagedVersion);
            } else {
                laidOver.add(bundle);
            }
        }
    }

    private void withdraw(Bundle bundle, String reason) throws IOException, BundleException {
        setAside(bundle.getSymbolicName(), reason);
        if (packaged.containsValue(bundle)) {
            bundle.update();
        } else {
            bundle.uninstall();
        }
    }

    private void setAside(String name, String reason) throws IOException {
        Path aside = directory.resolve(name + ".set-aside");
        Files.move(directory.resolve(name + ".jar"), aside, ATOMIC_MOVE);
        Files.deleteIfExists(directory.resolve(name + ".previous"));
        LOG.warn("The hot update of {} is no longer used, as {}. It is kept as {}", name, reason, aside);
    }

    private List<String> namesEndingIn(String suffix) throws IOException {
        List<String> names = new ArrayList<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(directory)) {
            for (Path file : files) {
                String name = file.getFileName().toString();
                if (name.endsWith(suffix)) {
                    names.add(name.substring(0, name.length() - suffix.length()));
                }
            }
        }
        return names;
    }
}
