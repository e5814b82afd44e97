package tarn.ledger.identity;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.ledger.Policy;
import tarn.api.net.Address;
import tarn.api.node.Settings;
import tarn.kit.io.ContentHash;
import tarn.ledger.policy.PolicyFields;

/**
 * A home's member id and, for a copy, what is known of its original. All of it is one settings record, so a crash
 * leaves either the old identity or the new one.
 */
final class HomeIdentity {
    private static final Logger LOG = LoggerFactory.getLogger(HomeIdentity.class);
    private static final String OWN = "own";
    private static final String STAGE = "stage";

    private final Settings settings;

    /** A copy's progress towards being an ordinary node. The names are stored in the settings. */
    enum CloneStage {
        /** It has yet to run with a policy of its own. */
        NEW,
        /** It holds the original's rows, and no masters have yet accepted it in a cluster. */
        UNCONFIRMED,
        /** It is a node like any other, or was never a copy. */
        SETTLED
    }

    /**
     * The node that this home was copied from, as its policy described it. Unknown fields are empty.
     *
     * @param networked whether it followed masters
     */
    record OriginalNode(
            String policyId, String member, String name, String address, String cluster, boolean networked) {}

    /** @param ownPolicy the policy that the home's ledger names as this node's */
    HomeIdentity(Settings settings, HomeFingerprint fingerprint, Optional<Policy> ownPolicy, boolean networked) {
        this.settings = settings;
        Map<String, String> saved = saved();
        Optional<HomeFingerprint> earlier = HomeFingerprint.fromFields(saved);
        // The backups of version 0.2 have a policy and no member id.
        Optional<String> evidence = saved.isEmpty() && ownPolicy.isPresent()
                ? Optional.of("it is a backup")
                : earlier.flatMap(fingerprint::differenceFrom);
        if (evidence.isPresent()) {
            assignNewIdentity(evidence.get(), ownPolicy, networked, fingerprint.toFields());
        } else {
            Map<String, String> fields = new HashMap<>(
                    earlier.map(fingerprint::mergedWith).orElse(fingerprint).toFields());
            // Random rather than sequential, so that a node can start, and later join, without asking a master.
            fields.put(PolicyFields.ID, saved.getOrDefault(PolicyFields.ID, Integer.toString(OriginIds.randomId())));
            save(fields);
        }
    }

    /** Empty until the ledger has started in this home. */
    static String savedMemberId(Settings settings) {
        return settings.find(Settings.IDENTITY, OWN)
                .map(saved -> saved.get(PolicyFields.ID))
                .orElse("");
    }

    int memberId() {
        return Integer.parseInt(savedMemberId(settings));
    }

    CloneStage stage() {
        return field(STAGE).isEmpty() ? CloneStage.SETTLED : CloneStage.valueOf(field(STAGE));
    }

    void setStage(CloneStage next) {
        save(Map.of(STAGE, next.name()));
    }

    OriginalNode original() {
        return new OriginalNode(
                field("original.policy"),
                field("original.member"),
                field("original.name"),
                field("original.address"),
                field("original.cluster"),
                Boolean.parseBoolean(field("original.networked")));
    }

    /** Takes a new identity in a copy whose fingerprint is the same as its original's. */
    void markAsCopy(String evidence, Policy ownPolicy) {
        assignNewIdentity(evidence, Optional.of(ownPolicy), true, Map.of());
    }

    private void assignNewIdentity(
            String evidence, Optional<Policy> ownPolicy, boolean networked, Map<String, String> fingerprint) {
        Map<String, String> fields = new HashMap<>(fingerprint);
        // In a copy of an unconfirmed copy, the rows still belong to the first original.
        if (stage() == CloneStage.SETTLED) {
            String member = saved().getOrDefault(
                            PolicyFields.ID,
                            ownPolicy.map(policy -> policy.text("member")).orElse(""));
            if (!member.isEmpty()) {
                new OriginIds(settings, Integer.parseInt(member)).current();
            }
            fields.put("original.member", member);
            fields.put(
                    "original.cluster",
                    ownPolicy.map(policy -> policy.text(PolicyFields.CLUSTER)).orElse(""));
            fields.put("original.networked", Boolean.toString(networked));
        }
        ownPolicy.ifPresent(policy -> fields.putAll(Map.of(
                "original.policy", policy.id(),
                "original.name", policy.text("name"),
                "original.address", policy.address().map(Address::toString).orElse(""))));
        fields.put(PolicyFields.ID, Integer.toString(OriginIds.randomId()));
        fields.put(Settings.COPY_ID, ContentHash.of(UUID.randomUUID().toString()));
        fields.put(STAGE, CloneStage.NEW.name());
        save(fields);
        LOG.info("This home is a copy, since {}. It takes a new identity, as member {}", evidence, memberId());
    }

    private Map<String, String> saved() {
        return settings.find(Settings.IDENTITY, OWN).orElse(Map.of());
    }

    private String field(String name) {
        return saved().getOrDefault(name, "");
    }

    private synchronized void save(Map<String, String> changes) {
        Map<String, String> record = new TreeMap<>(saved());
        record.putAll(changes);
        settings.put(Settings.IDENTITY, OWN, record);
    }
}
