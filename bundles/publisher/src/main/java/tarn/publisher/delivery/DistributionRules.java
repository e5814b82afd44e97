package tarn.publisher.delivery;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import tarn.api.ledger.Cluster;
import tarn.api.ledger.ClusterMember;
import tarn.api.net.Address;
import tarn.api.node.Settings;
import tarn.publisher.spool.DeliveryTarget;
import tarn.publisher.spool.SpoolQueueKey;

/** Where each table's batches may go: the destinations that were set for it, or else every cluster in the ledger. */
public final class DistributionRules {
    public static final String ANY = "*";

    private static final String SETTINGS_KIND = "data distribution";
    private static final String DESTINATIONS_KEY = "dest";

    private final Settings settings;
    private final Map<String, List<Address>> rules = new ConcurrentHashMap<>();

    /** A copy, so that a spool transaction never waits for the ledger's bundle. */
    private volatile List<Cluster> clusters = List.of();

    private volatile boolean clustersKnown;

    public DistributionRules(Settings settings) {
        this.settings = settings;
        settings.all(SETTINGS_KIND)
                .forEach((scope, saved) ->
                        rules.put(scope, Address.parseList(saved.getOrDefault(DESTINATIONS_KEY, ""))));
    }

    public void updateClusters(List<Cluster> listed) {
        clusters =
                listed.stream().filter(cluster -> !cluster.members().isEmpty()).toList();
        clustersKnown = true;
    }

    /** The destinations by {@code dbms.table}, where either may be {@link #ANY}. */
    public Map<String, List<Address>> rules() {
        return new TreeMap<>(rules);
    }

    /** The peer addresses of the operators that the ledger lists. */
    public List<String> operatorAddresses() {
        return clusters.stream()
                .flatMap(cluster -> cluster.members().stream())
                .map(member -> member.address().toString())
                .toList();
    }

    /** An empty list removes the rule. */
    public void set(String scope, List<Address> destinations) {
        if (destinations.isEmpty()) {
            settings.remove(SETTINGS_KIND, scope);
            rules.remove(scope);
        } else {
            String list = Address.formatList(destinations);
            settings.put(SETTINGS_KIND, scope, Map.of(DESTINATIONS_KEY, list));
            rules.put(scope, destinations);
        }
    }

    public List<DeliveryTarget> targetsOf(SpoolQueueKey queue) {
        return Stream.of(queue.tableName(), queue.dbms() + "." + ANY, ANY + "." + queue.table(), ANY + "." + ANY)
                .flatMap(scope -> Stream.ofNullable(rules.get(scope)))
                .findFirst()
                .map(destinations -> destinations.stream().map(this::targetAt).toList())
                .orElseGet(() -> clusters.stream()
                        .map(cluster -> new DeliveryTarget(
                                cluster.id(), cluster.members().get(0).address()))
                        .toList());
    }

    public boolean isStillAvailable(DeliveryTarget target, SpoolQueueKey queue) {
        return !clustersKnown
                || clusterOf(target).isPresent()
                || targetsOf(queue).stream()
                        .anyMatch(other -> other.preferredMember().equals(target.preferredMember()));
    }

    /**
     * The members to try, preferred one first. Any will do, since a cluster de-duplicates a batch across its members.
     */
    List<Address> membersOf(DeliveryTarget target) {
        Stream<Address> listed = clusterOf(target).stream()
                .flatMap(cluster -> cluster.members().stream())
                .map(ClusterMember::address);
        return Stream.concat(Stream.of(target.preferredMember()), listed)
                .distinct()
                .toList();
    }

    public String nameOf(DeliveryTarget target) {
        return clusterOf(target).map(cluster -> cluster.name() + " at ").orElse("") + target.preferredMember();
    }

    private Optional<Cluster> clusterOf(DeliveryTarget target) {
        return clusters.stream()
                .filter(cluster -> cluster.id().equals(target.cluster()))
                .findFirst();
    }

    private DeliveryTarget targetAt(Address address) {
        String cluster = clusters.stream()
                .filter(listed -> listed.members().stream()
                        .anyMatch(member -> member.address().equals(address)))
                .map(Cluster::id)
                .findFirst()
                .orElse("");
        return new DeliveryTarget(cluster, address);
    }
}
