package tarn.ledger.raft;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import tarn.api.ledger.LedgerCompactor;
import tarn.api.ledger.LedgerSyncProtocol.LogEntry;
import tarn.api.ledger.LedgerSyncProtocol.SyncRequest;
import tarn.api.ledger.LedgerSyncProtocol.SyncResponse;
import tarn.kit.io.ContentHash;

/** The committed entries that nodes read: a compacted prefix, followed by the recent entries in order. */
final class LedgerEntryLog {
    private static final int MAX_PAGE_ENTRIES = 2_000;
    private static final int MAX_PAGE_CHARS = 1 << 20;

    /** The latest entries are never compacted, so that nodes which keep up need not read the whole log again. */
    private static final int RECENT_ENTRIES = 512;

    private static final int RECENT_CHARS = 1 << 20;

    private final Map<String, Integer> indexById = new HashMap<>();
    private final Map<String, Integer> indexByMark = new HashMap<>();
    private final List<MarkedEntry> entries = new ArrayList<>();
    private int compactedCount;
    private int firstRecent;
    private long recentChars;

    /**
     * An entry with its mark: a hash of the log up to and including it. Forked logs have different marks even where
     * their entries are equal.
     */
    record MarkedEntry(LogEntry entry, String mark) {}

    /** A whole log. The first {@code compacted} entries are the result of compaction. */
    record LogContent(int compacted, List<MarkedEntry> entries) {}

    synchronized LogContent content() {
        return new LogContent(compactedCount, List.copyOf(entries));
    }

    synchronized void restore(LogContent content) {
        entries.clear();
        indexById.clear();
        indexByMark.clear();
        compactedCount = content.compacted();
        firstRecent = compactedCount;
        recentChars = 0;
        content.entries().forEach(this::append);
    }

    /**
     * Appends an entry unless it is a duplicate, and returns whether it did. Masters compact at different times, so
     * they can agree only on duplicates of recent entries. An older duplicate does the ledger no harm.
     *
     * @param skipOldDuplicates whether to skip older duplicates too, as the logs of version 0.2 expect
     */
    synchronized boolean add(LogEntry entry, boolean skipOldDuplicates) {
        if (indexById.getOrDefault(entry.id(), -1) >= (skipOldDuplicates ? 0 : firstRecent)) {
            return false;
        }
        append(new MarkedEntry(entry, ContentHash.of(mark() + entry.id())));
        return true;
    }

    private void append(MarkedEntry marked) {
        indexById.put(marked.entry().id(), entries.size());
        indexByMark.put(marked.mark(), entries.size());
        entries.add(marked);
        recentChars += entries.size() > compactedCount ? charsAt(entries.size() - 1) : 0;
        while (entries.size() - firstRecent > (recentChars > RECENT_CHARS ? 1 : RECENT_ENTRIES)) {
            recentChars -= charsAt(firstRecent++);
        }
    }

    private int charsAt(int index) {
        return entries.get(index).entry().change().length();
    }

    /** The hash of the whole log. */
    synchronized String mark() {
        return entries.isEmpty() ? "" : entries.get(entries.size() - 1).mark();
    }

    /** Replaces all but the recent entries. Nodes may read meanwhile, but nothing may be added. */
    void compact(LedgerCompactor compactor) {
        LogContent content;
        int end;
        synchronized (this) {
            content = content();
            end = firstRecent;
        }
        if (end == content.compacted()) {
            return;
        }
        List<MarkedEntry> all = content.entries();
        List<String> changes = compactor.compact(
                all.subList(0, end).stream().map(MarkedEntry::entry).toList());
        String lastMark = all.get(end - 1).mark();
        List<MarkedEntry> next = new ArrayList<>();
        String id = lastMark;
        for (String change : changes) {
            id = ContentHash.of(id + change);
            next.add(new MarkedEntry(new LogEntry(id, change), next.size() == changes.size() - 1 ? lastMark : id));
        }
        next.addAll(all.subList(end, all.size()));
        restore(new LogContent(changes.size(), next));
    }

    /** Whether the entries that a node has applied are a prefix of this log. */
    synchronized boolean continues(SyncRequest request) {
        return nextIndexFor(request).isPresent();
    }

    /** Looks the index up by mark or id. After a compaction, a node's count of entries differs from the index. */
    private Optional<Integer> nextIndexFor(SyncRequest request) {
        if (request.position() == 0) {
            return Optional.of(0);
        }
        String mark = Objects.requireNonNullElse(request.mark(), "");
        return Optional.ofNullable(mark.isEmpty() ? indexById.get(request.lastId()) : indexByMark.get(mark))
                .map(index -> index + 1)
                .filter(next -> !mark.isEmpty() || compactedCount > 0 || next == request.position());
    }

    synchronized SyncResponse readPage(SyncRequest request) {
        Optional<Integer> next = nextIndexFor(request);
        List<LogEntry> page = new ArrayList<>();
        int to = next.orElse(0);
        for (int chars = 0; to < entries.size() && page.size() < MAX_PAGE_ENTRIES && chars < MAX_PAGE_CHARS; to++) {
            page.add(entries.get(to).entry());
            chars += charsAt(to);
        }
        String mark = to == 0 ? "" : entries.get(to - 1).mark();
        return new SyncResponse(next.isPresent() ? request.position() : 0, page, mark, to < entries.size());
    }
}
