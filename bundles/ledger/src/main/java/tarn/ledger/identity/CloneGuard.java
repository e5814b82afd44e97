package tarn.ledger.identity;

import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import tarn.api.ledger.Policy;
import tarn.api.net.Address;
import tarn.ledger.identity.HomeIdentity.CloneStage;
import tarn.ledger.identity.HomeIdentity.OriginalNode;
import tarn.ledger.policy.PolicyFields;
import tarn.ledger.policy.PolicyTableName;
import tarn.ledger.state.LocalLedger;

/**
 * Keeps a copied home from harming its original. It detects copies whose fingerprint is unchanged, such as disk images,
 * and restricts the address and the cluster that a copy may use.
 */
final class CloneGuard {
    private final LocalLedger ledger;
    private final CloneEnvironment checks;
    private final HomeIdentity identity;
    private volatile boolean refused;

    CloneGuard(LocalLedger ledger, CloneEnvironment checks, HomeIdentity identity) {
        this.ledger = ledger;
        this.checks = checks;
        this.identity = identity;
    }

    /**
     * Treats the home as a copy if its name, cluster and address have all changed: a real site changes only some of
     * them at once. A home with tables is refused instead, and keeps its identity, so that wrong flags lose nothing.
     *
     * @param cluster the id that {@code --cluster} asks for, if it is given
     */
    void checkFlags(Policy self, String name, Address address, Optional<String> cluster) {
        boolean otherCluster =
                cluster.map(id -> !id.equals(self.text(PolicyFields.CLUSTER))).orElse(true);
        if (ledger.masters().isEmpty()
                || !otherCluster
                || name.equals(self.text("name"))
                || self.address().equals(Optional.of(address))) {
            return;
        }
        if (tablesOf(self.text(PolicyFields.CLUSTER)).isEmpty()) {
            identity.markAsCopy("it is started under another name, cluster and address", self);
        } else {
            String reason = duplicateRowsMessage(self.text("name"), self.text(PolicyFields.CLUSTER))
                    + " If it is that node itself, change its name in a start of its own.";
            refused = true;
            checks.refuseToRun(reason);
        }
    }

    /** Blocks the caller while a refused node shuts down, so that it cannot change the original's policies. */
    void blockIfRefused() {
        if (refused) {
            checks.awaitStop();
        }
    }

    /** Takes a new identity and restarts if the same member is running at the address in this node's policy. */
    void checkForRunningOriginal(Policy self, Address address) {
        Optional<Address> elsewhere = self.address().filter(listed -> !listed.equals(address));
        Optional<String> member = elsewhere.flatMap(checks::otherNodeAt);
        boolean addressReused = ledger.all().stream()
                .anyMatch(other ->
                        !other.id().equals(self.id()) && other.address().equals(self.address()));
        if (member.equals(Optional.of(Integer.toString(identity.memberId())))
                || (member.equals(Optional.of(CloneEnvironment.UNKNOWN_MEMBER)) && !addressReused)) {
            identity.markAsCopy("its original answers at " + elsewhere.orElseThrow(), self);
            checks.restart();
            checks.awaitStop();
        }
    }

    boolean isAtOriginalAddress(Address address) {
        return identity.original().address().equals(address.toString());
    }

    /** Whether a copy may hold rows that the original holds too. */
    boolean inheritsRows() {
        String cluster = identity.original().cluster();
        return identity.stage() != CloneStage.SETTLED && !cluster.isEmpty() && checks.holdsRows(tablesOf(cluster));
    }

    /** Detects a copy that advertises its running original's address, as a saved {@code run tcp server} can cause. */
    Optional<String> addressConflict(Address address) {
        return identity.stage() == CloneStage.NEW
                        && isAtOriginalAddress(address)
                        && checks.otherNodeAt(address).isPresent()
                ? Optional.of("This home is a copy of the node '"
                        + identity.original().name()
                        + "', which still answers at " + address
                        + ". Stop that node, or give the copy its own address with --bind or --port.")
                : Optional.empty();
    }

    /**
     * Returns why a copy that {@link #inheritsRows} may not join a cluster, or empty if it may.
     *
     * @param named whether the user named the cluster. If not, a copy without masters is only being inspected, which is
     *     allowed.
     */
    Optional<String> clusterConflict(String cluster, boolean named) {
        OriginalNode original = identity.original();
        if (ledger.masters().isEmpty() && !named) {
            return Optional.empty();
        }
        // The original may have joined a network, or moved, since the copy was made.
        Optional<String> listed = ledger.ofType(PolicyFields.OPERATOR).stream()
                .filter(policy -> policy.text("member").equals(original.member()))
                .map(policy -> policy.text(PolicyFields.CLUSTER))
                .findFirst();
        boolean boundToCluster = original.networked() || identity.stage() == CloneStage.NEW;
        return listed.or(() -> Optional.of(original.cluster()).filter(id -> boundToCluster))
                .filter(required -> !required.equals(cluster))
                .map(required -> duplicateRowsMessage(original.name(), required));
    }

    private String duplicateRowsMessage(String name, String cluster) {
        String clusterName = ledger.read(policies -> policies.clusterName(cluster));
        return "This home is a copy of the node '" + name + "' and holds rows of the cluster '" + clusterName
                + "', which would count twice in another cluster. Start it with that node's --name and --cluster, or"
                + " start a new site on an empty home.";
    }

    private Set<PolicyTableName> tablesOf(String cluster) {
        return ledger.read(policies -> policies.ofCluster(cluster)).stream()
                .flatMap(policy -> PolicyTableName.listedIn(policy).stream())
                .collect(Collectors.toSet());
    }
}
