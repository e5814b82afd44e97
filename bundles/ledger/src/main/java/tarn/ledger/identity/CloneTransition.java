package tarn.ledger.identity;

import java.util.Optional;
import tarn.api.ledger.Policy;
import tarn.api.net.Address;
import tarn.api.node.Launch;
import tarn.api.node.Settings;
import tarn.api.node.Variables;
import tarn.ledger.identity.HomeIdentity.CloneStage;
import tarn.ledger.policy.PolicyFields;
import tarn.ledger.state.ChangeKind;
import tarn.ledger.state.LocalLedger;

/** Moves a copied home from its original's policy to one of its own. In any other home, each step does nothing. */
final class CloneTransition {
    private final LocalLedger ledger;
    private final ClusterAssignment assignment;
    private final Variables variables;
    private final CloneEnvironment checks;
    private final boolean operator;
    private final HomeIdentity identity;
    private final CloneGuard guard;

    CloneTransition(
            LocalLedger ledger,
            Launch launch,
            Settings settings,
            Variables variables,
            CloneEnvironment checks,
            boolean operator) {
        this.ledger = ledger;
        this.assignment = new ClusterAssignment(launch, settings);
        this.variables = variables;
        this.checks = checks;
        this.operator = operator;
        identity = new HomeIdentity(
                settings,
                checks.fingerprint(),
                ledger.ownPolicy(),
                !ledger.masters().isEmpty());
        guard = new CloneGuard(ledger, checks, identity);
        releaseOriginalPolicy();
        if (!launch.masters().isEmpty() && assignment.adoptedPolicy().isEmpty()) {
            Address flagged = new Address(launch.bind(), launch.peerPort());
            ledger.ownPolicy()
                    .ifPresent(self ->
                            guard.checkFlags(self, variables.nodeName(), flagged, assignment.clusterFromFlag()));
            releaseOriginalPolicy();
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
        guard.blockIfRefused();
        ledger.ownPolicy().ifPresent(self -> guard.checkForRunningOriginal(self, address));
    }

    /** Ends the transition once the masters have accepted the copy's policy. */
    void completeIfConfirmed(Policy own) {
        if (identity.stage() == CloneStage.UNCONFIRMED && isConfirmed(own)) {
            identity.setStage(CloneStage.SETTLED);
        }
    }

    private boolean isConfirmed(Policy policy) {
        return !ledger.masters().isEmpty() && policy.text(PolicyFields.LEDGER).equals(PolicyFields.GLOBAL);
    }

    /** A copied ledger names the original's policy as this node's own. This clears that reference. */
    private void releaseOriginalPolicy() {
        String original = identity.original().policyId();
        boolean adopted = assignment.adoptedPolicy().equals(Optional.of(original));
        if (!original.isEmpty()
                && original.equals(ledger.ownPolicyId())
                && (!adopted || identity.stage() == CloneStage.NEW)) {
            if (!adopted) {
                dropOriginalIfStandalone();
            }
            ledger.setOwnPolicyId("");
        }
    }

    /** In a network the original may still be running, so its policy stays. */
    private void dropOriginalIfStandalone() {
        ledger.find(identity.original().policyId())
                .filter(original -> ledger.masters().isEmpty())
                .ifPresent(original -> ledger.submitOwn(ChangeKind.DROP, original));
    }

    /** Returns why this copy may not run with its current flags and address, or empty if it may. */
    Optional<String> findConflict(Address address) {
        if (identity.stage() == CloneStage.SETTLED) {
            return Optional.empty();
        }
        boolean inPlace = guard.isAtOriginalAddress(address);
        Optional<String> unflagged = assignment
                .adoptedCluster()
                .or(() -> assignment
                        .generatedCluster()
                        .filter(saved -> identity.stage() != CloneStage.NEW || inPlace || succeedsOriginal()));
        boolean byPolicy = assignment.adoptedPolicy().isPresent() && (inPlace || identity.stage() != CloneStage.NEW);
        String cluster = assignment
                .clusterFromFlag()
                .filter(id -> !byPolicy)
                .or(() -> unflagged)
                .orElse("");
        return guard.addressConflict(address)
                .or(() -> clusterConflict(cluster, assignment.clusterFromFlag().isPresent()));
    }

    Optional<String> clusterConflict(String cluster, boolean named) {
        return identity.stage() == CloneStage.SETTLED || !operator
                ? Optional.empty()
                : guard.clusterConflict(cluster, named).filter(reason -> guard.inheritsRows());
    }

    /** Without {@code --cluster}, only the name distinguishes a replacement for the original from a new site. */
    private boolean succeedsOriginal() {
        return ledger.masters().isEmpty()
                || variables.nodeName().equals(identity.original().name());
    }

    /** Stops the node. If the masters have accepted its policy, this drops the policy, and the next round stops it. */
    void withdrawOrStop(String reason) {
        ledger.ownPolicy()
                .filter(this::isConfirmed)
                .ifPresentOrElse(self -> ledger.submitOwn(ChangeKind.DROP, self), () -> {
                    checks.refuseToRun(reason);
                    checks.awaitStop();
                });
    }

    /**
     * A copy at the original's address replaces the original. Any other copy keeps only the cluster of its inherited
     * rows.
     */
    void separateFromOriginal(Address address) {
        if (identity.stage() != CloneStage.NEW) {
            return;
        }
        boolean inheritsRows = guard.inheritsRows();
        boolean inPlace = guard.isAtOriginalAddress(address);
        if (!inPlace && inheritsRows) {
            assignment.forgetPolicy();
        } else if (!inPlace) {
            assignment.forgetAll();
        }
        if (assignment.adoptedPolicy().isEmpty()) {
            dropOriginalIfStandalone();
        }
        identity.setStage(inheritsRows ? CloneStage.UNCONFIRMED : CloneStage.SETTLED);
    }

    /** Whether the original's policy is still listed with this node's address and cluster. Joining replaces it. */
    boolean supersedesOriginal(Policy wanted) {
        return ledger.find(identity.original().policyId())
                .filter(original ->
                        !original.id().equals(wanted.id()) && original.type().equals(wanted.type()))
                .filter(original -> original.address().equals(wanted.address()))
                .filter(original -> original.text(PolicyFields.CLUSTER).equals(wanted.text(PolicyFields.CLUSTER)))
                .isPresent();
    }
}
