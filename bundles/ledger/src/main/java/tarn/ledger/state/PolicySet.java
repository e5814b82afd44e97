package tarn.ledger.state;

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
import tarn.ledger.policy.ClusterPolicy;
import tarn.ledger.policy.PolicyFields;
import tarn.ledger.policy.PolicyTableName;
import tarn.ledger.policy.TablePolicy;

/**
 * A set of policies with their versions, and the rules for applying a change to it. The rules are deterministic, so
 * nodes that apply the same changes hold the same policies. Not thread-safe.
 */
public final class PolicySet {
    private final Map<String, Policy> byId = new LinkedHashMap<>();
    private final Map<String, String> idsByKey = new HashMap<>();
    private final Map<PolicyTableName, String> tableIds = new HashMap<>();
    private final PolicyHistory history;

    /** Set for each change. It gives the new version of every policy that the change touches. */
    private VersionAssigner nextVersion = (id, exists) -> PolicyVersion.NONE;

    @FunctionalInterface
    private interface VersionAssigner {
        PolicyVersion of(String policyId, boolean exists);
    }

    PolicySet() {
        this(List.of());
    }

    /** Creates a set of policies whose versions are unknown. */
    PolicySet(Collection<Policy> policies) {
        this(policies, new PolicyHistory());
        idsByKey.keySet().forEach(key -> history.set(key, PolicyVersion.UNCONFIRMED));
    }

    PolicySet(Collection<Policy> policies, PolicyHistory history) {
        this.history = history;
        policies.forEach(this::index);
    }

    PolicySet copy() {
        PolicySet copy = new PolicySet(List.of(), history.copy());
        copy.byId.putAll(byId);
        copy.idsByKey.putAll(idsByKey);
        copy.tableIds.putAll(tableIds);
        return copy;
    }

    PolicyHistory history() {
        return history;
    }

    Optional<Policy> findByKey(String key) {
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

    /** Returns a cluster's root policy and its child policies. */
    public List<Policy> ofCluster(String clusterId) {
        return ofType(PolicyFields.CLUSTER).stream()
                .filter(policy -> ClusterPolicy.rootOf(policy).equals(clusterId))
                .toList();
    }

    /** Resolves the id of a root or a child policy to the cluster's id. An unknown id is returned as it is. */
    public String clusterIdOf(String policyId) {
        return find(policyId).map(ClusterPolicy::rootOf).orElse(policyId);
    }

    /** Returns a cluster's name, or its id if it has no policy. */
    public String clusterName(String clusterId) {
        return find(clusterId).map(cluster -> cluster.text("name")).orElse(clusterId);
    }

    Optional<Policy> find(String id) {
        return Optional.ofNullable(byId.get(id));
    }

    public Optional<Policy> findTable(PolicyTableName name) {
        return Optional.ofNullable(tableIds.get(name)).flatMap(this::find);
    }

    /** The generation that a table has, or would be born into. */
    public int generationOf(PolicyTableName name) {
        return findTable(name).map(TablePolicy::generation).orElseGet(() -> history.endedGenerations(name));
    }

    /** Applies the next entry of the masters' log. Returns the reason if it is rejected. */
    Optional<TarnException> applyConfirmed(PolicyChange change) {
        history.initLogId(change);
        return tryApply(change, PolicyFields.GLOBAL);
    }

    Optional<TarnException> tryApply(PolicyChange change, String scope) {
        try {
            apply(change, scope);
            return Optional.empty();
        } catch (TarnException refused) {
            return Optional.of(refused);
        }
    }

    /**
     * Applies a change, or throws and changes nothing.
     *
     * @param scope the policy's {@code ledger} field: "global" once the masters have confirmed it, and "local" before
     */
    void apply(PolicyChange change, String scope) {
        Policy policy = PolicyFields.with(change.policy(), PolicyFields.LEDGER, scope);
        PolicyHistory copied = change.copiedHistory();
        if (copied != null) {
            history.addKnownLogs(copied);
            copied.versions().forEach((key, version) -> mergeVersion(key, version, policy, copied));
            return;
        }
        PolicyVersion baseVersion = change.baseVersion();
        PolicyVersion current = history.versionOf(policy.id());
        // A duplicate insert, or a change to a missing policy, gets a more specific error from execute().
        boolean possible =
                change.kind() == ChangeKind.WITHDRAW || current.exists() != (change.kind() == ChangeKind.INSERT);
        if (baseVersion != null && current.isAfter(baseVersion) && possible) {
            throw new TarnException(
                    ErrorCode.BUSY,
                    "The policy " + policy.id() + " was changed by another node meanwhile. Check it, and try again.");
        }
        Policy before = byId.get(policy.id());
        String log = baseVersion == null ? history.logId() : baseVersion.logId();
        nextVersion = (id, exists) -> (baseVersion != null && id.equals(policy.id()) && baseVersion.isAfter(current)
                        ? baseVersion
                        : history.versionOf(id))
                .next(exists, log);
        execute(change, policy);
        TableGenerations.recordEnd(
                this, change.kind(), change.kind() == ChangeKind.DROP && before != null ? before : policy);
    }

    /** Whether a change was rejected only because its author had not seen the policy's latest version. */
    public static boolean isVersionConflict(TarnException refusal) {
        return refusal.code() == ErrorCode.BUSY;
    }

    /** Applies a change on a node without masters. Its version loses to any that masters have confirmed. */
    void applyStandalone(PolicyChange change) {
        nextVersion = (id, exists) -> exists ? PolicyVersion.UNCONFIRMED : PolicyVersion.NONE;
        execute(change, PolicyFields.with(change.policy(), PolicyFields.LEDGER, PolicyFields.LOCAL));
    }

    /** Removes a policy without leaving a tombstone. */
    void forget(Policy policy) {
        unindex(policy);
        history.set(PolicyHistory.keyOf(policy.id()), PolicyVersion.NONE);
    }

    /** Merges a version from another copy of the ledger. The later version wins. */
    private void mergeVersion(String key, PolicyVersion offered, Policy policy, PolicyHistory offeredHistory) {
        PolicyVersion current = history.get(key);
        Policy known = findByKey(key).orElse(null);
        if (current.isAfter(offered)) {
            return;
        }
        Policy table = known != null && offered.exists() && describeSameTable(known, policy) ? known : null;
        boolean offeredIsLater = offered.isAfter(current);
        // Masters that lost their log restart the versions, so a newer change can have the lower version.
        boolean keepOwn = history.isFromLogUnknownTo(current, offeredHistory) && (offeredIsLater || table == null);
        if (keepOwn || !offeredIsLater) {
            history.set(key, keepOwn ? offered.next(current.exists(), history.logId()) : current);
            if (table != null) {
                index(TablePolicy.merge(table, policy));
            }
        } else if (offered.exists()) {
            acceptCopied(policy, offered, offeredHistory);
        } else {
            Optional.ofNullable(known).ifPresent(this::unindex);
            history.set(key, offered);
        }
    }

    private static boolean describeSameTable(Policy known, Policy policy) {
        return known.type().equals(PolicyFields.TABLE)
                && policy.type().equals(PolicyFields.TABLE)
                && PolicyTableName.of(known.fields()).equals(PolicyTableName.of(policy.fields()));
    }

    private void acceptCopied(Policy policy, PolicyVersion version, PolicyHistory offeredHistory) {
        String key = PolicyHistory.keyOf(policy.id());
        if (policy.address().isPresent()
                && ofType(policy.type()).stream()
                        .anyMatch(node -> replaces(node, policy)
                                && history.isFromLogUnknownTo(history.versionOf(node.id()), offeredHistory))) {
            findByKey(key).ifPresent(this::unindex);
            history.set(key, version.next(false, history.logId()));
            return;
        }
        Optional<Policy> sameTable = policy.type().equals(PolicyFields.TABLE)
                ? findTable(PolicyTableName.of(policy.fields()))
                        .filter(other -> !other.id().equals(policy.id()))
                : Optional.empty();
        if (sameTable.isPresent()) {
            index(TablePolicy.merge(sameTable.get(), policy));
        } else {
            index(enforceConstraints(policy));
            history.set(key, version);
        }
    }

    private void execute(PolicyChange change, Policy policy) {
        switch (change.kind()) {
            case INSERT -> insert(TableGenerations.declared(this, policy));
            case UPDATE -> update(policy);
            case DROP -> remove(requireExisting(policy.id()));
            case GROW -> growTable(policy);
            case JOIN -> joinNode(policy);
            case WITHDRAW -> withdrawTable(policy);
        }
    }

    private void insert(Policy policy) {
        if (byId.containsKey(policy.id())) {
            throw new TarnException(
                    ErrorCode.DUPLICATE_POLICY,
                    "Duplicate policy: the ledger already has one with the id " + policy.id()
                            + ". To change it, use: blockchain update");
        }
        put(enforceConstraints(policy));
    }

    private void update(Policy policy) {
        Policy old = requireExisting(policy.id());
        if (!old.type().equals(policy.type())) {
            throw PolicyFields.badPolicy(
                    "The policy " + policy.id() + " is of type " + old.type() + ", which cannot change.");
        }
        put(enforceConstraints(policy));
    }

    private void growTable(Policy policy) {
        Policy known = findTable(PolicyTableName.of(policy.fields())).orElse(null);
        if (known == null) {
            insert(TablePolicy.inGeneration(policy, generationOf(PolicyTableName.of(policy.fields()))));
        } else {
            // Columns are only ever added and equal versions are merged, so adding columns needs no new version.
            index(TablePolicy.merge(known, policy));
            String log = nextVersion.of(known.id(), true).logId();
            history.set(
                    PolicyHistory.keyOf(known.id()),
                    history.versionOf(known.id()).onLog(log));
        }
    }

    private void joinNode(Policy node) {
        ofType(node.type()).stream().filter(other -> replaces(node, other)).forEach(this::remove);
        Map<String, Object> fields =
                new LinkedHashMap<>(find(node.id()).orElse(node).fields());
        fields.putAll(node.fields());
        put(enforceConstraints(new Policy(node.type(), Collections.unmodifiableMap(fields))));
    }

    /**
     * Whether a joining node replaces another. A wiped node comes back at the same address under a new id. A different
     * site that merely had that address keeps its policy, so that queries report it as missing.
     */
    private static boolean replaces(Policy node, Policy other) {
        return !other.id().equals(node.id())
                && other.address().equals(node.address())
                && (other.text("name").equals(node.text("name"))
                        || other.text(PolicyFields.CLUSTER).equals(node.text(PolicyFields.CLUSTER)));
    }

    private void withdrawTable(Policy holding) {
        PolicyTableName table = PolicyTableName.listedIn(holding).get(0);
        boolean heldElsewhere = false;
        for (Policy cluster : ofType(PolicyFields.CLUSTER)) {
            List<PolicyTableName> tables = PolicyTableName.listedIn(cluster);
            if (!tables.contains(table)) {
                continue;
            }
            if (!ClusterPolicy.rootOf(cluster).equals(ClusterPolicy.rootOf(holding))) {
                heldElsewhere = true;
            } else if (tables.size() == 1 && !ClusterPolicy.rootOf(cluster).equals(cluster.id())) {
                remove(cluster);
            } else {
                put(ClusterPolicy.withTables(
                        cluster,
                        tables.stream().filter(other -> !other.equals(table)).toList()));
            }
        }
        if (!heldElsewhere) {
            findTable(table)
                    .filter(policy -> !TableGenerations.outlives(policy, holding))
                    .ifPresent(this::remove);
        }
    }

    /** Enforces one policy per table, one operator per member id, and one main operator per cluster. */
    private Policy enforceConstraints(Policy policy) {
        if (policy.type().equals(PolicyFields.TABLE)) {
            PolicyTableName name = PolicyTableName.of(policy.fields());
            String other = tableIds.getOrDefault(name, policy.id());
            if (!other.equals(policy.id())) {
                throw new TarnException(
                        ErrorCode.DUPLICATE_POLICY,
                        "Duplicate policy: the table " + name + " already has the policy " + other
                                + ". To change it, use: blockchain update");
            }
        }
        return policy.type().equals(PolicyFields.OPERATOR) ? assignMemberAndMain(policy) : policy;
    }

    private Policy assignMemberAndMain(Policy operator) {
        List<Policy> others = ofType(PolicyFields.OPERATOR).stream()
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
                .anyMatch(other -> PolicyFields.isMain(other)
                        && other.text(PolicyFields.CLUSTER).equals(operator.text(PolicyFields.CLUSTER)));
        boolean wantsMain = operator.text("main").isEmpty() || PolicyFields.isMain(operator);
        return PolicyFields.with(operator, "member", id, "main", wantsMain && !mainTaken);
    }

    private Policy requireExisting(String id) {
        return find(id).orElseThrow(() ->
                PolicyFields.badPolicy("No policy has the id " + id + ". List them with: blockchain get *"));
    }

    private void put(Policy policy) {
        history.set(PolicyHistory.keyOf(policy.id()), nextVersion.of(policy.id(), true));
        index(policy);
    }

    private void remove(Policy policy) {
        history.set(PolicyHistory.keyOf(policy.id()), nextVersion.of(policy.id(), false));
        unindex(policy);
    }

    private void index(Policy policy) {
        Policy old = byId.put(policy.id(), policy);
        if (old == null) {
            idsByKey.put(PolicyHistory.keyOf(policy.id()), policy.id());
        } else if (old.type().equals(PolicyFields.TABLE)) {
            tableIds.remove(PolicyTableName.of(old.fields()));
        }
        if (policy.type().equals(PolicyFields.TABLE)) {
            tableIds.put(PolicyTableName.of(policy.fields()), policy.id());
        }
    }

    private void unindex(Policy policy) {
        byId.remove(policy.id());
        idsByKey.remove(PolicyHistory.keyOf(policy.id()));
        if (policy.type().equals(PolicyFields.TABLE)) {
            tableIds.remove(PolicyTableName.of(policy.fields()));
        }
    }
}
