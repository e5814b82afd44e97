package tarn.ledger;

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
import tarn.kit.Digests;

/**
 * A home's member id, and the one place where a home is found to be a copy. All of it is one record of the settings, so a
 * crash leaves either the old identity or the new one.
 */
final class HomeIdentity {
    private static final Logger LOG = LoggerFactory.getLogger(HomeIdentity.class);
    private static final String OWN = "own";
    private static final String STAGE = "stage";

    private final Settings settings;

    /** How far a copy has come. */
    enum Stage {
        /** It has yet to run with a policy of its own. */
        NEW,
        /** It holds the original's rows, and no masters have yet accepted it in a cluster. */
        UNCONFIRMED,
        /** It is a node like any other, or was never a copy. */
        SETTLED
    }

    /**
     * The node that this home was copied from, as its policy described it. What is unknown is empty.
     *
     * @param networked whether it followed masters
     */
    record Original(String policyId, String member, String name, String address, String cluster, boolean networked) {}

    /** @param self the policy that the home's ledger names as this node's */
    HomeIdentity(Settings settings, HomeFingerprint fingerprint, Optional<Policy> self, boolean networked) {
        this.settings = settings;
        Map<String, String> saved = saved();
        Optional<HomeFingerprint> earlier = HomeFingerprint.saved(saved);
        // The backups of version 0.2 have a policy and no member id.
        Optional<String> evidence = saved.isEmpty() && self.isPresent()
                ? Optional.of("it is a backup")
                : earlier.flatMap(fingerprint::differenceFrom);
        if (evidence.isPresent()) {
            renew(evidence.get(), self, networked, fingerprint.fields());
        } else {
            Map<String, String> fields = new HashMap<>(
                    earlier.map(fingerprint::including).orElse(fingerprint).fields());
            // Drawn rather than counted, so that a node can start, and later join, without asking a master.
            fields.put(Policies.ID, saved.getOrDefault(Policies.ID, Integer.toString(OriginIds.draw())));
            save(fields);
        }
    }

    /** Empty until the ledger has started in this home. */
    static String savedMemberId(Settings settings) {
        return settings.find(Settings.IDENTITY, OWN)
                .map(saved -> saved.get(Policies.ID))
                .orElse("");
    }

    int memberId() {
        return Integer.parseInt(savedMemberId(settings));
    }

    Stage stage() {
        return field(STAGE).isEmpty() ? Stage.SETTLED : Stage.valueOf(field(STAGE));
    }

    void advance(Stage next) {
        save(Map.of(STAGE, next.name()));
    }

    Original original() {
        return new Original(
                field("original.policy"),
                field("original.member"),
                field("original.name"),
                field("original.address"),
                field("original.cluster"),
                Boolean.parseBoolean(field("original.networked")));
    }

    /** Takes a new identity in a home whose fingerprint did not give it away. */
    void becomeCopy(String evidence, Policy self) {
        renew(evidence, Optional.of(self), true, Map.of());
    }

    private void renew(String evidence, Optional<Policy> self, boolean networked, Map<String, String> fingerprint) {
        Map<String, String> fields = new HashMap<>(fingerprint);
        // The rows of a copy that no masters have accepted still count for the node that they first came from.
        if (stage() == Stage.SETTLED) {
            String member = saved().getOrDefault(
                            Policies.ID,
                            self.map(policy -> policy.text("member")).orElse(""));
            if (!member.isEmpty()) {
                new OriginIds(settings, Integer.parseInt(member)).current();
            }
            fields.put("original.member", member);
            fields.put(
                    "original.cluster",
                    self.map(policy -> policy.text(Policies.CLUSTER)).orElse(""));
            fields.put("original.networked", Boolean.toString(networked));
        }
        self.ifPresent(policy -> fields.putAll(Map.of(
                "original.policy", policy.id(),
                "original.name", policy.text("name"),
                "original.address", policy.address().map(Address::toString).orElse(""))));
        fields.put(Policies.ID, Integer.toString(OriginIds.draw()));
        fields.put(Settings.COPY_ID, Digests.of(UUID.randomUUID().toString()));
        fields.put(STAGE, Stage.NEW.name());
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
