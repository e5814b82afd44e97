package tarn.ha;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.error.TarnException;
import tarn.api.ledger.Cluster;
import tarn.api.ledger.Member;
import tarn.api.ledger.Topology;
import tarn.api.store.Drop;
import tarn.api.wiring.Switchboard;
import tarn.kit.Worker;

/** The other members of the cluster as the ledger lists them, each with a thread that keeps asking how it stands. */
final class Replicas implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Replicas.class);
    private static final Duration PROBE_INTERVAL = Duration.ofMillis(250);

    /** An answer grows with the tables, so it is asked for less often. A query that needs it sooner asks for itself. */
    private static final Duration REST_PER_ENTRY = Duration.ofNanos(500_000);

    private final Switchboard switchboard;
    private final Topology topology;
    private final Link link;
    private final Shelf shelf;
    private final Memory memory;
    private final Runnable hurry;
    private final Map<Replica, Worker> probers = new ConcurrentHashMap<>();
    private volatile Roster roster = new Roster(List.of(), List.of());
    private boolean closed;

    private record Roster(List<Member> members, List<Replica> replicas) {}

    /** Takes what to do when this node turns out to lack rows. */
    Replicas(Switchboard switchboard, Topology topology, Link link, Shelf shelf, Memory memory, Runnable hurry) {
        this.switchboard = switchboard;
        this.topology = topology;
        this.link = link;
        this.shelf = shelf;
        this.memory = memory;
        this.hurry = hurry;
    }

    List<Replica> all() {
        List<Member> members = topology.ownCluster().map(Cluster::members).orElse(List.of());
        Roster known = roster;
        return (known.members().equals(members) ? known : enrol(members)).replicas();
    }

    /** The replicas as they last were, without asking the ledger. */
    List<Replica> lastKnown() {
        return roster.replicas();
    }

    Optional<Replica> find(int memberId) {
        return all().stream()
                .filter(replica -> replica.member().id() == memberId)
                .findFirst();
    }

    void hurry() {
        hurry.run();
    }

    /** Waits until what a replica had acknowledged by a moment is known, or is known to be out of reach. */
    boolean awaitKnownAt(Replica replica, long moment) throws InterruptedException {
        if (replica.worthAnotherLook(moment) && link.answersAtOnce(replica.member())) {
            replica.seen();
        }
        replica.queried();
        if (replica.knownAt(moment)) {
            return true;
        }
        Optional.ofNullable(probers.get(replica)).ifPresent(Worker::wake);
        return replica.awaitKnownAt(moment, moment + 3 * link.timeout().toNanos());
    }

    /** A drop that cannot be applied now comes again with the next probe, and must not make a member look dead. */
    void applyDrops(List<Drop> drops) {
        for (Drop drop : drops) {
            try {
                shelf.apply(List.of(drop));
            } catch (TarnException failure) {
                LOG.debug("Cannot yet apply the drop {}", drop, failure);
            }
        }
    }

    private synchronized Roster enrol(List<Member> members) {
        if (closed || roster.members().equals(members)) {
            return roster;
        }
        List<Replica> before = roster.replicas();
        List<Replica> replicas = new ArrayList<>();
        for (Member member : members) {
            if (member.id() != topology.memberId()) {
                replicas.add(before.stream()
                        .filter(replica -> replica.member().equals(member))
                        .findFirst()
                        .orElseGet(() -> watch(member)));
            }
        }
        roster = new Roster(members, List.copyOf(replicas));
        return roster;
    }

    private Replica watch(Member member) {
        Replica replica = new Replica(
                member, memory.lastHeardMicros(member.id()), link.timeout().toNanos(), switchboard);
        memory.recall(member.id()).forEach((table, rows) -> {
            replica.holds(table, rows);
            replica.ahead().add(table);
        });
        Worker prober = new Worker("probe-" + member.id(), () -> probe(replica));
        probers.put(replica, prober);
        prober.start();
        return replica;
    }

    private Duration probe(Replica replica) throws InterruptedException {
        switchboard.awaitStart();
        long began = replica.beginProbe();
        Status answer;
        try {
            answer = link.status(replica.member(), shelf.drops());
        } catch (TarnException failure) {
            return replica.probeFailed(began, failure.getMessage()) ? PROBE_INTERVAL : Duration.ZERO;
        }
        applyDrops(answer.drops());
        replica.probeAnswered(began, answer, shelf);
        shelf.withdrawDropped(began, answer);
        if (!replica.ahead().isEmpty()) {
            hurry();
        }
        return PROBE_INTERVAL.plus(REST_PER_ENTRY.multipliedBy(
                (long) answer.holdings().size() + answer.drops().size()));
    }

    /** Ends the threads of members that have left. */
    void dismissLeavers() {
        List<Worker> leaving = new ArrayList<>();
        synchronized (this) {
            for (Replica replica : List.copyOf(probers.keySet())) {
                if (!roster.replicas().contains(replica)) {
                    leaving.add(probers.remove(replica));
                }
            }
        }
        leaving.forEach(Worker::close);
    }

    @Override
    public void close() {
        synchronized (this) {
            closed = true;
        }
        probers.values().forEach(Worker::close);
    }
}
