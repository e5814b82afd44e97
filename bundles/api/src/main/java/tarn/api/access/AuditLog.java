package tarn.api.access;

import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;
import tarn.api.command.Caller;
import tarn.api.error.TarnException;
import tarn.api.wiring.ProvidedBy;

/** The log of changes by writers and admins. The dispatcher records commands; other interfaces record their own. */
@ProviderType
@ProvidedBy("tarn.node")
public interface AuditLog {
    /**
     * Records a change, with the secrets in its text masked.
     *
     * @param failure why it failed or was refused; null if it was made
     */
    void record(Caller caller, String change, @Nullable TarnException failure);
}
