package tarn.api.recovery;

import java.util.List;
import org.osgi.annotation.versioning.ConsumerType;
import tarn.api.store.DamageReport;

/**
 * Whiteboard: reports damage that the store cannot see. It shows in {@code test data}, the error log and
 * {@code /health}.
 */
@ConsumerType
public interface DamageSource {
    /** What is known to be wrong with a connected database now. Answered from memory. */
    List<DamageReport> damageOf(String dbms);
}
