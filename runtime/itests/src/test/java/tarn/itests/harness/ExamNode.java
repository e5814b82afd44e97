package tarn.itests.harness;

import static org.ops4j.pax.exam.CoreOptions.bundle;
import static org.ops4j.pax.exam.CoreOptions.frameworkProperty;
import static org.ops4j.pax.exam.CoreOptions.systemPackages;

import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.ops4j.pax.exam.Option;
import org.ops4j.pax.exam.nat.internal.NativeTestContainer;
import org.ops4j.pax.exam.spi.PaxExamRuntime;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;

/**
 * A role's bundles in a Pax Exam container inside the test's own process, where its bundles, class loaders and threads
 * can be examined. Declare it with {@code @RegisterExtension} on a static field, or start and close it by hand.
 */
public final class ExamNode extends NodeRestClient implements BeforeAllCallback, AfterAllCallback, AutoCloseable {
    private final String role;
    private final Properties properties = new Properties();
    private final ScratchDirectory scratchDirectory = ScratchDirectory.create();
    private @Nullable NativeTestContainer container;

    public ExamNode(String role) {
        this.role = role;
    }

    /** Sets a launch property, such as {@code tarn.master}. */
    public ExamNode property(String key, String value) {
        properties.setProperty(key, value);
        return this;
    }

    public ExamNode start() throws IOException {
        // All that the bundles log lands in the test's own output.
        Logger.getLogger("").setLevel(Level.WARNING);
        List<Option> options = new ArrayList<>();
        launchProperties()
                .forEach((key, value) ->
                        options.add(frameworkProperty(key.toString()).value(value)));
        options.add(frameworkProperty(Constants.FRAMEWORK_BSNVERSION).value(Constants.FRAMEWORK_BSNVERSION_MULTIPLE));
        options.add(frameworkProperty(Constants.FRAMEWORK_BEGINNING_STARTLEVEL).value("5"));
        options.add(systemPackages(
                "org.slf4j;org.slf4j.event;org.slf4j.helpers;org.slf4j.spi;version=2.0.20",
                "com.fulcrumgenomics.jlibdeflate"));
        for (String jar : Files.readAllLines(Checkout.INSTALLATION.resolve("roles/" + role + ".bundles"))) {
            Path file = Checkout.INSTALLATION.resolve("bundles").resolve(jar);
            options.add(bundle(file.toUri().toString()).startLevel(startLevel(jar)));
        }
        container = (NativeTestContainer)
                PaxExamRuntime.createContainer(PaxExamRuntime.createServerSystem(options.toArray(Option[]::new)));
        container.start();
        eventually().alias(role + " is ready").until(this::isReady);
        return this;
    }

    public BundleContext framework() {
        return Objects.requireNonNull(container).getSystemBundle().getBundleContext();
    }

    public Bundle bundleNamed(String symbolicName) {
        return Stream.of(framework().getBundles())
                .filter(bundle -> symbolicName.equals(bundle.getSymbolicName()))
                .findFirst()
                .orElseThrow(() -> new AssertionError(role + " has no bundle " + symbolicName));
    }

    @Override
    public void beforeAll(ExtensionContext context) throws IOException {
        start();
    }

    @Override
    public void afterAll(ExtensionContext context) {
        close();
    }

    @Override
    public void close() {
        if (container != null) {
            container.stop();
            container = null;
        }
        scratchDirectory.delete();
    }

    private Properties launchProperties() throws IOException {
        Properties all = new Properties();
        for (String name : List.of("common", role)) {
            try (Reader defaults = Files.newBufferedReader(Checkout.ROOT.resolve("config/" + name + ".properties"))) {
                all.load(defaults);
            }
        }
        all.putAll(Map.of(
                "tarn.role", role,
                "tarn.home", scratchDirectory.directory().toString(),
                "tarn.port", String.valueOf(port()),
                "tarn.rest.port", String.valueOf(restPort())));
        all.putAll(properties);
        return all;
    }

    private static int startLevel(String jar) {
        if (jar.startsWith("tarn.switchboard")) {
            return 2;
        }
        return jar.startsWith("tarn.node") ? 3 : jar.startsWith("tarn.") ? 4 : 1;
    }
}
