package tarn.updater.check;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.wiring.BundleRevision;
import org.osgi.framework.wiring.FrameworkWiring;
import org.osgi.service.component.ComponentConstants;
import org.osgi.service.component.runtime.ServiceComponentRuntime;
import org.osgi.service.component.runtime.dto.ComponentConfigurationDTO;
import org.osgi.service.component.runtime.dto.ComponentDescriptionDTO;

/**
 * Checks that a bundle resolves, that its classes load and that its components start. The message of each failure is a
 * clause, for the caller to put in a sentence.
 */
public final class BundleVerifier {
    /** Components are built as their bundle starts. Only one that waits for another thread's service takes longer. */
    private static final Duration COMPONENT_TIMEOUT = Duration.ofSeconds(2);

    private static final long POLL_MILLIS = 10;

    private final FrameworkWiring wiring;
    private final ServiceComponentRuntime components;

    public BundleVerifier(FrameworkWiring wiring, ServiceComponentRuntime components) {
        this.wiring = wiring;
        this.components = components;
    }

    /** Resolves the bundle and verifies its classes. Loading them here also speeds up the first calls. */
    public void resolveAndVerify(Bundle bundle, List<String> classes) throws BundleException {
        if (!wiring.resolveBundles(List.of(bundle))) {
            String missing = missingRequirements(bundle);
            // Two versions of a singleton bundle never resolve together, so this failure says nothing about the jar.
            if (missing.isEmpty()
                    && BundleInspector.header(bundle, Constants.BUNDLE_SYMBOLICNAME)
                            .contains("singleton")) {
                return;
            }
            throw new BundleException("it does not resolve"
                    + (missing.isEmpty() ? " beside this node's bundles" : ", as this node lacks " + missing));
        }
        boolean mayLackImports =
                BundleInspector.header(bundle, Constants.IMPORT_PACKAGE).contains(Constants.RESOLUTION_OPTIONAL);
        for (String name : BundleInspector.isFragment(bundle) ? List.<String>of() : classes) {
            try {
                verifyClass(bundle.loadClass(name), name.startsWith(bundle.getSymbolicName()));
            } catch (ClassNotFoundException | LinkageError e) {
                // A library inside the bundle may name classes for features that the bundle never uses.
                boolean mayLackClasses = mayLackImports || !name.startsWith(bundle.getSymbolicName());
                if (!(mayLackClasses && e instanceof NoClassDefFoundError)) {
                    throw new BundleException("its class " + name + " cannot be loaded (" + e + ")", e);
                }
            }
        }
    }

    /** Waits until every component of a started bundle is running. */
    public void awaitComponents(Bundle bundle) throws BundleException {
        Collection<ComponentDescriptionDTO> descriptions = components.getComponentDescriptionDTOs(bundle);
        String declared = BundleInspector.header(bundle, ComponentConstants.SERVICE_COMPONENT);
        if (!declared.isBlank() && descriptions.size() < declared.split(",", -1).length) {
            throw new BundleException("some of its component descriptions cannot be read");
        }
        long deadline = System.nanoTime() + COMPONENT_TIMEOUT.toNanos();
        for (ComponentDescriptionDTO description : descriptions) {
            for (Optional<String> problem = findStartProblem(description);
                    problem.isPresent();
                    problem = findStartProblem(description)) {
                if (System.nanoTime() - deadline > 0) {
                    throw new BundleException("its component " + description.name + " " + problem.get());
                }
                try {
                    Thread.sleep(POLL_MILLIS);
                } catch (InterruptedException e) {
                    Thread.currentThread().interrupt();
                    throw new BundleException("the wait for its components was interrupted", e);
                }
            }
        }
    }

    /** Why a component is not running yet, if it is not. Throws if it has failed, since it will not recover. */
    private Optional<String> findStartProblem(ComponentDescriptionDTO description) throws BundleException {
        for (ComponentConfigurationDTO component : components.getComponentConfigurationDTOs(description)) {
            if (component.state == ComponentConfigurationDTO.FAILED_ACTIVATION) {
                throw new BundleException("its component " + description.name + " failed to start ("
                        + rootCause(component.failure) + ")");
            }
            if (component.state == ComponentConfigurationDTO.UNSATISFIED_REFERENCE) {
                return Optional.of("found no " + unsatisfiedReferences(description, component));
            }
            if (description.immediate && component.state != ComponentConfigurationDTO.ACTIVE) {
                return Optional.of("did not start");
            }
        }
        return Optional.empty();
    }

    private static String unsatisfiedReferences(
            ComponentDescriptionDTO description, ComponentConfigurationDTO component) {
        List<String> names = Stream.of(component.unsatisfiedReferences)
                .map(reference -> reference.name)
                .toList();
        return Stream.of(description.references)
                .filter(reference -> names.contains(reference.name))
                .map(reference -> reference.interfaceName)
                .collect(Collectors.joining(", "));
    }

    /** The runtime reports a failure as a printed stack trace. */
    private static String rootCause(String stackTrace) {
        String causedBy = "Caused by: ";
        int last = stackTrace.lastIndexOf(causedBy);
        return stackTrace
                .substring(last < 0 ? 0 : last + causedBy.length())
                .lines()
                .findFirst()
                .orElse("");
    }

    private String missingRequirements(Bundle bundle) {
        return bundle.adapt(BundleRevision.class).getDeclaredRequirements(null).stream()
                .filter(requirement -> !requirement.getDirectives().containsKey(Constants.RESOLUTION_DIRECTIVE)
                        && !requirement.getDirectives().containsKey(Constants.EFFECTIVE_DIRECTIVE))
                .filter(requirement -> wiring.findProviders(requirement).isEmpty())
                .map(requirement -> requirement
                        .getDirectives()
                        .getOrDefault(Constants.FILTER_DIRECTIVE, requirement.getNamespace()))
                .collect(Collectors.joining(", "));
    }

    /** Reflection makes the JVM verify a class without running any of it. */
    @SuppressWarnings("ReturnValueIgnored")
    private static void verifyClass(Class<?> type, boolean own) {
        type.getDeclaredConstructors();
        if (own && !Modifier.isAbstract(type.getModifiers())) {
            for (Method method : type.getMethods()) {
                if (Modifier.isAbstract(method.getModifiers())) {
                    throw new AbstractMethodError("it does not implement " + method.getName());
                }
            }
        }
    }
}
