package tarn.ledger.raft;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import tarn.api.ledger.LedgerCompactor;
import tarn.api.ledger.LedgerSync.Entry;
import tarn.api.ledger.LedgerSync.News;
import tarn.api.ledger.LedgerSync.Offer;
import tarn.kit.Digests;

/** The committed entries as nodes read them: a compacted beginning, and then the recent ones in order. */
final class EntryLog {
    private static final int PAGE_ENTRIES = 2_000;
    private static final int PAGE_CHARS = 1 << 20;

    /** The latest entries are never compacted, so that nodes which keep up need not read the log anew. */
    private static final int RECENT_ENTRIES = 512;

    private static final int RECENT_CHARS = 1 << 20;

    private final Map<String, Integer> byId = new HashMap<>();
    private final Map<String, Integer> byMark = new HashMap<>();
    private final List<Marked> entries = new ArrayList<>();
    private int compacted;
    private int firstRecent;
    private long recentChars;

    /** An entry, with a hash of the log up to it. Logs that have forked differ in that even where their entries agree. */
    record Marked(Entry entry, String mark) {}

    /** All that a log holds. The first {@code compacted} entries stand for earlier ones. */
    record Content(int compacted, List<Marked> entries) {}

    synchronized Content content() {
        return new Content(compacted, List.copyOf(entries));
    }

    synchronized void restore(Content content) {
        entries.clear();
        byId.clear();
        byMark.clear();
        compacted = content.compacted();
        firstRecent = compacted;
        recentChars = 0;
        content.entries().forEach(this::append);
    }

    /**
     * Appends an entry unless it is a repeat, and returns whether it did. Masters compact at different moments, so they
     * agree on repeats only among the recent entries. An older repeat is harmless to the ledger.
     *
     * @param anyRepeat whether to skip older repeats too, as the logs of version 0.2 expect
     */
    synchronized boolean add(Entry entry, boolean anyRepeat) {
        if (byId.getOrDefault(entry.id(), -1) >= (anyRepeat ? 0 : firstRecent)) {
            return false;
        }
        append(new Marked(entry, Digests.of(mark() + entry.id())));
        return true;
    }

    private void append(Marked marked) {
        byId.put(marked.entry().id(), entries.size());
        byMark.put(marked.mark(), entries.size());
        entries.add(marked);
        recentChars += entries.size() > compacted ? chars(entries.size() - 1) : 0;
        while (entries.size() - firstRecent > (recentChars > RECENT_CHARS ? 1 : RECENT_ENTRIES)) {
            recentChars -= chars(firstRecent++);
        }
    }

    private int chars(int index) {
        return entries.get(index).entry().change().length();
    }

    /** The hash of the whole log. */
    synchronized String mark() {
        return entries.isEmpty() ? "" : entries.get(entries.size() - 1).mark();
    }

    /** Replaces all but the recent entries. Nodes may read meanwhile, but nothing may be added. */
    void compact(LedgerCompactor compactor) {
        Content content;
        int end;
        synchronized (this) {
            content = content();
            end = firstRecent;
        }
        if (end == content.compacted()) {
            return;
        }
        List<Marked> all = content.entries();
        List<String> changes = compactor.compact(
                all.subList(0, end).stream().map(Marked::entry).toList());
        String lastMark = all.get(end - 1).mark();
        List<Marked> next = new ArrayList<>();
        String id = lastMark;
        for (String change : changes) {
            id = Digests.of(id + change);
            next.add(new Marked(new Entry(id, change), next.size() == changes.size() - 1 ? lastMark : id));
        }
        next.addAll(all.subList(end, all.size()));
        restore(new Content(changes.size(), next));
    }

    /** Whether what a node has applied is the beginning of this log. */
    synchronized boolean continues(Offer offer) {
        return nextFor(offer).isPresent();
    }

    /** A node counts the entries that it has read, which is not their index once the log has been compacted. */
    private Optional<Integer> nextFor(Offer offer) {
        if (offer.position() == 0) {
            return Optional.of(0);
        }
        String mark = Objects.requireNonNullElse(offer.mark(), "");
        return Optional.ofNullable(mark.isEmpty() ? byId.get(offer.lastId()) : byMark.get(mark))
                .map(index -> index + 1)
                .filter(next -> !mark.isEmpty() || compacted > 0 || next == offer.position());
    }

    synchronized News newsFor(Offer offer) {
        Optional<Integer> next = nextFor(offer);
        List<Entry> page = new ArrayList<>();
        int to = next.orElse(0);
        for (int chars = 0; to < entries.size() && page.size() < PAGE_ENTRIES && chars < PAGE_CHARS; to++) {
            page.add(entries.get(to).entry());
            chars += chars(to);
        }
        String mark = to == 0 ? "" : entries.get(to - 1).mark();
        return new News(next.isPresent() ? offer.position() : 0, page, mark, to < entries.size());
    }
}
