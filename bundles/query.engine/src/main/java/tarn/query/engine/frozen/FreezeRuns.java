package tarn.query.engine.frozen;

import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import tarn.api.store.RowSet;

/**
 * Finds the freezes that were made without knowledge of a replica's, with no need to hold them all. A run is the freezes
 * that one author made while it heard of no new one from the others, so years of them may be one run.
 */
final class FreezeRuns {
    /** For each run, the {@code rowId} of its last freeze. */
    private final Map<FreezeRun, Long> ends = new HashMap<>();

    private record FreezeRun(int author, Map<Integer, Long> othersSeen) {}

    FreezeRuns copy() {
        FreezeRuns copy = new FreezeRuns();
        copy.ends.putAll(ends);
        return copy;
    }

    void add(Freeze freeze) {
        Map<Integer, Long> others = new HashMap<>(freeze.seen());
        others.remove(freeze.author());
        ends.merge(new FreezeRun(freeze.author(), Map.copyOf(others)), freeze.rowId(), Math::max);
    }

    /** Rows of the state table that include the record of every such freeze. */
    RowSet concurrent() {
        Map<Integer, NavigableMap<Long, FreezeRun>> byAuthor = new HashMap<>();
        ends.forEach((run, end) ->
                byAuthor.computeIfAbsent(run.author, author -> new TreeMap<>()).put(end, run));
        RowSet records = new RowSet();
        byAuthor.forEach((author, own) -> own.forEach((end, run) -> byAuthor.forEach((other, theirs) -> {
            // Of the other's runs that this one has not seen to their end, the first knows least of this author.
            Map.Entry<Long, FreezeRun> unseen = theirs.higherEntry(run.othersSeen.getOrDefault(other, 0L));
            if (!other.equals(author) && unseen != null) {
                long known = Math.max(
                        unseen.getValue().othersSeen.getOrDefault(author, 0L),
                        Objects.requireNonNullElse(own.lowerKey(end), 0L));
                if (known < end) {
                    records.addRange(author, known + 1, end);
                }
            }
        })));
        return records;
    }
}
