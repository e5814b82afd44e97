package tarn.ledger;

import java.util.Optional;
import tarn.api.ledger.Policy;
import tarn.api.net.Address;
import tarn.api.node.Launch;
import tarn.api.node.Settings;
import tarn.api.node.Variables;
import tarn.ledger.HomeIdentity.Stage;

/** Takes a copied home from its original's policy to one of its own. For any other home each step does nothing. */
final class CloneTransition {
    private final Copy copy;
    private final ClusterChoice choice;
    private final Variables variables;
    private final CloneChecks checks;
    private final boolean operator;
    private final HomeIdentity identity;
    private final CloneGuard guard;

    CloneTransition(
            Copy copy, Launch launch, Settings settings, Variables variables, CloneChecks checks, boolean operator) {
        this.copy = copy;
        this.choice = new ClusterChoice(launch, settings);
        this.variables = variables;
        this.checks = checks;
        this.operator = operator;
        identity = new HomeIdentity(
                settings, checks.fingerprint(), copy.own(), !copy.masters().isEmpty());
        guard = new CloneGuard(copy, checks, identity);
        disownOriginal();
        if (!launch.masters().isEmpty() && choice.adoptedPolicy().isEmpty()) {
            Address flagged = new Address(launch.bind(), launch.peerPort());
            copy.own().ifPresent(self -> guard.checkFlags(self, variables.nodeName(), flagged, choice.flagged()));
            disownOriginal();
        }
    }

    int memberId() {
        return identity.memberId();
    }

    /** Empty unless this home is a copy. */
    String originalPolicyId() {
        return identity.original().policyId();
    }

    /** Does not return if this home was refused, or turns out to be a copy of a node that is running. */
    void checkIdentity(Address address) {
        guard.holdIfRefused();
        copy.own().ifPresent(self -> guard.checkForTwin(self, address));
    }

    /** A copy is a node like any other once the masters have accepted its policy. */
    void settle(Policy own) {
        if (identity.stage() == Stage.UNCONFIRMED && confirmed(own)) {
            identity.advance(Stage.SETTLED);
        }
    }

    private boolean confirmed(Policy policy) {
        return !copy.masters().isEmpty() && policy.text(Policies.LEDGER).equals(Policies.GLOBAL);
    }

    /** A copy finds the original's policy named as its own. */
    private void disownOriginal() {
        String theirs = identity.original().policyId();
        boolean adopted = choice.adoptedPolicy().equals(Optional.of(theirs));
        if (!theirs.isEmpty() && theirs.equals(copy.self()) && (!adopted || identity.stage() == Stage.NEW)) {
            if (!adopted) {
                dropOriginalIfAlone();
            }
            copy.self("");
        }
    }

    /** In a network the original's policy is the original's to keep. */
    private void dropOriginalIfAlone() {
        copy.read(book -> book.find(identity.original().policyId()))
                .filter(theirs -> copy.masters().isEmpty())
                .ifPresent(theirs -> copy.submitOwn(Change.Kind.DROP, theirs));
    }

    /** Why this home, as a copy, may not run as it was started. */
    Optional<String> objection(Address address) {
        if (identity.stage() == Stage.SETTLED) {
            return Optional.empty();
        }
        boolean inPlace = guard.atOriginalsAddress(address);
        Optional<String> unflagged = choice.adoptedCluster()
                .or(() -> choice.drawn()
                        .filter(saved -> identity.stage() != Stage.NEW || inPlace || standsForOriginal()));
        boolean byPolicy = choice.adoptedPolicy().isPresent() && (inPlace || identity.stage() != Stage.NEW);
        String cluster =
                choice.flagged().filter(id -> !byPolicy).or(() -> unflagged).orElse("");
        return guard.addressObjection(address)
                .or(() -> clusterObjection(cluster, choice.flagged().isPresent()));
    }

    Optional<String> clusterObjection(String cluster, boolean named) {
        return identity.stage() == Stage.SETTLED || !operator
                ? Optional.empty()
                : guard.clusterObjection(cluster, named).filter(why -> guard.inheritsRows());
    }

    /** Without {@code --cluster}, only the name tells the original's successor from a site of its own. */
    private boolean standsForOriginal() {
        return copy.masters().isEmpty()
                || variables.nodeName().equals(identity.original().name());
    }

    /** A policy that the masters have accepted is taken back first, and the next round stops the node. */
    void withdrawOrStop(String why) {
        copy.own().filter(this::confirmed).ifPresentOrElse(self -> copy.submitOwn(Change.Kind.DROP, self), () -> {
            checks.refuse(why);
            checks.awaitStop();
        });
    }

    /** A copy at the original's address takes its place. Any other keeps only the cluster that its rows belong to. */
    void partFromOriginal(Address address) {
        if (identity.stage() != Stage.NEW) {
            return;
        }
        boolean rows = guard.inheritsRows();
        boolean inPlace = guard.atOriginalsAddress(address);
        if (!inPlace && rows) {
            choice.forgetPolicy();
        } else if (!inPlace) {
            choice.forgetAll();
        }
        if (choice.adoptedPolicy().isEmpty()) {
            dropOriginalIfAlone();
        }
        identity.advance(rows ? Stage.UNCONFIRMED : Stage.SETTLED);
    }

    /** Whether the original's policy still stands at this node's address, in the same cluster. Joining replaces it. */
    boolean supersedesOriginal(Policy wanted) {
        return copy.read(book -> book.find(identity.original().policyId()))
                .filter(theirs ->
                        !theirs.id().equals(wanted.id()) && theirs.type().equals(wanted.type()))
                .filter(theirs -> theirs.address().equals(wanted.address()))
                .filter(theirs -> theirs.text(Policies.CLUSTER).equals(wanted.text(Policies.CLUSTER)))
                .isPresent();
    }
}
