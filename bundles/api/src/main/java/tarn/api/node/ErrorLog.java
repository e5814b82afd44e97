package tarn.api.node;

import org.osgi.annotation.versioning.ProviderType;
import tarn.api.wiring.ProvidedBy;

/** The log that {@code get error log} shows: failed commands, and failures of background work. */
@ProviderType
@ProvidedBy("tarn.node")
public interface ErrorLog {
    void add(String text);
}
