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
import tarn.api.error.TarnException;
import tarn.api.ledger.LedgerSync;
import tarn.api.ledger.LedgerSync.Entry;
import tarn.api.ledger.LedgerSync.Offer;
import tarn.api.ledger.Policy;
import tarn.api.net.Address;

/** This node's copy of the ledger: what the masters have confirmed, with its own pending changes on top. */
final class Copy {
    /** Keeps an offer well inside one entry of the masters' log. */
    private static final int OFFER_CHARS = 256 << 10;

    private final Map<Change, CompletableFuture<Optional<TarnException>>> verdicts = new HashMap<>();
    private final Map<String, Change> pending = new LinkedHashMap<>();
    private List<Address> masters;
    private int position;
    private String lastId;
    private volatile String self;
    private Book confirmed;
    private Book view;
    private volatile long revision;

    Copy(Snapshot saved) {
        masters = saved.masters();
        position = saved.position();
        lastId = saved.lastId();
        self = saved.self();
        confirmed = new Book(saved.confirmed());
        saved.pending().forEach(change -> pending.put(change.id(), change));
        view = withPending();
    }

    synchronized Snapshot snapshot() {
        return new Snapshot(masters, position, lastId, self, confirmed.all(), List.copyOf(pending.values()));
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

    /** Applies a change here, or throws why not. The result is the masters' objection, once they have ordered it. */
    synchronized CompletableFuture<Optional<TarnException>> submit(Change change) {
        view.apply(change, Policies.LOCAL);
        changed();
        if (masters.isEmpty()) {
            return CompletableFuture.completedFuture(Optional.empty());
        }
        pending.put(change.id(), change);
        return verdicts.computeIfAbsent(change, waiting -> new CompletableFuture<>());
    }

    /** Takes back a change that the masters have not confirmed. */
    synchronized void retract(Change change) {
        pending.remove(change.id());
        verdicts.remove(change);
        refresh();
    }

    /** Follows other masters, or none. A network that shares no master with the last is not told of that one's nodes. */
    synchronized void follow(List<Address> next) {
        if (next.equals(masters)) {
            return;
        }
        if (Collections.disjoint(next, masters)) {
            startOver(policy -> next.isEmpty()
                    || !Policy.NODE_TYPES.contains(policy.type())
                    || policy.id().equals(self)
                    || policy.text(Policies.LEDGER).equals(Policies.LOCAL));
        }
        masters = List.copyOf(next);
        refresh();
    }

    synchronized Offer offer(String address) {
        List<Entry> entries = new ArrayList<>();
        int chars = 0;
        for (Iterator<Change> changes = pending.values().iterator(); changes.hasNext() && chars < OFFER_CHARS; ) {
            Entry entry = changes.next().entry();
            entries.add(entry);
            chars += entry.change().length();
        }
        return new Offer(LedgerSync.VERSION, position, lastId, address, entries);
    }

    /**
     * Applies the masters' entries, which follow a position. If that is not this copy's, the masters have lost their log,
     * and all that this copy knows is offered to them again.
     */
    synchronized void confirm(int from, List<Entry> entries) {
        if (from == position && entries.isEmpty()) {
            return;
        }
        List<Change> changes = entries.stream().map(Change::read).toList();
        if (from != position) {
            startOver(policy -> true);
        }
        for (Change change : changes) {
            Optional<TarnException> objection = attempt(confirmed, change, Policies.GLOBAL);
            position++;
            lastId = change.id();
            Optional.ofNullable(pending.remove(change.id()))
                    .map(verdicts::remove)
                    .ifPresent(verdict -> verdict.complete(objection));
        }
        refresh();
    }

    private void startOver(Predicate<Policy> carried) {
        List<Change> earlier = List.copyOf(pending.values());
        pending.clear();
        for (Policy policy : confirmed.all()) {
            if (carried.test(policy)) {
                Change again =
                        Change.of(policy.type().equals(Policies.TABLE) ? Change.Kind.GROW : Change.Kind.INSERT, policy);
                pending.put(again.id(), again);
            }
        }
        earlier.forEach(change -> pending.put(change.id(), change));
        confirmed = new Book(List.of());
        position = 0;
        lastId = "";
    }

    private void refresh() {
        view = withPending();
        changed();
    }

    /** A node that is alone has nobody to wait for: its view is what is confirmed. */
    private Book withPending() {
        Book book = masters.isEmpty() ? confirmed : new Book(confirmed.all());
        pending.values().forEach(change -> attempt(book, change, Policies.LOCAL));
        if (masters.isEmpty()) {
            pending.clear();
        }
        return book;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Callers hold the lock.
    private void changed() {
        revision++;
    }

    private static Optional<TarnException> attempt(Book book, Change change, String ledger) {
        try {
            book.apply(change, ledger);
            return Optional.empty();
        } catch (TarnException refused) {
            return Optional.of(refused);
        }
    }
}
