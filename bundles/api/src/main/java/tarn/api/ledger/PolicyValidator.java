package tarn.api.ledger;

import org.osgi.annotation.versioning.ConsumerType;

/** Whiteboard: validates policies of the types that a bundle understands, before they are inserted or updated. */
@ConsumerType
public interface PolicyValidator {
    /** Throws {@code BAD_POLICY} with the reason. Policies of other types pass. */
    void check(Policy policy);
}
