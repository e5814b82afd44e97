package tarn.ha;

import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.slf4j.LoggerFactory;
import tarn.api.command.Command;
import tarn.api.command.Commands;
import tarn.api.error.TarnException;
import tarn.api.http.Endpoint;
import tarn.api.http.Exchange;
import tarn.api.http.Route;
import tarn.api.ledger.Topology;
import tarn.api.load.Replication;
import tarn.api.monitor.Meters;
import tarn.api.net.Peers;
import tarn.api.node.Activity;
import tarn.api.node.ErrorLog;
import tarn.api.node.Home;
import tarn.api.node.Launch;
import tarn.api.node.Settings;
import tarn.api.query.Expr;
import tarn.api.store.CommitRecords;
import tarn.api.store.Databases;
import tarn.api.store.Segment;
import tarn.api.wiring.Switchboard;
import tarn.kit.Worker;

/** Keeps the operators of a cluster holding the same rows, while each of them takes writes. */
@Component(
        immediate = true,
        service = {Replication.class, Endpoint.class, Commands.class, Activity.class, Meters.class})
public final class ClusterReplication implements Replication, Endpoint, Commands, Activity, Meters {
    private final Duties duties;
    private final Shelf shelf;
    private final Link link;
    private final Memory memory;
    private final Replicas replicas;
    private final Distributor distributor;
    private final OriginGuard origins;
    private final Fitness fitness;
    private final Endpoint endpoint;
    private final ClusterView view;
    private final List<Command> commands;
    private final Worker catchUp;
    private volatile boolean ready;

    @Activate
    public ClusterReplication(
            @Reference Launch launch,
            @Reference Switchboard switchboard,
            @Reference Settings settings,
            @Reference Home home,
            @Reference Databases databases,
            @Reference CommitRecords records,
            @Reference Topology topology,
            @Reference Peers peers,
            @Reference ErrorLog errors) {
        duties = new Duties(settings);
        shelf = new Shelf(databases, records, topology, duties);
        link = new Link(peers, topology, home, Duration.ofMillis(launch.number("replica.timeout.millis", 1_500)));
        memory = new Memory(home);
        replicas = new Replicas(switchboard, topology, link, shelf, memory, this::hurry);
        distributor = new Distributor(shelf, link, duties, replicas);
        origins = new OriginGuard(switchboard, topology, shelf, replicas);
        fitness = new Fitness(shelf, duties, replicas);
        ContentCheck content = new ContentCheck(databases, shelf, link);
        endpoint = new ReplicaEndpoint(
                topology, home, shelf, duties, replicas, new RelayEndpoint(shelf, duties, replicas, link), content);
        view = new ClusterView(topology, shelf, duties, replicas);
        commands = new ClusterCommands(view, duties, fitness, content).commands();
        CatchUp round = new CatchUp(topology, errors, memory, distributor);
        catchUp = new Worker("catch-up", () -> {
            switchboard.awaitStart();
            origins.confirm();
            return round.run();
        });
        catchUp.start();
    }

    @Deactivate
    public void close() {
        link.close();
        catchUp.close();
        replicas.close();
        try {
            memory.save(replicas.lastKnown());
        } catch (IOException failure) {
            LoggerFactory.getLogger(ClusterReplication.class).warn("Cannot save what the replicas hold", failure);
        }
    }

    private void hurry() {
        catchUp.wake();
    }

    @Override
    public int originFor(String dbms, Collection<String> tables) {
        return origins.originFor(dbms, tables);
    }

    @Override
    public int commit(String dbms, List<Segment> segments, Runnable stored) {
        return distributor.commit(dbms, segments, stored);
    }

    @Override
    public void spreadDrops() {
        for (Replica replica : replicas.all()) {
            try {
                link.status(replica.member(), shelf.drops());
            } catch (TarnException failure) {
                replica.trouble(failure.getMessage());
            }
        }
    }

    @Override
    public Completeness completeness(String dbms, String table, Set<Integer> relayed) {
        return fitness.completeness(new TableKey(dbms, table), relayed);
    }

    @Override
    public Optional<Expr> committed(String dbms, String table) {
        return fitness.committed(new TableKey(dbms, table));
    }

    @Override
    public List<Route> routes() {
        return endpoint.routes();
    }

    @Override
    public void handle(Exchange exchange) throws IOException {
        endpoint.handle(exchange);
    }

    @Override
    public List<Command> commands() {
        return commands;
    }

    @Override
    public List<State> states() {
        String details = "Replicas: " + replicas.all().size();
        return List.of(
                new State("Distributor", duties.distributing(), details),
                new State("Consumer", duties.consuming(), details));
    }

    /** A member that joins later does not make a running node unready. */
    @Override
    public Optional<String> waitingFor() {
        List<Replica> others = replicas.all();
        boolean compared = ready || others.stream().allMatch(Replica::compared);
        ready = compared && !others.isEmpty();
        return compared ? Optional.empty() : Optional.of("a first comparison with the replicas");
    }

    @Override
    public List<Reading> readings() {
        return view.readings();
    }
}
