package tarn.api.load;

import org.osgi.annotation.versioning.ProviderType;
import tarn.api.wiring.ProvidedBy;

/** The ledger's mapping policies. */
@ProviderType
@ProvidedBy("tarn.msgclient")
public interface MappingPolicies {
    /** The mapping that a policy describes, or {@code BAD_POLICY} if the ledger has no such mapping policy. */
    RowMapping find(String policyId);
}
