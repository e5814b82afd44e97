package tarn.api.ledger;

import java.util.List;
import org.osgi.annotation.versioning.ProviderType;
import tarn.api.ledger.LedgerSyncProtocol.LogEntry;
import tarn.api.wiring.ProvidedBy;

/** Compacts the masters' log. The ledger bundle does it, because masters cannot read the entries. */
@ProviderType
@ProvidedBy("tarn.ledger")
public interface LedgerCompactor {
    /** Returns one or more changes that together have the same effect as this prefix of the log. */
    List<String> compact(List<LogEntry> prefix);
}
