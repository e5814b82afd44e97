package tarn.api.node;

import org.osgi.annotation.versioning.ProviderType;
import tarn.api.wiring.ProvidedBy;

/** What {@code get error log} shows: failures that no caller was there to be told of, and failed commands. */
@ProviderType
@ProvidedBy("tarn.node")
public interface ErrorLog {
    void add(String text);
}
