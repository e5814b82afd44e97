package tarn.api.load;

import org.osgi.annotation.versioning.ProviderType;
import tarn.api.wiring.ProvidedBy;

/** The ledger's mapping policies. */
@ProviderType
@ProvidedBy("tarn.msgclient")
public interface Mappings {
    /** The mapping that a policy describes, or {@code BAD_POLICY} if the ledger has no such mapping policy. */
    Mapping find(String policyId);
}
