package tarn.ledger;

import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import tarn.api.ledger.Policy;
import tarn.api.node.Launch;
import tarn.api.node.Settings;
import tarn.kit.Digests;

/** What decides a node's cluster: a policy that it has adopted, the flag {@code --cluster}, or an id that it drew. */
record ClusterChoice(Launch launch, Settings settings) {
    private static final String ADOPTED = "adopted";
    private static final String DRAWN = "own";

    Optional<String> adoptedPolicy() {
        return saved(ADOPTED, Policies.ID);
    }

    Optional<String> adoptedCluster() {
        return saved(ADOPTED, Policies.CLUSTER);
    }

    void adopt(Policy policy) {
        settings.put(
                Policies.CLUSTER,
                ADOPTED,
                Map.of(Policies.ID, policy.id(), Policies.CLUSTER, policy.text(Policies.CLUSTER)));
    }

    /** The id of the cluster that the flag names. */
    Optional<String> flagged() {
        return launch.find(Policies.CLUSTER).map(name -> Digests.of("cluster:" + name));
    }

    Optional<String> drawn() {
        return saved(DRAWN, Policies.ID);
    }

    /** The id of the node's own cluster, drawn at first use. */
    String draw() {
        return drawn().orElseGet(() -> {
            String id = Digests.of(UUID.randomUUID().toString());
            settings.put(Policies.CLUSTER, DRAWN, Map.of(Policies.ID, id));
            return id;
        });
    }

    /** Gives up the adopted policy, but not its cluster. */
    void forgetPolicy() {
        adoptedCluster().ifPresent(id -> settings.put(Policies.CLUSTER, ADOPTED, Map.of(Policies.CLUSTER, id)));
    }

    void forgetAll() {
        settings.remove(Policies.CLUSTER, ADOPTED);
        settings.remove(Policies.CLUSTER, DRAWN);
    }

    private Optional<String> saved(String key, String field) {
        return settings.find(Policies.CLUSTER, key).map(saved -> saved.get(field));
    }
}
