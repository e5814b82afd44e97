package tarn.api.ledger;

import java.util.List;
import java.util.Optional;
import org.osgi.annotation.versioning.ProviderType;
import tarn.api.wiring.ProvidedBy;

/** This node's copy of the network's policies, answered from memory. */
@ProviderType
@ProvidedBy("tarn.ledger")
public interface Ledger {
    /** The policies of a type, or all of them for {@code *}, oldest first. */
    List<Policy> policies(String type);

    Optional<Policy> find(String id);

    /** Inserts a policy, or replaces the one with its id. Returns false if it is kept until a master answers. */
    boolean save(Policy policy);

    /** Returns false if the drop is kept until a master answers. */
    boolean drop(String id);

    /** Changes whenever a policy does, so that what is derived from policies can be cached. */
    long revision();
}
