package tarn.ledger;

import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import tarn.api.ledger.Policy;
import tarn.api.net.Address;
import tarn.ledger.HomeIdentity.Original;
import tarn.ledger.HomeIdentity.Stage;

/** Keeps a copied home from harming its original: finds the copies that no fingerprint shows, and says where one may join. */
final class CloneGuard {
    private final Copy copy;
    private final CloneChecks checks;
    private final HomeIdentity identity;
    private volatile boolean refused;

    CloneGuard(Copy copy, CloneChecks checks, HomeIdentity identity) {
        this.copy = copy;
        this.checks = checks;
        this.identity = identity;
    }

    /**
     * A site is renamed, or moved to another cluster or address, but not all three at once. That is how a clone is set up.
     * One with tables is refused before its identity changes, so that a node that was given the wrong flags loses nothing.
     *
     * @param cluster the id that {@code --cluster} asks for, if it is given
     */
    void checkFlags(Policy self, String name, Address address, Optional<String> cluster) {
        boolean otherCluster =
                cluster.map(id -> !id.equals(self.text(Policies.CLUSTER))).orElse(true);
        if (copy.masters().isEmpty()
                || !otherCluster
                || name.equals(self.text("name"))
                || self.address().equals(Optional.of(address))) {
            return;
        }
        if (tablesOf(self.text(Policies.CLUSTER)).isEmpty()) {
            identity.becomeCopy("it is started under another name, cluster and address", self);
        } else {
            String why = rowsWouldCountTwice(self.text("name"), self.text(Policies.CLUSTER))
                    + " If it is that node itself, change its name in a start of its own.";
            refused = true;
            checks.refuse(why);
        }
    }

    /** Holds back whoever would change the original's policies while a refused node stops. */
    void holdIfRefused() {
        if (refused) {
            checks.awaitStop();
        }
    }

    /** Takes a new identity and restarts if this node's policy names another address, where the same member is running. */
    void checkForTwin(Policy self, Address address) {
        Optional<Address> elsewhere = self.address().filter(listed -> !listed.equals(address));
        Optional<String> member = elsewhere.flatMap(checks::otherNodeAt);
        boolean addressReused = copy.read(Book::all).stream()
                .anyMatch(other ->
                        !other.id().equals(self.id()) && other.address().equals(self.address()));
        if (member.equals(Optional.of(Integer.toString(identity.memberId())))
                || (member.equals(Optional.of(CloneChecks.UNTOLD)) && !addressReused)) {
            identity.becomeCopy("its original answers at " + elsewhere.orElseThrow(), self);
            checks.restart();
            checks.awaitStop();
        }
    }

    boolean atOriginalsAddress(Address address) {
        return identity.original().address().equals(address.toString());
    }

    /** Whether a copy may hold rows that the original holds too. */
    boolean inheritsRows() {
        String cluster = identity.original().cluster();
        return identity.stage() != Stage.SETTLED && !cluster.isEmpty() && checks.holdsRows(tablesOf(cluster));
    }

    /** A saved {@code run tcp server} can make a copy give out the address at which its original still runs. */
    Optional<String> addressObjection(Address address) {
        return identity.stage() == Stage.NEW
                        && atOriginalsAddress(address)
                        && checks.otherNodeAt(address).isPresent()
                ? Optional.of("This home is a copy of the node '"
                        + identity.original().name()
                        + "', which still answers at " + address
                        + ". Stop that node, or give the copy its own address with --bind or --port.")
                : Optional.empty();
    }

    /**
     * Why a copy that {@link #inheritsRows} may not be in a cluster, if it may not.
     *
     * @param named whether the cluster was asked for. Without that and without masters, the copy is only being looked at.
     */
    Optional<String> clusterObjection(String cluster, boolean named) {
        Original original = identity.original();
        if (copy.masters().isEmpty() && !named) {
            return Optional.empty();
        }
        // The original may have joined a network, or moved, since the copy was made.
        Optional<String> listed = copy.read(book -> book.ofType(Policies.OPERATOR)).stream()
                .filter(policy -> policy.text("member").equals(original.member()))
                .map(policy -> policy.text(Policies.CLUSTER))
                .findFirst();
        boolean bound = original.networked() || identity.stage() == Stage.NEW;
        return listed.or(() -> Optional.of(original.cluster()).filter(id -> bound))
                .filter(required -> !required.equals(cluster))
                .map(required -> rowsWouldCountTwice(original.name(), required));
    }

    private String rowsWouldCountTwice(String name, String cluster) {
        String clusterName = copy.read(book -> book.find(cluster))
                .map(policy -> policy.text("name"))
                .orElse(cluster);
        return "This home is a copy of the node '" + name + "' and holds rows of the cluster '" + clusterName
                + "', which would count twice in another cluster. Start it with that node's --name and --cluster, or"
                + " start a new site on an empty home.";
    }

    private Set<TableName> tablesOf(String cluster) {
        return copy.read(book -> book.ofType(Policies.CLUSTER)).stream()
                .filter(policy -> Layout.rootOf(policy).equals(cluster))
                .flatMap(policy -> TableName.heldBy(policy).stream())
                .collect(Collectors.toSet());
    }
}
