package tarn.api.ledger;

import java.util.List;
import org.osgi.annotation.versioning.ProviderType;
import tarn.api.ledger.LedgerSyncProtocol.LogEntry;
import tarn.api.wiring.ProvidedBy;

/** Shortens the masters' log, whose entries only the ledger can read. */
@ProviderType
@ProvidedBy("tarn.ledger")
public interface LedgerCompactor {
    /** Returns at least one change: together they have the same effect as a log that begins with these entries. */
    List<String> compact(List<LogEntry> prefix);
}
