package tarn.publisher;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tarn.api.ledger.Cluster;
import tarn.api.ledger.Member;
import tarn.api.net.Address;
import tarn.api.node.Settings;

/** Where each table's batches may go: the destinations that were set for it, or else every cluster in the ledger. */
final class Distribution {
    static final String ANY = "*";

    private static final String KIND = "data distribution";
    private static final String DESTINATIONS = "dest";

    private final Settings settings;
    private final Map<String, List<Address>> rules = new ConcurrentHashMap<>();

    /** A copy, so that the spool's thread never waits for the ledger's bundle. */
    private volatile List<Cluster> clusters = List.of();

    private volatile boolean clustersKnown;

    Distribution(Settings settings) {
        this.settings = settings;
        settings.all(KIND)
                .forEach((scope, saved) -> rules.put(scope, Address.parseList(saved.getOrDefault(DESTINATIONS, ""))));
    }

    void learn(List<Cluster> listed) {
        clusters =
                listed.stream().filter(cluster -> !cluster.members().isEmpty()).toList();
        clustersKnown = true;
    }

    /** The destinations by {@code dbms.table}, where either may be {@link #ANY}. */
    Map<String, List<Address>> rules() {
        return new TreeMap<>(rules);
    }

    /** The peer addresses of the operators that the ledger lists. */
    List<String> operatorAddresses() {
        return clusters.stream()
                .flatMap(cluster -> cluster.members().stream())
                .map(member -> member.address().toString())
                .toList();
    }

    /** No destinations removes the rule. */
    void set(String scope, List<Address> destinations) {
        if (destinations.isEmpty()) {
            settings.remove(KIND, scope);
            rules.remove(scope);
        } else {
            String list = destinations.stream().map(Address::toString).collect(Collectors.joining(","));
            settings.put(KIND, scope, Map.of(DESTINATIONS, list));
            rules.put(scope, destinations);
        }
    }

    List<Target> targetsOf(Lane lane) {
        return Stream.of(lane.tableName(), lane.dbms() + "." + ANY, ANY + "." + lane.table(), ANY + "." + ANY)
                .flatMap(scope -> Stream.ofNullable(rules.get(scope)))
                .findFirst()
                .map(destinations -> destinations.stream().map(this::targetAt).toList())
                .orElseGet(() -> clusters.stream()
                        .map(cluster -> new Target(
                                cluster.id(), cluster.members().get(0).address()))
                        .toList());
    }

    boolean stillThere(Target target, Lane lane) {
        return !clustersKnown
                || clusterOf(target).isPresent()
                || targetsOf(lane).stream().anyMatch(other -> other.first().equals(target.first()));
    }

    /** Any member will do, since replicas count a batch once between them. */
    List<Address> membersOf(Target target) {
        Stream<Address> listed = clusterOf(target).stream()
                .flatMap(cluster -> cluster.members().stream())
                .map(Member::address);
        return Stream.concat(Stream.of(target.first()), listed).distinct().toList();
    }

    String nameOf(Target target) {
        return clusterOf(target).map(cluster -> cluster.name() + " at ").orElse("") + target.first();
    }

    private Optional<Cluster> clusterOf(Target target) {
        return clusters.stream()
                .filter(cluster -> cluster.id().equals(target.cluster()))
                .findFirst();
    }

    private Target targetAt(Address address) {
        String cluster = clusters.stream()
                .filter(listed -> listed.members().stream()
                        .anyMatch(member -> member.address().equals(address)))
                .map(Cluster::id)
                .findFirst()
                .orElse("");
        return new Target(cluster, address);
    }
}
