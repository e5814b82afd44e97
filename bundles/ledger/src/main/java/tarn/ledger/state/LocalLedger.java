package tarn.ledger.state;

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
import tarn.api.ledger.LedgerSyncProtocol.LogEntry;
import tarn.api.ledger.LedgerSyncProtocol.SyncRequest;
import tarn.api.ledger.Policy;
import tarn.api.net.Address;
import tarn.ledger.policy.PolicyFields;
import tarn.ledger.policy.PolicyTableName;

/** This node's copy of the ledger: the policies that the masters have confirmed, plus its own pending changes. */
public final class LocalLedger {
    private static final Logger LOG = LoggerFactory.getLogger(LocalLedger.class);

    /** These keep a request well within one Raft entry, and within the tail of the log that is never compacted. */
    private static final int MAX_REQUEST_CHARS = 256 << 10;

    private static final int MAX_REQUEST_ENTRIES = 256;

    private final Map<String, CompletableFuture<Optional<TarnException>>> outcomesById = new HashMap<>();
    private final Map<String, PolicyChange> pending = new LinkedHashMap<>();
    private List<Address> masters;
    private LedgerPosition position;
    private boolean mastersChanged;
    private volatile String ownPolicyId;
    private PolicySet confirmed;
    private PolicySet view;
    private volatile long revision;

    LocalLedger(LedgerSnapshot saved) {
        masters = saved.masters();
        position = saved.position();
        mastersChanged = saved.mastersChanged();
        ownPolicyId = saved.ownPolicyId();
        confirmed = saved.confirmed().copy();
        saved.pending().forEach(change -> pending.put(change.id(), change));
        view = applyPending();
    }

    synchronized LedgerSnapshot snapshot() {
        return new LedgerSnapshot(
                masters, position, mastersChanged, ownPolicyId, confirmed.copy(), List.copyOf(pending.values()));
    }

    /** Reads the policies, pending changes included. */
    public synchronized <T> T read(Function<PolicySet, T> reader) {
        return reader.apply(view);
    }

    public synchronized List<Policy> all() {
        return view.all();
    }

    public synchronized List<Policy> ofType(String type) {
        return view.ofType(type);
    }

    public synchronized Optional<Policy> find(String id) {
        return view.find(id);
    }

    public synchronized Optional<Policy> findTable(PolicyTableName name) {
        return view.findTable(name);
    }

    /** The policy that describes this node. */
    public synchronized Optional<Policy> ownPolicy() {
        return view.find(ownPolicyId);
    }

    public long revision() {
        return revision;
    }

    public String ownPolicyId() {
        return ownPolicyId;
    }

    public synchronized void setOwnPolicyId(String policyId) {
        ownPolicyId = policyId;
        incrementRevision();
    }

    public synchronized List<Address> masters() {
        return masters;
    }

    public synchronized int pendingCount() {
        return pending.size();
    }

    /**
     * Submits a change that the node makes itself. Additions are always valid. Updates and removals may be based on
     * stale data, so they carry a version.
     */
    synchronized CompletableFuture<Optional<TarnException>> submit(PolicyChange change) {
        return switch (change.kind()) {
            case INSERT, GROW, JOIN -> enqueue(change);
            case UPDATE, DROP, WITHDRAW -> submitIfCurrent(change);
        };
    }

    /** Like {@link #submit}, without waiting for the outcome. */
    @SuppressWarnings("FutureReturnValueIgnored") // The next round notices and repairs what the masters reject.
    public void submitOwn(ChangeKind kind, Policy policy) {
        submit(PolicyChange.of(kind, policy));
    }

    /** Submits a change that the masters reject if they know a later version of its policy. */
    public synchronized CompletableFuture<Optional<TarnException>> submitIfCurrent(PolicyChange change) {
        PolicyHistory history = view.history();
        return enqueue(
                change.withBaseVersion(history.versionOf(change.policy().id()).onLog(history.logId())));
    }

    /**
     * Applies a change locally, or throws. The future completes when the masters have ordered it: empty, or with their
     * rejection.
     */
    private CompletableFuture<Optional<TarnException>> enqueue(PolicyChange change) {
        if (masters.isEmpty()) {
            view.applyStandalone(change);
            incrementRevision();
            return CompletableFuture.completedFuture(Optional.empty());
        }
        view.apply(change, PolicyFields.LOCAL);
        incrementRevision();
        pending.put(change.id(), change);
        return outcomesById.computeIfAbsent(change.id(), waiting -> new CompletableFuture<>());
    }

    /** Takes back a change that the masters have not confirmed. */
    public synchronized void retract(PolicyChange change) {
        pending.remove(change.id());
        outcomesById.remove(change.id());
        rebuildView();
    }

    /** Switches to other masters, or to none. If they are all new, the old network's nodes are not offered to them. */
    public synchronized void follow(List<Address> next) {
        if (next.equals(masters)) {
            return;
        }
        if (Collections.disjoint(next, masters)) {
            position = LedgerPosition.START;
            mastersChanged |= !masters.isEmpty();
            if (!masters.isEmpty() && !next.isEmpty()) {
                forgetOtherNodes();
            }
        }
        masters = List.copyOf(next);
        rebuildView();
    }

    private void forgetOtherNodes() {
        Predicate<Policy> other = policy ->
                Policy.NODE_TYPES.contains(policy.type()) && !policy.id().equals(ownPolicyId);
        confirmed.all().stream().filter(other).forEach(confirmed::forget);
        pending.values().removeIf(change -> change.copiedHistory() != null && other.test(change.policy()));
    }

    /**
     * Builds the next request to a master. Pending changes depend on the confirmed policies, so they are left out until
     * those have been reconciled with the masters' log.
     */
    public synchronized SyncRequest nextSyncRequest(String address) {
        List<LogEntry> entries = new ArrayList<>();
        Iterator<PolicyChange> changes = needsReconciliation()
                ? Collections.emptyIterator()
                : pending.values().iterator();
        for (int chars = 0; changes.hasNext() && chars < MAX_REQUEST_CHARS && entries.size() < MAX_REQUEST_ENTRIES; ) {
            LogEntry entry = changes.next().toEntry();
            entries.add(entry);
            chars += entry.change().length();
        }
        return position.toSyncRequest(address, entries);
    }

    private boolean needsReconciliation() {
        return position.entries() == 0 && !confirmed.history().versions().isEmpty();
    }

    /**
     * Applies the masters' entries. If they start from the beginning of a log, they replace the confirmed policies, and
     * whatever is newer in this copy becomes pending.
     *
     * @param from the position that the entries follow
     * @return whether the log was read from its beginning
     */
    public synchronized boolean applyConfirmed(int from, List<LogEntry> entries, String mark) {
        boolean fromStart = from != position.entries() || needsReconciliation();
        if (!fromStart && entries.isEmpty()) {
            position = position.after(entries, mark);
            return false;
        }
        List<PolicyChange> changes =
                entries.stream().map(PolicyChange::fromEntry).toList();
        PolicySet before = confirmed;
        if (fromStart) {
            confirmed = new PolicySet();
            position = LedgerPosition.START;
        }
        Map<String, Optional<TarnException>> outcomes = new HashMap<>();
        for (PolicyChange change : changes) {
            Optional<TarnException> rejection = confirmed.applyConfirmed(change);
            if (pending.remove(change.id()) != null) {
                outcomes.put(change.id(), rejection);
                rejection.filter(refusal -> change.baseVersion() != null).ifPresent(refusal -> {
                    LOG.info("The masters refused a change: {}", refusal.getMessage());
                });
            }
        }
        position = position.after(entries, mark);
        if (fromStart) {
            List<PolicyChange> later = List.copyOf(pending.values());
            pending.clear();
            LedgerRefill.missingChanges(before, confirmed, ownPolicyId, mastersChanged)
                    .forEach(change -> pending.put(change.id(), change));
            later.forEach(change -> pending.put(change.id(), change));
        }
        mastersChanged = false;
        rebuildView();
        outcomes.forEach((id, rejection) ->
                Optional.ofNullable(outcomesById.remove(id)).ifPresent(outcome -> outcome.complete(rejection)));
        return fromStart;
    }

    private void rebuildView() {
        view = applyPending();
        incrementRevision();
    }

    /** Returns the confirmed policies with the pending changes applied. Without masters, that confirms them. */
    private PolicySet applyPending() {
        PolicySet policies = confirmed.copy();
        pending.values().forEach(change -> policies.tryApply(change, PolicyFields.LOCAL));
        if (masters.isEmpty()) {
            pending.clear();
            confirmed = policies;
        }
        return policies;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Callers hold the lock.
    private void incrementRevision() {
        revision++;
    }
}
