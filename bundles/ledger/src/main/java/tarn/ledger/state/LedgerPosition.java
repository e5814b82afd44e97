package tarn.ledger.state;

import java.util.List;
import tarn.api.ledger.LedgerSyncProtocol;
import tarn.api.ledger.LedgerSyncProtocol.LogEntry;
import tarn.api.ledger.LedgerSyncProtocol.SyncRequest;

/** How far a node has read the masters' log, as it reports in a {@link SyncRequest}. */
public record LedgerPosition(int entries, String lastId, String mark) {
    static final LedgerPosition START = new LedgerPosition(0, "", "");

    public LedgerPosition after(List<LogEntry> read, String newMark) {
        return new LedgerPosition(
                entries + read.size(),
                read.isEmpty() ? lastId : read.get(read.size() - 1).id(),
                newMark);
    }

    public SyncRequest toSyncRequest(String address, List<LogEntry> changes) {
        return new SyncRequest(LedgerSyncProtocol.VERSION, entries, lastId, mark, address, changes);
    }
}
