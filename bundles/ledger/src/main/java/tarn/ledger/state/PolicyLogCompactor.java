package tarn.ledger.state;

import java.util.List;
import org.osgi.service.component.annotations.Component;
import tarn.api.ledger.LedgerCompactor;
import tarn.api.ledger.LedgerSyncProtocol.LogEntry;

/** Compacts a prefix of the masters' log into the policies and tombstones that it results in. */
@Component(immediate = true)
public final class PolicyLogCompactor implements LedgerCompactor {
    @Override
    public List<String> compact(List<LogEntry> prefix) {
        PolicySet policies = new PolicySet();
        prefix.forEach(entry -> policies.applyConfirmed(PolicyChange.fromEntry(entry)));
        return LedgerRefill.changesToRebuild(policies).stream()
                .map(change -> change.toEntry().change())
                .toList();
    }
}
