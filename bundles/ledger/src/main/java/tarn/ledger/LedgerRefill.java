package tarn.ledger;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tarn.api.ledger.Policy;

/** The changes that teach a log what a copy of the ledger knows and it does not. */
final class LedgerRefill {
    private static final int DROPS_PER_CHANGE = 1_000;

    private final Book copy;
    private final Book log;
    private final boolean sameLog;
    private final List<Change> changes = new ArrayList<>();

    private LedgerRefill(Book copy, Book log, boolean sameLog) {
        this.copy = copy;
        this.log = log;
        this.sameLog = sameLog;
    }

    /** The changes that make a log's own policies, versions and drops from nothing. There is at least one. */
    static List<Change> whole(Book book) {
        LedgerRefill refill = new LedgerRefill(book, new Book(), true);
        refill.add(Change.Kind.DROP, Policies.named(""), Map.of());
        refill.addDrops();
        book.all().forEach(refill::addPolicy);
        return refill.changes;
    }

    /**
     * What a node offers to a log that it has read from the start.
     *
     * @param self the id of the node's own policy
     * @param moved whether the node has changed masters, so that the log may be another network's
     */
    static List<Change> missing(Book copy, Book log, String self, boolean moved) {
        // Another network's versions and drops say nothing about this one's policies.
        Set<String> logs = log.history().logs();
        boolean stranger = moved && Collections.disjoint(copy.history().logs(), logs);
        boolean versionsCount = !stranger || logs.size() <= 1;
        LedgerRefill refill = new LedgerRefill(versionsCount ? copy : new Book(copy.all()), log, false);
        refill.addDrops();
        Set<String> held = heldBy(copy, self);
        for (Policy policy : copy.all()) {
            boolean unheard = stranger || policy.text(Policies.LEDGER).equals(Policies.LOCAL);
            if (unheard && held.contains(policy.id())) {
                boolean table = policy.type().equals(Policies.TABLE);
                refill.changes.add(Change.of(table ? Change.Kind.GROW : Change.Kind.INSERT, policy));
            } else {
                refill.addPolicy(policy);
            }
        }
        return refill.changes;
    }

    /** The policies of a node's cluster and its tables. The node has those rows, whatever a network once dropped. */
    private static Set<String> heldBy(Book copy, String self) {
        String own = copy.find(self).map(node -> node.text(Policies.CLUSTER)).orElse("");
        String root = copy.find(own).map(Layout::rootOf).orElse(own);
        Set<String> ids = new HashSet<>();
        for (Policy cluster : copy.ofType(Policies.CLUSTER)) {
            if (Layout.rootOf(cluster).equals(root)) {
                ids.add(cluster.id());
                TableName.heldBy(cluster).forEach(name -> copy.table(name).ifPresent(table -> ids.add(table.id())));
            }
        }
        return ids;
    }

    /** Drops go first, since they may free a table's name or a member id for the policies that follow. */
    private void addDrops() {
        Map<String, PolicyVersion> drops = new LinkedHashMap<>();
        copy.history().versions().forEach((key, version) -> {
            if (version.exists() || !version.after(log.history().get(key))) {
                return;
            }
            log.withKey(key)
                    .ifPresentOrElse(
                            stale -> add(Change.Kind.DROP, Policies.named(stale.id()), Map.of(key, version)),
                            () -> drops.put(key, version));
            if (drops.size() == DROPS_PER_CHANGE) {
                add(Change.Kind.DROP, Policies.named(""), drops);
                drops.clear();
            }
        });
        if (!drops.isEmpty()) {
            add(Change.Kind.DROP, Policies.named(""), drops);
        }
    }

    private void addPolicy(Policy policy) {
        String key = PolicyHistory.keyOf(policy.id());
        PolicyVersion own = copy.history().get(key);
        PolicyVersion logged = log.history().get(key);
        Policy known = log.withKey(key).orElse(null);
        if (own.after(logged) || (!logged.after(own) && !policy.equals(known))) {
            Change.Kind kind = known != null && own.after(logged) ? Change.Kind.UPDATE : Change.Kind.INSERT;
            add(kind, policy, Map.of(key, own));
        }
    }

    private void add(Change.Kind kind, Policy policy, Map<String, PolicyVersion> versions) {
        changes.add(Change.of(kind, policy).copying(copy.history().excerpt(versions, sameLog)));
    }
}
