package tarn.ledger;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import tarn.api.data.Schema;
import tarn.api.ledger.Cluster;
import tarn.api.ledger.Policy;
import tarn.api.ledger.Topology;
import tarn.api.node.Settings;

/** Who holds what, derived from the copy and cached until it changes. */
@Component(
        immediate = true,
        service = {Topology.class, LedgerTopology.class})
public final class LedgerTopology implements Topology {
    private final NodeLedger ledger;
    private final Copy copy;
    private final Membership membership;
    private final OriginIds origins;
    private final Map<TableName, Parsed> schemas = new ConcurrentHashMap<>();
    private final Map<TableName, Published> published = new ConcurrentHashMap<>();
    private volatile Derived derived = new Derived(-1, new Layout(List.of(), List.of()), Optional.empty());

    private record Derived(long revision, Layout layout, Optional<Cluster> own) {}

    private record Parsed(Policy policy, Schema schema) {}

    /** Columns that a revision of the ledger is known to cover. Every commit asks. */
    private record Published(long revision, Schema schema) {}

    @Activate
    public LedgerTopology(@Reference NodeLedger ledger, @Reference Settings settings) {
        this.ledger = ledger;
        this.copy = ledger.copy();
        this.membership = ledger.membership();
        this.origins = new OriginIds(settings, membership.memberId());
    }

    Layout layout() {
        return derived().layout();
    }

    private Derived derived() {
        Derived known = derived;
        long revision = copy.revision();
        if (known.revision() != revision) {
            Layout layout = copy.read(Layout::of);
            known = new Derived(revision, layout, layout.clusterOf(memberId()));
            derived = known;
        }
        return known;
    }

    @Override
    public int memberId() {
        return membership.memberId();
    }

    @Override
    public List<Integer> origins() {
        return origins.all();
    }

    @Override
    public int origin() {
        return origins.current();
    }

    @Override
    public int renewOrigin() {
        return origins.renew();
    }

    @Override
    public LedgerState ledgerState() {
        Synchronizer synchronizer = ledger.synchronizer();
        if (!synchronizer.settled()) {
            return LedgerState.STARTING;
        }
        boolean answered = synchronizer.running() && synchronizer.trouble().isEmpty();
        return answered || copy.masters().isEmpty() ? LedgerState.CURRENT : LedgerState.STALE;
    }

    @Override
    public Optional<Cluster> ownCluster() {
        return derived().own();
    }

    @Override
    public List<Cluster> clusters() {
        return layout().clusters();
    }

    @Override
    public List<Cluster> clustersOf(String dbms, String table) {
        return layout().holders(new TableName(dbms, table));
    }

    @Override
    public Map<String, Set<String>> tables() {
        Map<String, Set<String>> tables = new TreeMap<>();
        for (Policy policy : ledger.policies(Policies.TABLE)) {
            TableName name = TableName.of(policy.fields());
            tables.computeIfAbsent(name.dbms(), missing -> new TreeSet<>()).add(name.table());
        }
        return tables;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // A policy that changes is a new object, and this is on every query's path.
    public Optional<Schema> schema(String dbms, String table) {
        TableName name = new TableName(dbms, table);
        Policy policy = copy.read(book -> book.table(name)).orElse(null);
        if (policy == null) {
            schemas.remove(name);
            return Optional.empty();
        }
        Parsed parsed = schemas.get(name);
        if (parsed == null || parsed.policy() != policy) {
            parsed = new Parsed(
                    policy,
                    parsed != null && parsed.policy().equals(policy) ? parsed.schema() : TablePolicy.schema(policy));
            schemas.put(name, parsed);
        }
        return Optional.of(parsed.schema());
    }

    @Override
    public void publish(String dbms, String table, Schema schema) {
        TableName name = new TableName(dbms, table);
        long before = copy.revision();
        if (new Published(before, schema).equals(published.get(name)) || !membership.operator()) {
            return;
        }
        Optional<Schema> known = schema(dbms, table);
        // The table policy in this copy may be gone at the masters, with the last cluster that they knew to hold it.
        boolean newHere = membership.hold(ownClusterId(), name);
        if (newHere || known.isEmpty() || !known.get().merge(schema).equals(known.get())) {
            membership.submit(Change.Kind.GROW, TablePolicy.of(name, schema));
        }
        if (copy.revision() != before) {
            ledger.synchronizer().wake();
        } else {
            published.put(name, new Published(before, schema));
        }
    }

    @Override
    public void mention(String dbms, String table, Set<String> keys) {
        List<String> known = untyped(dbms, table);
        List<String> unheard = schema(dbms, table).stream()
                .flatMap(schema -> keys.stream()
                        .filter(key -> !known.contains(key) && schema.find(key).isEmpty()))
                .toList();
        if (!unheard.isEmpty() && known.size() < TablePolicy.MOST_UNTYPED) {
            membership.submit(Change.Kind.GROW, TablePolicy.mentioning(new TableName(dbms, table), unheard));
            ledger.synchronizer().wake();
        }
    }

    @Override
    public List<String> untyped(String dbms, String table) {
        return copy.read(book -> book.table(new TableName(dbms, table)))
                .map(TablePolicy::untyped)
                .orElse(List.of());
    }

    @Override
    public void withdraw(String dbms, String table) {
        if (membership.operator()) {
            membership.submit(Change.Kind.WITHDRAW, Layout.holding(ownClusterId(), "", new TableName(dbms, table)));
            ledger.saveAndSend();
        }
    }

    @Override
    public void adopt(String operatorPolicyId) {
        membership.adopt(operatorPolicyId);
        ledger.saveAndSend();
    }

    /** Does not go through the layout, which would be derived anew for each of many new tables. */
    private String ownClusterId() {
        String id = ledger.find(copy.self())
                .map(self -> self.text(Policies.CLUSTER))
                .orElseGet(membership::join);
        return ledger.find(id).map(Layout::rootOf).orElse(id);
    }
}
