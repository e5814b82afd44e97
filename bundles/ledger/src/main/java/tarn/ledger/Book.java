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

/** A set of policies, and the rules by which changes alter it. The outcome depends on nothing else. Not thread-safe. */
final class Book {
    private final Map<String, Policy> byId = new LinkedHashMap<>();
    private final Map<TableName, String> tableIds = new HashMap<>();

    Book(Collection<Policy> policies) {
        policies.forEach(this::put);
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

    /**
     * Applies a change, or refuses it and changes nothing.
     *
     * @param ledger "global" once the masters have it, and "local" before
     */
    void apply(Change change, String ledger) {
        Policy policy = Policies.with(change.policy(), Policies.LEDGER, ledger);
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
        Policy next = settled(policy);
        tableIds.values().remove(old.id());
        put(next);
    }

    private void grow(Policy policy) {
        Policy known = table(TableName.of(policy.fields())).orElse(null);
        if (known == null) {
            insert(policy);
        } else {
            put(TablePolicy.merge(known, policy));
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
        byId.put(policy.id(), policy);
        if (policy.type().equals(Policies.TABLE)) {
            tableIds.put(TableName.of(policy.fields()), policy.id());
        }
    }

    private void remove(Policy policy) {
        byId.remove(policy.id());
        if (policy.type().equals(Policies.TABLE)) {
            tableIds.remove(TableName.of(policy.fields()));
        }
    }
}
