package tarn.ledger;

import java.security.SecureRandom;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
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
    private static final String ADOPTED = "adopted";
    private static final String OWN = "own";
    private static final int MEMBER_IDS = 999_999_999;

    private final Copy copy;
    private final Launch launch;
    private final Settings settings;
    private final Variables variables;
    private final Listeners listeners;
    private final int memberId;
    private boolean toldOfStaying;

    Membership(Copy copy, Launch launch, Settings settings, Variables variables, Listeners listeners) {
        this.copy = copy;
        this.launch = launch;
        this.settings = settings;
        this.variables = variables;
        this.listeners = listeners;
        // Drawn rather than counted, so that a node can start, and later join, without asking a master.
        this.memberId =
                Integer.parseInt(kept("member", () -> Integer.toString(1 + new SecureRandom().nextInt(MEMBER_IDS))));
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
        if (toldByFlags || !copy.self().isEmpty()) {
            join();
        }
    }

    /** Returns the id of this node's cluster; empty on a node that is no operator. */
    synchronized String join() {
        Optional<Policy> before = copy.read(book -> book.find(copy.self()));
        Policy asked = settings.find(Policies.CLUSTER, ADOPTED)
                .flatMap(adopted -> copy.read(book -> book.find(adopted.getOrDefault(Policies.ID, ""))))
                .map(this::asMember)
                .orElseGet(this::fromFlags);
        Policy wanted = whyStay(asked)
                .map(why -> staying(asked, before.orElseThrow(), why))
                .orElse(asked);
        Optional<Policy> known = copy.read(book -> book.find(wanted.id()));
        boolean upToDate = known.isPresent()
                && wanted.fields().keySet().stream()
                        .allMatch(field -> wanted.text(field).equals(known.get().text(field)));
        if (!upToDate || !wanted.id().equals(copy.self())) {
            before.ifPresent(old -> leave(old, wanted));
            submit(Change.Kind.JOIN, Policies.prepared(wanted));
            copy.self(wanted.id());
        }
        return wanted.text(Policies.CLUSTER);
    }

    void adopt(String policyId) {
        Policy policy = copy.read(book -> book.find(policyId))
                .filter(found -> found.type().equals(ownType()))
                .orElseThrow(() -> Policies.bad(
                        "No operator policy has the id " + policyId + ". List them with: blockchain get operator"));
        if (!policyId.equals(copy.self())) {
            if (policyId.equals(idFromFlags(policy.text("member"))) && !describes(policy)) {
                throw Policies.bad("The policy " + policyId + " belongs to the node " + policy.text("name")
                        + ". Name one with this node's address, " + address() + ".");
            }
            whyStay(asMember(policy)).ifPresent(why -> {
                throw Policies.bad(why);
            });
            settings.put(
                    Policies.CLUSTER,
                    ADOPTED,
                    Map.of(Policies.ID, policyId, Policies.CLUSTER, policy.text(Policies.CLUSTER)));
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
        Optional<Policy> moving = copy.read(book -> book.find(copy.self()))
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
        Optional<String> adopted = settings.find(Policies.CLUSTER, ADOPTED)
                .map(saved -> saved.get(Policies.CLUSTER))
                .filter(id -> copy.read(book -> book.find(id)).isPresent());
        Optional<String> name = launch.find(Policies.CLUSTER);
        if (name.isEmpty() && adopted.isPresent()) {
            return adopted.get();
        }
        String id = name.map(flag -> Digests.of("cluster:" + flag))
                .orElseGet(() -> kept(
                        Policies.CLUSTER, () -> Digests.of(UUID.randomUUID().toString())));
        ensure(Policies.prepared(
                Policies.of(Policies.CLUSTER, "name", name.orElseGet(variables::nodeName), Policies.ID, id)));
        return id;
    }

    private Address address() {
        return listeners
                .peer()
                .or(() -> copy.read(book -> book.find(copy.self())).flatMap(Policy::address))
                .orElseGet(() -> new Address(launch.bind(), launch.peerPort()));
    }

    /** Takes the tables along to a new cluster, and drops what described the node before. */
    private void leave(Policy old, Policy next) {
        String from = old.text(Policies.CLUSTER);
        String to = next.text(Policies.CLUSTER);
        // A node started on a backup finds the original's policy here, and the original may still be running.
        boolean mine =
                old.text("member").equals(next.text("member")) || copy.masters().isEmpty();
        if (mine && !old.id().equals(next.id())) {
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

    @SuppressWarnings(
            "FutureReturnValueIgnored") // What the masters refuse is noticed, and put right, on the next round.
    void submit(Change.Kind kind, Policy policy) {
        copy.submit(Change.of(kind, policy));
    }

    private String kept(String kind, Supplier<String> first) {
        return settings.find(kind, OWN).map(saved -> saved.get(Policies.ID)).orElseGet(() -> {
            String id = first.get();
            settings.put(kind, OWN, Map.of(Policies.ID, id));
            return id;
        });
    }
}
