package tarn.ledger;

import java.util.List;
import tarn.api.ledger.LedgerSync;
import tarn.api.ledger.LedgerSync.Entry;
import tarn.api.ledger.LedgerSync.Offer;

/** How far a node has read the masters' log, in the terms of an {@link Offer}. */
record LogPosition(int entries, String lastId, String mark) {
    static final LogPosition START = new LogPosition(0, "", "");

    LogPosition after(List<Entry> read, String newMark) {
        return new LogPosition(
                entries + read.size(),
                read.isEmpty() ? lastId : read.get(read.size() - 1).id(),
                newMark);
    }

    Offer offer(String address, List<Entry> changes) {
        return new Offer(LedgerSync.VERSION, entries, lastId, mark, address, changes);
    }
}
