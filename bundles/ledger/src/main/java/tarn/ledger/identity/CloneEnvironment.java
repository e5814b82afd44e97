package tarn.ledger.identity;

import java.util.Optional;
import java.util.Set;
import tarn.api.net.Address;
import tarn.ledger.policy.PolicyTableName;

/** The access to the machine and to other bundles that {@link CloneGuard} needs. */
public interface CloneEnvironment {
    /** Stands for the member id of a node whose version does not report one. */
    String UNKNOWN_MEMBER = "unknown";

    HomeFingerprint fingerprint();

    /** Whether any table has rows. A listed table counts as having rows if its database cannot be queried. */
    boolean holdsRows(Set<PolicyTableName> listed);

    /** Returns the member id of the node at an address. Empty if nothing answers there, or this process does. */
    Optional<String> otherNodeAt(Address address);

    /** Starts shutting the node down because of a configuration error. */
    void refuseToRun(String reason);

    /** Starts restarting the bundles, so that each reads the node's identity again. */
    void restart();

    /** Blocks until the node's shutdown interrupts the thread, and then throws. */
    void awaitStop();
}
