package tarn.api.load;

import java.io.IOException;
import java.io.InputStream;
import org.osgi.annotation.versioning.ProviderType;
import tarn.api.wiring.ProvidedBy;

/** Takes JSON in, for the operator or the publisher, whichever is running. */
@ProviderType
@ProvidedBy("tarn.intake")
public interface Intake {
    /** Reads a body to its end and returns once its rows are durable. If every row is bad, that is a failure. */
    Outcome accept(Delivery delivery, InputStream json) throws IOException;
}
