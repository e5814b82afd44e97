package tarn.node.health;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleEvent;
import org.osgi.framework.SynchronousBundleListener;
import org.osgi.framework.startlevel.BundleStartLevel;
import org.osgi.service.component.ComponentConstants;
import org.osgi.service.component.runtime.ServiceComponentRuntime;
import org.osgi.service.component.runtime.dto.ComponentConfigurationDTO;

/** Reports bundles and components that should be running and are not, except while they are being replaced. */
final class BundleHealthCheck implements SynchronousBundleListener {
    /** Equal to the time for which the switchboard holds calls to a bundle that is being replaced. */
    private static final Duration GRACE_PERIOD = Duration.ofSeconds(10);

    private static final List<String> QUERY_BUNDLES =
            List.of("tarn.ledger", "tarn.network", "tarn.query.planner", "tarn.query.engine");
    private static final List<String> STORAGE_BUNDLES = Stream.concat(
                    QUERY_BUNDLES.stream(), Stream.of("tarn.intake", "tarn.databases", "tarn.store.columnar"))
            .toList();
    /** The bundles that each role needs. Its other bundles may be uninstalled. */
    private static final Map<String, List<String>> ESSENTIAL_BY_ROLE = Map.of(
            "standalone", STORAGE_BUNDLES,
            "operator", STORAGE_BUNDLES,
            "query", QUERY_BUNDLES,
            "publisher", List.of("tarn.ledger", "tarn.network", "tarn.intake"),
            "master", List.of("tarn.ledger", "tarn.network", "tarn.ledger.raft"));

    private final BundleContext context;
    private final ServiceComponentRuntime components;
    private final List<String> essential;
    private final Map<String, Long> changedAt = new ConcurrentHashMap<>();

    BundleHealthCheck(BundleContext context, ServiceComponentRuntime components, String role) {
        this.context = context;
        this.components = components;
        this.essential = ESSENTIAL_BY_ROLE.getOrDefault(role, List.of());
        // Any bundle may be in the middle of an update that began before this listener was registered.
        capabilityBundles().keySet().forEach(name -> changedAt.put(name, System.nanoTime()));
    }

    @Override
    public void bundleChanged(BundleEvent event) {
        changedAt.put(String.valueOf(event.getBundle().getSymbolicName()), System.nanoTime());
    }

    List<String> problems() {
        Map<String, List<Bundle>> installed = capabilityBundles();
        List<String> problems = new ArrayList<>();
        installed.forEach((name, copies) -> {
            Optional<Bundle> active = copies.stream()
                    .filter(bundle -> bundle.getState() == Bundle.ACTIVE)
                    .findAny();
            if (active.isEmpty() && (isPastGracePeriod(name) || isStoppedManually(copies))) {
                problems.add("The bundle %s is stopped. Start it with 'gogo start %1$s'.".formatted(name));
            } else if (active.isPresent() && isPastGracePeriod(name)) {
                problems.addAll(inactiveComponentProblems(active.get()));
            }
        });
        essential.stream()
                .filter(name -> !installed.containsKey(name) && isPastGracePeriod(name))
                .forEach(name -> problems.add("The bundle " + name + " is missing. Add it with 'bundle install'."));
        return problems;
    }

    private Map<String, List<Bundle>> capabilityBundles() {
        return Arrays.stream(context.getBundles())
                .filter(bundle -> bundle.getHeaders("").get(ComponentConstants.SERVICE_COMPONENT) != null)
                .collect(Collectors.groupingBy(
                        bundle -> String.valueOf(bundle.getSymbolicName()), TreeMap::new, Collectors.toList()));
    }

    private boolean isPastGracePeriod(String name) {
        Long changed = changedAt.get(name);
        return changed == null || System.nanoTime() - changed > GRACE_PERIOD.toNanos();
    }

    /** During an update a bundle either has two copies or is still marked as started, so neither case counts. */
    private static boolean isStoppedManually(List<Bundle> copies) {
        Bundle only = copies.get(0);
        return copies.size() == 1
                && only.getState() == Bundle.RESOLVED
                && !only.adapt(BundleStartLevel.class).isPersistentlyStarted();
    }

    private List<String> inactiveComponentProblems(Bundle bundle) {
        return components.getComponentDescriptionDTOs(bundle).stream()
                .filter(description -> description.defaultEnabled
                        && !"require".equals(description.configurationPolicy)
                        && components.getComponentConfigurationDTOs(description).stream()
                                .noneMatch(component -> component.state == ComponentConfigurationDTO.ACTIVE
                                        || component.state == ComponentConfigurationDTO.SATISFIED))
                .map(description -> "The component %s of the bundle %s is not running. See the node's log."
                        .formatted(description.name, bundle.getSymbolicName()))
                .toList();
    }
}
