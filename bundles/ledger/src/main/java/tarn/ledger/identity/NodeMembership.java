package tarn.ledger.identity;

import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.http.HttpListeners;
import tarn.api.ledger.Policy;
import tarn.api.net.Address;
import tarn.api.node.Launch;
import tarn.api.node.Settings;
import tarn.api.node.Variables;
import tarn.kit.io.ContentHash;
import tarn.ledger.policy.ClusterPolicy;
import tarn.ledger.policy.PolicyFields;
import tarn.ledger.policy.PolicyTableName;
import tarn.ledger.state.ChangeKind;
import tarn.ledger.state.ClusterLayout;
import tarn.ledger.state.LocalLedger;

/** Keeps this node's own policies up to date: its address, member id, cluster and that cluster's tables. */
public final class NodeMembership {
    private static final Logger LOG = LoggerFactory.getLogger(NodeMembership.class);

    private final LocalLedger ledger;
    private final Launch launch;
    private final ClusterAssignment assignment;
    private final Variables variables;
    private final HttpListeners listeners;
    private final CloneTransition clone;
    private final int memberId;
    private boolean moveRefusalLogged;

    public NodeMembership(
            LocalLedger ledger,
            Launch launch,
            Settings settings,
            Variables variables,
            HttpListeners listeners,
            CloneEnvironment checks) {
        this.ledger = ledger;
        this.launch = launch;
        this.assignment = new ClusterAssignment(launch, settings);
        this.variables = variables;
        this.listeners = listeners;
        clone = new CloneTransition(ledger, launch, settings, variables, checks, isOperator());
        memberId = clone.memberId();
    }

    public int memberId() {
        return memberId;
    }

    public boolean isOperator() {
        return launch.role().equals("standalone") || launch.role().equals(PolicyFields.OPERATOR);
    }

    /** Updates the policies to match the node. An operator without network flags waits for a command to join. */
    public void reconcile() {
        boolean joinsByFlags = !launch.role().equals(PolicyFields.OPERATOR)
                || !launch.masters().isEmpty()
                || launch.find(PolicyFields.CLUSTER).isPresent();
        clone.checkIdentity(address());
        Optional<String> conflict = clone.findConflict(address());
        if (conflict.isPresent()) {
            clone.withdrawOrStop(conflict.get());
        } else if (joinsByFlags
                || !ledger.ownPolicyId().isEmpty()
                || !clone.originalPolicyId().isEmpty()) {
            join();
        }
    }

    /** Publishes this node's policy if it is out of date. Returns its cluster id; empty if it is not an operator. */
    public synchronized String join() {
        clone.findConflict(address()).ifPresent(reason -> {
            throw PolicyFields.badPolicy(reason);
        });
        clone.separateFromOriginal(address());
        Optional<Policy> before = ledger.ownPolicy();
        Policy requested = assignment
                .adoptedPolicy()
                .flatMap(ledger::find)
                .map(this::asMember)
                .orElseGet(this::policyFromFlags);
        Policy wanted = reasonNotToMove(requested)
                .map(reason -> keepCluster(requested, before.orElseThrow(), reason))
                .orElse(requested);
        Optional<Policy> known = ledger.find(wanted.id());
        boolean upToDate = known.isPresent()
                && wanted.fields().keySet().stream()
                        .allMatch(field -> wanted.text(field).equals(known.get().text(field)));
        if (!upToDate || !wanted.id().equals(ledger.ownPolicyId()) || clone.supersedesOriginal(wanted)) {
            before.ifPresent(old -> leavePrevious(old, wanted));
            ledger.submitOwn(ChangeKind.JOIN, PolicyFields.withIdAndDate(wanted));
            ledger.setOwnPolicyId(wanted.id());
        } else {
            known.ifPresent(clone::completeIfConfirmed);
        }
        return wanted.text(PolicyFields.CLUSTER);
    }

    public void adopt(String policyId) {
        Policy policy = ledger.find(policyId)
                .filter(found -> found.type().equals(ownType()))
                .orElseThrow(() -> PolicyFields.badPolicy(
                        "No operator policy has the id " + policyId + ". List them with: blockchain get operator"));
        if (!policyId.equals(ledger.ownPolicyId())) {
            boolean taken =
                    policyId.equals(idFromFlags(policy.text("member"))) || policyId.equals(clone.originalPolicyId());
            if (taken && !describesThisNode(policy)) {
                throw PolicyFields.badPolicy("The policy " + policyId + " belongs to the node " + policy.text("name")
                        + ". Name one with this node's address, " + address() + ".");
            }
            reasonNotToMove(asMember(policy))
                    .or(() -> clone.clusterConflict(policy.text(PolicyFields.CLUSTER), true))
                    .ifPresent(reason -> {
                        throw PolicyFields.badPolicy(reason);
                    });
            assignment.adopt(policy);
        }
        join();
    }

    /** Whether a policy that a user has written describes this node. */
    public boolean describesThisNode(Policy policy) {
        return policy.type().equals(ownType()) && policy.address().equals(Optional.of(address()));
    }

    /** Records that a cluster holds a table. Returns false if that was known already. */
    public boolean addTable(String clusterId, PolicyTableName table) {
        boolean added = ledger.find(ClusterPolicy.idForTable(clusterId, table)).isEmpty();
        if (added) {
            String name = ledger.read(policies -> policies.clusterName(clusterId));
            insertIfAbsent(ClusterPolicy.forTable(clusterId, name, table));
        }
        return added;
    }

    private String ownType() {
        return isOperator() ? PolicyFields.OPERATOR : launch.role();
    }

    private String idFromFlags(String member) {
        return ContentHash.of("node:" + ownType() + member);
    }

    /** Returns why this node cannot move to a policy's cluster: it has replicas that hold the same rows. */
    private Optional<String> reasonNotToMove(Policy next) {
        Optional<Policy> moving = ledger.ownPolicy()
                .filter(old -> old.text("member").equals(next.text("member")))
                .filter(old -> !old.text(PolicyFields.CLUSTER).equals(next.text(PolicyFields.CLUSTER)));
        if (moving.isEmpty() || ledger.masters().isEmpty()) {
            return Optional.empty();
        }
        ClusterLayout layout = ledger.read(ClusterLayout::of);
        return layout.clusterOf(memberId)
                .filter(own -> own.members().size() > 1)
                .filter(own -> layout.tables().stream()
                        .anyMatch(table -> layout.holders(table).contains(own)))
                .map(own -> "This node stays in the cluster '" + own.name()
                        + "': its replicas there hold the same rows, which would count twice. To move it, start it on"
                        + " an empty home, or first stop its replicas and drop their policies.");
    }

    private Policy keepCluster(Policy requested, Policy before, String reason) {
        if (!moveRefusalLogged) {
            moveRefusalLogged = true;
            LOG.error(reason);
        }
        return PolicyFields.with(requested, PolicyFields.CLUSTER, before.text(PolicyFields.CLUSTER));
    }

    private Policy asMember(Policy adopted) {
        Policy node = PolicyFields.of(
                ownType(),
                PolicyFields.ID,
                adopted.id(),
                "ip",
                adopted.text("ip"),
                "port",
                adopted.address().orElseGet(this::address).port());
        return isOperator()
                ? PolicyFields.with(node, PolicyFields.CLUSTER, adopted.text(PolicyFields.CLUSTER), "member", memberId)
                : node;
    }

    private Policy policyFromFlags() {
        Address address = address();
        Policy node = PolicyFields.of(
                ownType(),
                "name",
                variables.nodeName(),
                "ip",
                address.host(),
                "port",
                address.port(),
                "rest_port",
                listeners.rest().map(Address::port).orElse(launch.restPort()),
                PolicyFields.ID,
                idFromFlags(Integer.toString(memberId)));
        return isOperator() ? PolicyFields.with(node, PolicyFields.CLUSTER, ensureCluster(), "member", memberId) : node;
    }

    /** Without {@code --cluster}, a node is a cluster of its own, whatever it is called. */
    private String ensureCluster() {
        // A node whose adopted policy was dropped still holds that cluster's rows, which must not count twice.
        Optional<String> adopted =
                assignment.adoptedCluster().filter(id -> ledger.find(id).isPresent());
        Optional<String> name = launch.find(PolicyFields.CLUSTER);
        if (name.isEmpty() && adopted.isPresent()) {
            return adopted.get();
        }
        String id = assignment.clusterFromFlag().orElseGet(assignment::generateClusterIfAbsent);
        insertIfAbsent(PolicyFields.withIdAndDate(PolicyFields.of(
                PolicyFields.CLUSTER, "name", name.orElseGet(variables::nodeName), PolicyFields.ID, id)));
        return id;
    }

    private Address address() {
        return listeners
                .peer()
                .or(() -> ledger.ownPolicy().flatMap(Policy::address))
                .orElseGet(() -> new Address(launch.bind(), launch.peerPort()));
    }

    /** Moves the tables to the new cluster, and drops the policies that described the node before. */
    private void leavePrevious(Policy old, Policy next) {
        String from = old.text(PolicyFields.CLUSTER);
        String to = next.text(PolicyFields.CLUSTER);
        if (!old.id().equals(next.id())) {
            ledger.submitOwn(ChangeKind.DROP, old);
        }
        if (from.equals(to) || to.isEmpty()) {
            return;
        }
        boolean leftEmpty = ledger.ofType(PolicyFields.OPERATOR).stream()
                .noneMatch(other -> !other.id().equals(next.id())
                        && other.text(PolicyFields.CLUSTER).equals(from));
        for (Policy cluster : ledger.read(policies -> policies.ofCluster(from))) {
            PolicyTableName.listedIn(cluster).forEach(table -> addTable(to, table));
            if (leftEmpty) {
                ledger.submitOwn(ChangeKind.DROP, cluster);
            }
        }
    }

    private void insertIfAbsent(Policy policy) {
        synchronized (ledger) {
            if (ledger.find(policy.id()).isEmpty()) {
                ledger.submitOwn(ChangeKind.INSERT, policy);
            }
        }
    }
}
