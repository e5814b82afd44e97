package tarn.ledger.state;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import tarn.api.ledger.LedgerSyncProtocol.LogEntry;
import tarn.api.ledger.LedgerSyncProtocol.SyncRequest;
import tarn.kit.io.ContentHash;

/** Stands in for the masters: one log, which answers offers as they do. */
final class FakeMasterLog {
    private final List<LogEntry> entries = new ArrayList<>();
    private final List<String> marks = new ArrayList<>(List.of(""));

    FakeMasterLog image() {
        FakeMasterLog image = new FakeMasterLog();
        image.entries.addAll(entries);
        image.marks.addAll(marks.subList(1, marks.size()));
        return image;
    }

    List<LogEntry> entries() {
        return entries;
    }

    void add(LogEntry entry) {
        entries.add(entry);
        marks.add(ContentHash.of(marks.get(marks.size() - 1) + entry.id()));
    }

    void compact() {
        if (entries.isEmpty()) {
            return;
        }
        String last = marks.get(entries.size());
        List<String> changes = new PolicyLogCompactor().compact(entries);
        entries.clear();
        marks.subList(1, marks.size()).clear();
        changes.forEach(change -> add(new LogEntry(ContentHash.of(last + change), change)));
        marks.set(entries.size(), last);
    }

    /** One exchange. */
    void exchange(LocalLedger ledger) {
        SyncRequest syncRequest = ledger.nextSyncRequest("");
        int next = marks.indexOf(Objects.requireNonNull(syncRequest.mark()));
        if (next >= 0) {
            syncRequest.entries().forEach(this::add);
        }
        ledger.applyConfirmed(
                next < 0 ? 0 : syncRequest.position(),
                entries.subList(Math.max(0, next), entries.size()),
                marks.get(entries.size()));
    }

    /** Each copy in turn exchanges until it has nothing left to offer. */
    void sync(LocalLedger... ledgers) {
        for (LocalLedger ledger : ledgers) {
            do {
                exchange(ledger);
            } while (ledger.pendingCount() > 0);
        }
    }
}
