package tarn.ledger;

import java.util.Optional;
import java.util.Set;
import tarn.api.net.Address;

/** What {@link CloneGuard} needs of the machine and of the node's other bundles. */
interface CloneChecks {
    /** Stands for the member id of a node that is too old to tell it. */
    String UNTOLD = "untold";

    HomeFingerprint fingerprint();

    /** Whether any table has a row. One that the ledger lists counts too, if its database cannot be asked. */
    boolean holdsRows(Set<TableName> listed);

    /** The member id of the node that answers at an address, unless none does or it is this process. */
    Optional<String> otherNodeAt(Address address);

    /** Begins to stop the node, because its settings are wrong. */
    void refuse(String reason);

    /** Begins to restart the bundles, so that each reads the node's identity again. */
    void restart();

    /** Holds the calling thread until the node's stop interrupts it, and then throws. */
    void awaitStop();
}
