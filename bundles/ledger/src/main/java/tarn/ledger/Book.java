package tarn.ledger;

import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Policy;

/**
 * A set of policies with their history, and the rules by which changes alter it. The outcome depends on nothing else.
 * Not thread-safe.
 */
final class Book {
    private final Map<String, Policy> byId = new LinkedHashMap<>();
    private final Map<String, String> idsByKey = new HashMap<>();
    private final Map<TableName, String> tableIds = new HashMap<>();
    private final PolicyHistory history;

    /** The change that is being applied, which decides the versions of what it touches. */
    private Stamp stamp = (id, exists) -> PolicyVersion.NONE;

    @FunctionalInterface
    private interface Stamp {
        PolicyVersion of(String policyId, boolean exists);
    }

    Book() {
        this(List.of());
    }

    /** Policies whose history is unknown. */
    Book(Collection<Policy> policies) {
        this(policies, new PolicyHistory());
        idsByKey.keySet().forEach(key -> history.set(key, PolicyVersion.UNCONFIRMED));
    }

    Book(Collection<Policy> policies, PolicyHistory history) {
        this.history = history;
        policies.forEach(this::index);
    }

    Book copy() {
        Book copy = new Book(List.of(), history.copy());
        copy.byId.putAll(byId);
        copy.idsByKey.putAll(idsByKey);
        copy.tableIds.putAll(tableIds);
        return copy;
    }

    PolicyHistory history() {
        return history;
    }

    Optional<Policy> withKey(String key) {
        return Optional.ofNullable(idsByKey.get(key)).flatMap(this::find);
    }

    List<Policy> all() {
        return List.copyOf(byId.values());
    }

    List<Policy> ofType(String type) {
        return byId.values().stream()
                .filter(policy -> policy.type().equals(type))
                .toList();
    }

    Optional<Policy> find(String id) {
        return Optional.ofNullable(byId.get(id));
    }

    Optional<Policy> table(TableName name) {
        return Optional.ofNullable(tableIds.get(name)).flatMap(this::find);
    }

    /** Applies the next entry of the masters' log, and returns why it had no effect, if it had none. */
    Optional<TarnException> confirm(Change change) {
        history.begin(change);
        return attempt(change, Policies.GLOBAL);
    }

    Optional<TarnException> attempt(Change change, String ledger) {
        try {
            apply(change, ledger);
            return Optional.empty();
        } catch (TarnException refused) {
            return Optional.of(refused);
        }
    }

    /**
     * Applies a change, or refuses it and changes nothing.
     *
     * @param ledger "global" once the masters have it, and "local" before
     */
    void apply(Change change, String ledger) {
        Policy policy = Policies.with(change.policy(), Policies.LEDGER, ledger);
        PolicyHistory copied = change.copied();
        if (copied != null) {
            history.learnLogs(copied);
            copied.versions().forEach((key, version) -> merge(key, version, policy, copied));
            return;
        }
        PolicyVersion seen = change.seen();
        PolicyVersion current = history.of(policy.id());
        // What cannot be done at all is refused in plainer words below.
        boolean possible =
                change.kind() == Change.Kind.WITHDRAW || current.exists() != (change.kind() == Change.Kind.INSERT);
        if (seen != null && current.after(seen) && possible) {
            throw new TarnException(
                    ErrorCode.BUSY,
                    "The policy " + policy.id() + " was changed by another node meanwhile. Look at it, and try again.");
        }
        String log = seen == null ? history.log() : seen.log();
        stamp = (id, exists) -> (seen != null && id.equals(policy.id()) && seen.after(current) ? seen : history.of(id))
                .next(exists, log);
        perform(change, policy);
    }

    /** Whether a change was refused only because its author had not seen the policy's latest version. */
    static boolean outdated(TarnException refusal) {
        return refusal.code() == ErrorCode.BUSY;
    }

    /** Applies a change that no master will put in order, which must not outrank one that the masters have. */
    void applyAlone(Change change) {
        stamp = (id, exists) -> exists ? PolicyVersion.UNCONFIRMED : PolicyVersion.NONE;
        perform(change, Policies.with(change.policy(), Policies.LEDGER, Policies.LOCAL));
    }

    /** Takes a policy out, as if it had never been heard of. */
    void forget(Policy policy) {
        unindex(policy);
        history.set(PolicyHistory.keyOf(policy.id()), PolicyVersion.NONE);
    }

    /** Keeps the later of this book's and a copy's version of a policy. */
    private void merge(String key, PolicyVersion offered, Policy policy, PolicyHistory copy) {
        PolicyVersion current = history.get(key);
        Policy known = withKey(key).orElse(null);
        if (current.after(offered)) {
            return;
        }
        Policy table = known != null && offered.exists() && bothTables(known, policy) ? known : null;
        boolean later = offered.after(current);
        // Masters that lost their log count anew, so what they have confirmed since can have the lower version.
        boolean keep = history.madeSince(current, copy) && (later || table == null);
        if (keep || !later) {
            history.set(key, keep ? offered.next(current.exists(), history.log()) : current);
            if (table != null) {
                index(TablePolicy.merge(table, policy));
            }
        } else if (offered.exists()) {
            take(policy, offered, copy);
        } else {
            Optional.ofNullable(known).ifPresent(this::unindex);
            history.set(key, offered);
        }
    }

    private static boolean bothTables(Policy known, Policy policy) {
        return known.type().equals(Policies.TABLE)
                && policy.type().equals(Policies.TABLE)
                && TableName.of(known.fields()).equals(TableName.of(policy.fields()));
    }

    private void take(Policy policy, PolicyVersion version, PolicyHistory copy) {
        String key = PolicyHistory.keyOf(policy.id());
        if (policy.address().isPresent()
                && ofType(policy.type()).stream()
                        .anyMatch(node -> replaces(node, policy) && history.madeSince(history.of(node.id()), copy))) {
            withKey(key).ifPresent(this::unindex);
            history.set(key, version.next(false, history.log()));
            return;
        }
        Optional<Policy> namesake = policy.type().equals(Policies.TABLE)
                ? table(TableName.of(policy.fields()))
                        .filter(other -> !other.id().equals(policy.id()))
                : Optional.empty();
        if (namesake.isPresent()) {
            index(TablePolicy.merge(namesake.get(), policy));
        } else {
            index(settled(policy));
            history.set(key, version);
        }
    }

    private void perform(Change change, Policy policy) {
        switch (change.kind()) {
            case INSERT -> insert(policy);
            case UPDATE -> update(policy);
            case DROP -> remove(existing(policy.id()));
            case GROW -> grow(policy);
            case JOIN -> join(policy);
            case WITHDRAW -> withdraw(policy);
        }
    }

    private void insert(Policy policy) {
        if (byId.containsKey(policy.id())) {
            throw new TarnException(
                    ErrorCode.DUPLICATE_POLICY,
                    "Duplicate policy: the ledger already has one with the id " + policy.id()
                            + ". To change it, use: blockchain update");
        }
        put(settled(policy));
    }

    private void update(Policy policy) {
        Policy old = existing(policy.id());
        if (!old.type().equals(policy.type())) {
            throw Policies.bad("The policy " + policy.id() + " is of type " + old.type() + ", which cannot change.");
        }
        put(settled(policy));
    }

    private void grow(Policy policy) {
        Policy known = table(TableName.of(policy.fields())).orElse(null);
        if (known == null) {
            insert(policy);
        } else {
            // Columns only add up, so copies of one version are joined, and growing needs no new one.
            index(TablePolicy.merge(known, policy));
            String log = stamp.of(known.id(), true).log();
            history.set(PolicyHistory.keyOf(known.id()), history.of(known.id()).on(log));
        }
    }

    private void join(Policy node) {
        ofType(node.type()).stream().filter(other -> replaces(node, other)).forEach(this::remove);
        Map<String, Object> fields =
                new LinkedHashMap<>(find(node.id()).orElse(node).fields());
        fields.putAll(node.fields());
        put(settled(new Policy(node.type(), Collections.unmodifiableMap(fields))));
    }

    /** A wiped node comes back under a new id. Another site that merely had the address must still be missed. */
    private static boolean replaces(Policy node, Policy other) {
        return !other.id().equals(node.id())
                && other.address().equals(node.address())
                && (other.text("name").equals(node.text("name"))
                        || other.text(Policies.CLUSTER).equals(node.text(Policies.CLUSTER)));
    }

    private void withdraw(Policy holding) {
        TableName table = TableName.heldBy(holding).get(0);
        boolean heldElsewhere = false;
        for (Policy cluster : ofType(Policies.CLUSTER)) {
            List<TableName> held = TableName.heldBy(cluster);
            if (!held.contains(table)) {
                continue;
            }
            if (!Layout.rootOf(cluster).equals(Layout.rootOf(holding))) {
                heldElsewhere = true;
            } else if (held.size() == 1 && !Layout.rootOf(cluster).equals(cluster.id())) {
                remove(cluster);
            } else {
                put(Layout.listing(
                        cluster,
                        held.stream().filter(other -> !other.equals(table)).toList()));
            }
        }
        if (!heldElsewhere) {
            table(table).ifPresent(this::remove);
        }
    }

    /** Applies what must hold between policies: one per table, one per member id, and one main per cluster. */
    private Policy settled(Policy policy) {
        if (policy.type().equals(Policies.TABLE)) {
            TableName name = TableName.of(policy.fields());
            String other = tableIds.getOrDefault(name, policy.id());
            if (!other.equals(policy.id())) {
                throw new TarnException(
                        ErrorCode.DUPLICATE_POLICY,
                        "Duplicate policy: the table " + name + " already has the policy " + other
                                + ". To change it, use: blockchain update");
            }
        }
        return policy.type().equals(Policies.OPERATOR) ? settledOperator(policy) : policy;
    }

    private Policy settledOperator(Policy operator) {
        List<Policy> others = ofType(Policies.OPERATOR).stream()
                .filter(other -> !other.id().equals(operator.id()))
                .toList();
        Set<String> taken = others.stream().map(other -> other.text("member")).collect(Collectors.toSet());
        String member = operator.text("member");
        if (taken.contains(member)) {
            throw new TarnException(
                    ErrorCode.DUPLICATE_POLICY,
                    "Another operator has the member id " + member + ". Leave 'member' out.");
        }
        int id = member.isEmpty() ? 1 : Integer.parseInt(member);
        while (taken.contains(Integer.toString(id))) {
            id++;
        }
        boolean mainTaken = others.stream()
                .anyMatch(other ->
                        Policies.main(other) && other.text(Policies.CLUSTER).equals(operator.text(Policies.CLUSTER)));
        boolean wanted = operator.text("main").isEmpty() || Policies.main(operator);
        return Policies.with(operator, "member", id, "main", wanted && !mainTaken);
    }

    private Policy existing(String id) {
        return find(id).orElseThrow(
                        () -> Policies.bad("No policy has the id " + id + ". List them with: blockchain get *"));
    }

    private void put(Policy policy) {
        history.set(PolicyHistory.keyOf(policy.id()), stamp.of(policy.id(), true));
        index(policy);
    }

    private void remove(Policy policy) {
        history.set(PolicyHistory.keyOf(policy.id()), stamp.of(policy.id(), false));
        unindex(policy);
    }

    private void index(Policy policy) {
        Policy old = byId.put(policy.id(), policy);
        if (old == null) {
            idsByKey.put(PolicyHistory.keyOf(policy.id()), policy.id());
        } else if (old.type().equals(Policies.TABLE)) {
            tableIds.remove(TableName.of(old.fields()));
        }
        if (policy.type().equals(Policies.TABLE)) {
            tableIds.put(TableName.of(policy.fields()), policy.id());
        }
    }

    private void unindex(Policy policy) {
        byId.remove(policy.id());
        idsByKey.remove(PolicyHistory.keyOf(policy.id()));
        if (policy.type().equals(Policies.TABLE)) {
            tableIds.remove(TableName.of(policy.fields()));
        }
    }
}
