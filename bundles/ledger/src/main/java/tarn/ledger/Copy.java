package tarn.ledger;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.error.TarnException;
import tarn.api.ledger.LedgerSync.Entry;
import tarn.api.ledger.LedgerSync.Offer;
import tarn.api.ledger.Policy;
import tarn.api.net.Address;

/** This node's copy of the ledger: what the masters have confirmed, with its own pending changes on top. */
final class Copy {
    private static final Logger LOG = LoggerFactory.getLogger(Copy.class);

    /** These keep an offer well inside one entry of the masters' log, and inside the part that is never compacted. */
    private static final int OFFER_CHARS = 256 << 10;

    private static final int OFFER_ENTRIES = 256;

    private final Map<String, CompletableFuture<Optional<TarnException>>> verdicts = new HashMap<>();
    private final Map<String, Change> pending = new LinkedHashMap<>();
    private List<Address> masters;
    private LogPosition position;
    private boolean moved;
    private volatile String self;
    private Book confirmed;
    private Book view;
    private volatile long revision;

    Copy(Snapshot saved) {
        masters = saved.masters();
        position = saved.position();
        moved = saved.moved();
        self = saved.self();
        confirmed = saved.confirmed().copy();
        saved.pending().forEach(change -> pending.put(change.id(), change));
        view = withPending();
    }

    synchronized Snapshot snapshot() {
        return new Snapshot(masters, position, moved, self, confirmed.copy(), List.copyOf(pending.values()));
    }

    /** Reads the policies, pending changes included. */
    synchronized <T> T read(Function<Book, T> reader) {
        return reader.apply(view);
    }

    long revision() {
        return revision;
    }

    String self() {
        return self;
    }

    synchronized void self(String policyId) {
        self = policyId;
        changed();
    }

    synchronized List<Address> masters() {
        return masters;
    }

    synchronized int pendingCount() {
        return pending.size();
    }

    /** Applies a node's own change. What it adds is true whenever it is said, and what it takes away may be outdated. */
    synchronized CompletableFuture<Optional<TarnException>> submit(Change change) {
        return switch (change.kind()) {
            case INSERT, GROW, JOIN -> enqueue(change);
            case UPDATE, DROP, WITHDRAW -> submitIfCurrent(change);
        };
    }

    /** Applies a change that the masters are to refuse if they know a later version of its policy. */
    synchronized CompletableFuture<Optional<TarnException>> submitIfCurrent(Change change) {
        PolicyHistory history = view.history();
        return enqueue(change.having(history.of(change.policy().id()).on(history.log())));
    }

    /** Applies a change here, or throws why not. The result is the masters' objection, once they have ordered it. */
    private CompletableFuture<Optional<TarnException>> enqueue(Change change) {
        if (masters.isEmpty()) {
            view.applyAlone(change);
            changed();
            return CompletableFuture.completedFuture(Optional.empty());
        }
        view.apply(change, Policies.LOCAL);
        changed();
        pending.put(change.id(), change);
        return verdicts.computeIfAbsent(change.id(), waiting -> new CompletableFuture<>());
    }

    /** Takes back a change that the masters have not confirmed. */
    synchronized void retract(Change change) {
        pending.remove(change.id());
        verdicts.remove(change.id());
        refresh();
    }

    /** Follows other masters, or none. A network that shares no master with the last is not told of that one's nodes. */
    synchronized void follow(List<Address> next) {
        if (next.equals(masters)) {
            return;
        }
        if (Collections.disjoint(next, masters)) {
            position = LogPosition.START;
            moved |= !masters.isEmpty();
            if (!masters.isEmpty() && !next.isEmpty()) {
                forgetOtherNodes();
            }
        }
        masters = List.copyOf(next);
        refresh();
    }

    private void forgetOtherNodes() {
        Predicate<Policy> other = policy ->
                Policy.NODE_TYPES.contains(policy.type()) && !policy.id().equals(self);
        confirmed.all().stream().filter(other).forEach(confirmed::forget);
        pending.values().removeIf(change -> change.copied() != null && other.test(change.policy()));
    }

    /** Pending changes rest on what is confirmed, so they wait until that has been compared with the masters' log. */
    synchronized Offer offer(String address) {
        List<Entry> entries = new ArrayList<>();
        Iterator<Change> changes =
                uncompared() ? Collections.emptyIterator() : pending.values().iterator();
        for (int chars = 0; changes.hasNext() && chars < OFFER_CHARS && entries.size() < OFFER_ENTRIES; ) {
            Entry entry = changes.next().entry();
            entries.add(entry);
            chars += entry.change().length();
        }
        return position.offer(address, entries);
    }

    private boolean uncompared() {
        return position.entries() == 0 && !confirmed.history().versions().isEmpty();
    }

    /**
     * Applies the masters' entries, which follow a position. If they begin a log, they replace what was confirmed, and
     * whatever this copy knows better is offered to the masters. Returns whether the log was read anew.
     */
    synchronized boolean confirm(int from, List<Entry> entries, String mark) {
        boolean anew = from != position.entries() || uncompared();
        if (!anew && entries.isEmpty()) {
            position = position.after(entries, mark);
            return false;
        }
        List<Change> changes = entries.stream().map(Change::read).toList();
        Book before = confirmed;
        if (anew) {
            confirmed = new Book();
            position = LogPosition.START;
        }
        Map<String, Optional<TarnException>> outcomes = new HashMap<>();
        for (Change change : changes) {
            Optional<TarnException> objection = confirmed.confirm(change);
            if (pending.remove(change.id()) != null) {
                outcomes.put(change.id(), objection);
                objection.filter(refusal -> change.seen() != null).ifPresent(refusal -> {
                    LOG.info("The masters refused a change: {}", refusal.getMessage());
                });
            }
        }
        position = position.after(entries, mark);
        if (anew) {
            List<Change> later = List.copyOf(pending.values());
            pending.clear();
            LedgerRefill.missing(before, confirmed, self, moved).forEach(change -> pending.put(change.id(), change));
            later.forEach(change -> pending.put(change.id(), change));
        }
        moved = false;
        refresh();
        outcomes.forEach((id, objection) ->
                Optional.ofNullable(verdicts.remove(id)).ifPresent(verdict -> verdict.complete(objection)));
        return anew;
    }

    private void refresh() {
        view = withPending();
        changed();
    }

    /** A node that is alone has nobody to wait for: its view is what is confirmed. */
    private Book withPending() {
        if (masters.isEmpty()) {
            Book alone = confirmed.copy();
            pending.values().forEach(change -> alone.attempt(change, Policies.LOCAL));
            pending.clear();
            confirmed = alone;
            return alone;
        }
        Book book = confirmed.copy();
        pending.values().forEach(change -> book.attempt(change, Policies.LOCAL));
        return book;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Callers hold the lock.
    private void changed() {
        revision++;
    }

    /** The policy that describes this node. */
    Optional<Policy> own() {
        return read(book -> book.find(self()));
    }

    /** Submits a change that the node makes on its own account. */
    @SuppressWarnings(
            "FutureReturnValueIgnored") // What the masters refuse is noticed, and put right, on the next round.
    void submitOwn(Change.Kind kind, Policy policy) {
        submit(Change.of(kind, policy));
    }
}
