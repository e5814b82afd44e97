package tarn.ledger;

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
import tarn.ledger.HomeIdentity.Stage;

/** Keeps this node's own policies true: its address, its member id, its cluster and that cluster's tables. */
final class Membership {
    private static final Logger LOG = LoggerFactory.getLogger(Membership.class);
    private static final String ADOPTED = "adopted";
    private static final String OWN = "own";

    private final Copy copy;
    private final Launch launch;
    private final Settings settings;
    private final Variables variables;
    private final Listeners listeners;
    private final CloneChecks checks;
    private final HomeIdentity identity;
    private final CloneGuard guard;
    private final int memberId;
    private boolean toldOfStaying;

    Membership(
            Copy copy, Launch launch, Settings settings, Variables variables, Listeners listeners, CloneChecks checks) {
        this.copy = copy;
        this.launch = launch;
        this.settings = settings;
        this.variables = variables;
        this.listeners = listeners;
        this.checks = checks;
        identity = new HomeIdentity(
                settings, checks.fingerprint(), own(), !copy.masters().isEmpty());
        guard = new CloneGuard(copy, checks, identity);
        disownOriginal();
        if (!launch.masters().isEmpty() && adopted(Policies.ID).isEmpty()) {
            Address flagged = new Address(launch.bind(), launch.peerPort());
            own().ifPresent(self -> guard.checkFlags(self, variables.nodeName(), flagged, clusterFlag()));
            disownOriginal();
        }
        memberId = identity.memberId();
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
        guard.holdIfRefused();
        own().ifPresent(self -> guard.checkForTwin(self, address()));
        Optional<String> objection = objection();
        if (objection.isPresent()) {
            withdrawOrStop(objection.get());
        } else if (toldByFlags
                || !copy.self().isEmpty()
                || !identity.original().policyId().isEmpty()) {
            join();
        }
    }

    /** Returns the id of this node's cluster; empty on a node that is no operator. */
    synchronized String join() {
        objection().ifPresent(why -> {
            throw Policies.bad(why);
        });
        if (identity.stage() == Stage.NEW) {
            partFromOriginal();
        }
        Optional<Policy> before = own();
        Policy asked = adopted(Policies.ID)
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
        if (!upToDate || !wanted.id().equals(copy.self()) || supersedesOriginal(wanted)) {
            before.ifPresent(old -> leave(old, wanted));
            submit(Change.Kind.JOIN, Policies.prepared(wanted));
            copy.self(wanted.id());
        } else if (identity.stage() == Stage.UNCONFIRMED
                && known.filter(this::confirmed).isPresent()) {
            identity.advance(Stage.SETTLED);
        }
        return wanted.text(Policies.CLUSTER);
    }

    void adopt(String policyId) {
        Policy policy = copy.read(book -> book.find(policyId))
                .filter(found -> found.type().equals(ownType()))
                .orElseThrow(() -> Policies.bad(
                        "No operator policy has the id " + policyId + ". List them with: blockchain get operator"));
        if (!policyId.equals(copy.self())) {
            boolean taken = policyId.equals(idFromFlags(policy.text("member")))
                    || policyId.equals(identity.original().policyId());
            if (taken && !describes(policy)) {
                throw Policies.bad("The policy " + policyId + " belongs to the node " + policy.text("name")
                        + ". Name one with this node's address, " + address() + ".");
            }
            whyStay(asMember(policy))
                    .or(() -> clusterObjection(policy.text(Policies.CLUSTER), true))
                    .ifPresent(why -> {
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

    private Optional<Policy> own() {
        return copy.read(book -> book.find(copy.self()));
    }

    private boolean confirmed(Policy policy) {
        return !copy.masters().isEmpty() && policy.text(Policies.LEDGER).equals(Policies.GLOBAL);
    }

    private Optional<String> adopted(String field) {
        return settings.find(Policies.CLUSTER, ADOPTED).map(saved -> saved.get(field));
    }

    private Optional<String> clusterFlag() {
        return launch.find(Policies.CLUSTER).map(name -> Digests.of("cluster:" + name));
    }

    /** A copy finds the original's policy named as its own. */
    private void disownOriginal() {
        String theirs = identity.original().policyId();
        boolean adopted = adopted(Policies.ID).equals(Optional.of(theirs));
        if (!theirs.isEmpty() && theirs.equals(copy.self()) && (!adopted || identity.stage() == Stage.NEW)) {
            if (!adopted) {
                dropOriginalIfAlone();
            }
            copy.self("");
        }
    }

    /** In a network the original's policy is the original's to keep. */
    private void dropOriginalIfAlone() {
        copy.read(book -> book.find(identity.original().policyId()))
                .filter(theirs -> copy.masters().isEmpty())
                .ifPresent(theirs -> submit(Change.Kind.DROP, theirs));
    }

    /** Why this home, as a copy, may not run as it was started. */
    private Optional<String> objection() {
        if (identity.stage() == Stage.SETTLED) {
            return Optional.empty();
        }
        boolean inPlace = guard.atOriginalsAddress(address());
        Optional<String> unflagged = adopted(Policies.CLUSTER)
                .or(() -> settings.find(Policies.CLUSTER, OWN)
                        .filter(saved -> identity.stage() != Stage.NEW || inPlace || standsForOriginal())
                        .map(saved -> saved.get(Policies.ID)));
        boolean byPolicy = adopted(Policies.ID).isPresent() && (inPlace || identity.stage() != Stage.NEW);
        String cluster =
                clusterFlag().filter(id -> !byPolicy).or(() -> unflagged).orElse("");
        return guard.addressObjection(address())
                .or(() -> clusterObjection(cluster, clusterFlag().isPresent()));
    }

    private Optional<String> clusterObjection(String cluster, boolean named) {
        return identity.stage() == Stage.SETTLED || !operator()
                ? Optional.empty()
                : guard.clusterObjection(cluster, named).filter(why -> guard.inheritsRows());
    }

    /** Without {@code --cluster}, only the name tells the original's successor from a site of its own. */
    private boolean standsForOriginal() {
        return copy.masters().isEmpty()
                || variables.nodeName().equals(identity.original().name());
    }

    /** A policy that the masters have accepted is taken back first, and the next round stops the node. */
    private void withdrawOrStop(String why) {
        own().filter(this::confirmed).ifPresentOrElse(self -> submit(Change.Kind.DROP, self), () -> {
            checks.refuse(why);
            checks.awaitStop();
        });
    }

    /** A copy at the original's address takes its place. Any other keeps only the cluster that its rows belong to. */
    private void partFromOriginal() {
        boolean rows = guard.inheritsRows();
        boolean inPlace = guard.atOriginalsAddress(address());
        if (!inPlace && rows) {
            adopted(Policies.CLUSTER)
                    .ifPresent(id -> settings.put(Policies.CLUSTER, ADOPTED, Map.of(Policies.CLUSTER, id)));
        } else if (!inPlace) {
            settings.remove(Policies.CLUSTER, ADOPTED);
            settings.remove(Policies.CLUSTER, OWN);
        }
        if (adopted(Policies.ID).isEmpty()) {
            dropOriginalIfAlone();
        }
        identity.advance(rows ? Stage.UNCONFIRMED : Stage.SETTLED);
    }

    /** Whether the original's policy still stands at this node's address, in the same cluster. Joining replaces it. */
    private boolean supersedesOriginal(Policy wanted) {
        return copy.read(book -> book.find(identity.original().policyId()))
                .filter(theirs ->
                        !theirs.id().equals(wanted.id()) && theirs.type().equals(wanted.type()))
                .filter(theirs -> theirs.address().equals(wanted.address()))
                .filter(theirs -> theirs.text(Policies.CLUSTER).equals(wanted.text(Policies.CLUSTER)))
                .isPresent();
    }

    private String ownType() {
        return operator() ? Policies.OPERATOR : launch.role();
    }

    private String idFromFlags(String member) {
        return Digests.of("node:" + ownType() + member);
    }

    /** Why this node cannot move to a policy's cluster, if it cannot: its replicas hold the same rows. */
    private Optional<String> whyStay(Policy next) {
        Optional<Policy> moving = own().filter(old -> old.text("member").equals(next.text("member")))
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
        Optional<String> adopted = adopted(Policies.CLUSTER)
                .filter(id -> copy.read(book -> book.find(id)).isPresent());
        Optional<String> name = launch.find(Policies.CLUSTER);
        if (name.isEmpty() && adopted.isPresent()) {
            return adopted.get();
        }
        String id = clusterFlag()
                .orElseGet(() -> kept(
                        Policies.CLUSTER, () -> Digests.of(UUID.randomUUID().toString())));
        ensure(Policies.prepared(
                Policies.of(Policies.CLUSTER, "name", name.orElseGet(variables::nodeName), Policies.ID, id)));
        return id;
    }

    private Address address() {
        return listeners
                .peer()
                .or(() -> own().flatMap(Policy::address))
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
