package tarn.ledger;

import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.http.Listeners;
import tarn.api.ledger.Policy;
import tarn.api.net.Address;
import tarn.api.node.Launch;
import tarn.api.node.Settings;
import tarn.api.node.Variables;
import tarn.kit.Digests;

/** Keeps this node's own policies true: its address, its member id, its cluster and that cluster's tables. */
final class Membership {
    private static final Logger LOG = LoggerFactory.getLogger(Membership.class);

    private final Copy copy;
    private final Launch launch;
    private final ClusterChoice choice;
    private final Variables variables;
    private final Listeners listeners;
    private final CloneTransition clone;
    private final int memberId;
    private boolean toldOfStaying;

    Membership(
            Copy copy, Launch launch, Settings settings, Variables variables, Listeners listeners, CloneChecks checks) {
        this.copy = copy;
        this.launch = launch;
        this.choice = new ClusterChoice(launch, settings);
        this.variables = variables;
        this.listeners = listeners;
        clone = new CloneTransition(copy, launch, settings, variables, checks, operator());
        memberId = clone.memberId();
    }

    int memberId() {
        return memberId;
    }

    boolean operator() {
        return launch.role().equals("standalone") || launch.role().equals(Policies.OPERATOR);
    }

    /** Brings the policies in line with the node, unless its flags leave the joining to commands that are yet to come. */
    void keepTrue() {
        boolean toldByFlags = !launch.role().equals(Policies.OPERATOR)
                || !launch.masters().isEmpty()
                || launch.find(Policies.CLUSTER).isPresent();
        clone.checkIdentity(address());
        Optional<String> objection = clone.objection(address());
        if (objection.isPresent()) {
            clone.withdrawOrStop(objection.get());
        } else if (toldByFlags
                || !copy.self().isEmpty()
                || !clone.originalPolicyId().isEmpty()) {
            join();
        }
    }

    /** Returns the id of this node's cluster; empty on a node that is no operator. */
    synchronized String join() {
        clone.objection(address()).ifPresent(why -> {
            throw Policies.bad(why);
        });
        clone.partFromOriginal(address());
        Optional<Policy> before = copy.own();
        Policy asked = choice.adoptedPolicy()
                .flatMap(id -> copy.read(book -> book.find(id)))
                .map(this::asMember)
                .orElseGet(this::fromFlags);
        Policy wanted = whyStay(asked)
                .map(why -> staying(asked, before.orElseThrow(), why))
                .orElse(asked);
        Optional<Policy> known = copy.read(book -> book.find(wanted.id()));
        boolean upToDate = known.isPresent()
                && wanted.fields().keySet().stream()
                        .allMatch(field -> wanted.text(field).equals(known.get().text(field)));
        if (!upToDate || !wanted.id().equals(copy.self()) || clone.supersedesOriginal(wanted)) {
            before.ifPresent(old -> leave(old, wanted));
            submit(Change.Kind.JOIN, Policies.prepared(wanted));
            copy.self(wanted.id());
        } else {
            known.ifPresent(clone::settle);
        }
        return wanted.text(Policies.CLUSTER);
    }

    void adopt(String policyId) {
        Policy policy = copy.read(book -> book.find(policyId))
                .filter(found -> found.type().equals(ownType()))
                .orElseThrow(() -> Policies.bad(
                        "No operator policy has the id " + policyId + ". List them with: blockchain get operator"));
        if (!policyId.equals(copy.self())) {
            boolean taken =
                    policyId.equals(idFromFlags(policy.text("member"))) || policyId.equals(clone.originalPolicyId());
            if (taken && !describes(policy)) {
                throw Policies.bad("The policy " + policyId + " belongs to the node " + policy.text("name")
                        + ". Name one with this node's address, " + address() + ".");
            }
            whyStay(asMember(policy))
                    .or(() -> clone.clusterObjection(policy.text(Policies.CLUSTER), true))
                    .ifPresent(why -> {
                        throw Policies.bad(why);
                    });
            choice.adopt(policy);
        }
        join();
    }

    /** Whether a policy that a user has written describes this node. */
    boolean describes(Policy policy) {
        return policy.type().equals(ownType()) && policy.address().equals(Optional.of(address()));
    }

    /** Says that a cluster holds a table, and returns whether that is news. */
    boolean hold(String clusterId, TableName table) {
        boolean news =
                copy.read(book -> book.find(Layout.holdingId(clusterId, table))).isEmpty();
        if (news) {
            String name = copy.read(book -> book.find(clusterId))
                    .map(cluster -> cluster.text("name"))
                    .orElse(clusterId);
            ensure(Layout.holding(clusterId, name, table));
        }
        return news;
    }

    private String ownType() {
        return operator() ? Policies.OPERATOR : launch.role();
    }

    private String idFromFlags(String member) {
        return Digests.of("node:" + ownType() + member);
    }

    /** Why this node cannot move to a policy's cluster, if it cannot: its replicas hold the same rows. */
    private Optional<String> whyStay(Policy next) {
        Optional<Policy> moving = copy.own()
                .filter(old -> old.text("member").equals(next.text("member")))
                .filter(old -> !old.text(Policies.CLUSTER).equals(next.text(Policies.CLUSTER)));
        if (moving.isEmpty() || copy.masters().isEmpty()) {
            return Optional.empty();
        }
        Layout layout = copy.read(Layout::of);
        return layout.clusterOf(memberId)
                .filter(own -> own.members().size() > 1)
                .filter(own -> layout.tables().stream()
                        .anyMatch(table -> layout.holders(table).contains(own)))
                .map(own -> "This node stays in the cluster '" + own.name()
                        + "': its replicas there hold the same rows, which would count twice. To move it, start it on"
                        + " an empty home, or first stop its replicas and drop their policies.");
    }

    private Policy staying(Policy asked, Policy before, String why) {
        if (!toldOfStaying) {
            toldOfStaying = true;
            LOG.error(why);
        }
        return Policies.with(asked, Policies.CLUSTER, before.text(Policies.CLUSTER));
    }

    private Policy asMember(Policy adopted) {
        Policy node = Policies.of(
                ownType(),
                Policies.ID,
                adopted.id(),
                "ip",
                adopted.text("ip"),
                "port",
                adopted.address().orElseGet(this::address).port());
        return operator()
                ? Policies.with(node, Policies.CLUSTER, adopted.text(Policies.CLUSTER), "member", memberId)
                : node;
    }

    private Policy fromFlags() {
        Address address = address();
        Policy node = Policies.of(
                ownType(),
                "name",
                variables.nodeName(),
                "ip",
                address.host(),
                "port",
                address.port(),
                "rest_port",
                listeners.rest().map(Address::port).orElse(launch.restPort()),
                Policies.ID,
                idFromFlags(Integer.toString(memberId)));
        return operator() ? Policies.with(node, Policies.CLUSTER, flaggedCluster(), "member", memberId) : node;
    }

    /** Without {@code --cluster}, a node is a cluster of its own, whatever it is called. */
    private String flaggedCluster() {
        // A node whose adopted policy was dropped still holds that cluster's rows, which must not count twice.
        Optional<String> adopted = choice.adoptedCluster()
                .filter(id -> copy.read(book -> book.find(id)).isPresent());
        Optional<String> name = launch.find(Policies.CLUSTER);
        if (name.isEmpty() && adopted.isPresent()) {
            return adopted.get();
        }
        String id = choice.flagged().orElseGet(choice::draw);
        ensure(Policies.prepared(
                Policies.of(Policies.CLUSTER, "name", name.orElseGet(variables::nodeName), Policies.ID, id)));
        return id;
    }

    private Address address() {
        return listeners
                .peer()
                .or(() -> copy.own().flatMap(Policy::address))
                .orElseGet(() -> new Address(launch.bind(), launch.peerPort()));
    }

    /** Takes the tables along to a new cluster, and drops what described the node before. */
    private void leave(Policy old, Policy next) {
        String from = old.text(Policies.CLUSTER);
        String to = next.text(Policies.CLUSTER);
        if (!old.id().equals(next.id())) {
            submit(Change.Kind.DROP, old);
        }
        if (from.equals(to) || to.isEmpty()) {
            return;
        }
        boolean deserted = copy.read(book -> book.ofType(Policies.OPERATOR)).stream()
                .noneMatch(other -> !other.id().equals(next.id())
                        && other.text(Policies.CLUSTER).equals(from));
        for (Policy cluster : copy.read(book -> book.ofType(Policies.CLUSTER))) {
            if (Layout.rootOf(cluster).equals(from)) {
                TableName.heldBy(cluster).forEach(table -> hold(to, table));
                if (deserted) {
                    submit(Change.Kind.DROP, cluster);
                }
            }
        }
    }

    private void ensure(Policy policy) {
        synchronized (copy) {
            if (copy.read(book -> book.find(policy.id())).isEmpty()) {
                submit(Change.Kind.INSERT, policy);
            }
        }
    }

    void submit(Change.Kind kind, Policy policy) {
        copy.submitOwn(kind, policy);
    }
}
