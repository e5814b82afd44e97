package tarn.ledger.identity;

import java.util.Optional;
import java.util.Set;
import tarn.api.net.Address;
import tarn.ledger.policy.PolicyTableName;

/** What {@link CloneGuard} needs of the machine and of the node's other bundles. */
public interface CloneChecks {
    /** Stands for the member id of a node that is too old to tell it. */
    String UNKNOWN_MEMBER = "untold";

    HomeFingerprint fingerprint();

    /** Whether any table has a row. One that the ledger lists counts too, if its database cannot be asked. */
    boolean holdsRows(Set<PolicyTableName> listed);

    /** The member id of the node that answers at an address, unless none does or it is this process. */
    Optional<String> otherNodeAt(Address address);

    /** Begins to stop the node, because its settings are wrong. */
    void refuseToRun(String reason);

    /** Begins to restart the bundles, so that each reads the node's identity again. */
    void restart();

    /** Holds the calling thread until the node's stop interrupts it, and then throws. */
    void awaitStop();
}
