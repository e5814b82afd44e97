package tarn.ledger.identity;

import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import tarn.api.ledger.Policy;
import tarn.api.node.Launch;
import tarn.api.node.Settings;
import tarn.kit.io.ContentHash;
import tarn.ledger.policy.PolicyFields;

/** The sources of a node's cluster id: an adopted policy, the flag {@code --cluster}, or a generated id. */
record ClusterAssignment(Launch launch, Settings settings) {
    private static final String ADOPTED = "adopted";
    private static final String GENERATED = "own";

    Optional<String> adoptedPolicy() {
        return savedField(ADOPTED, PolicyFields.ID);
    }

    Optional<String> adoptedCluster() {
        return savedField(ADOPTED, PolicyFields.CLUSTER);
    }

    void adopt(Policy policy) {
        settings.put(
                PolicyFields.CLUSTER,
                ADOPTED,
                Map.of(PolicyFields.ID, policy.id(), PolicyFields.CLUSTER, policy.text(PolicyFields.CLUSTER)));
    }

    Optional<String> clusterFromFlag() {
        return launch.find(PolicyFields.CLUSTER).map(name -> ContentHash.of("cluster:" + name));
    }

    Optional<String> generatedCluster() {
        return savedField(GENERATED, PolicyFields.ID);
    }

    String generateClusterIfAbsent() {
        return generatedCluster().orElseGet(() -> {
            String id = ContentHash.of(UUID.randomUUID().toString());
            settings.put(PolicyFields.CLUSTER, GENERATED, Map.of(PolicyFields.ID, id));
            return id;
        });
    }

    /** Gives up the adopted policy, but not its cluster. */
    void forgetPolicy() {
        adoptedCluster().ifPresent(id -> settings.put(PolicyFields.CLUSTER, ADOPTED, Map.of(PolicyFields.CLUSTER, id)));
    }

    void forgetAll() {
        settings.remove(PolicyFields.CLUSTER, ADOPTED);
        settings.remove(PolicyFields.CLUSTER, GENERATED);
    }

    private Optional<String> savedField(String key, String field) {
        return settings.find(PolicyFields.CLUSTER, key).map(saved -> saved.get(field));
    }
}
