package tarn.ledger;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import tarn.api.ledger.LedgerSync.Entry;
import tarn.api.ledger.LedgerSync.Offer;
import tarn.kit.Digests;

/** Stands in for the masters: one log, which answers offers as they do. */
final class FakeLog {
    private final List<Entry> entries = new ArrayList<>();
    private final List<String> marks = new ArrayList<>(List.of(""));

    FakeLog image() {
        FakeLog image = new FakeLog();
        image.entries.addAll(entries);
        image.marks.addAll(marks.subList(1, marks.size()));
        return image;
    }

    List<Entry> entries() {
        return entries;
    }

    void add(Entry entry) {
        entries.add(entry);
        marks.add(Digests.of(marks.get(marks.size() - 1) + entry.id()));
    }

    void compact() {
        if (entries.isEmpty()) {
            return;
        }
        String last = marks.get(entries.size());
        List<String> changes = new LogCompactor().compact(entries);
        entries.clear();
        marks.subList(1, marks.size()).clear();
        changes.forEach(change -> add(new Entry(Digests.of(last + change), change)));
        marks.set(entries.size(), last);
    }

    /** One exchange. */
    void exchange(Copy copy) {
        Offer offer = copy.offer("");
        int next = marks.indexOf(Objects.requireNonNull(offer.mark()));
        if (next >= 0) {
            offer.entries().forEach(this::add);
        }
        copy.confirm(
                next < 0 ? 0 : offer.position(),
                entries.subList(Math.max(0, next), entries.size()),
                marks.get(entries.size()));
    }

    /** Each copy in turn exchanges until it has nothing left to offer. */
    void sync(Copy... copies) {
        for (Copy copy : copies) {
            do {
                exchange(copy);
            } while (copy.pendingCount() > 0);
        }
    }
}
