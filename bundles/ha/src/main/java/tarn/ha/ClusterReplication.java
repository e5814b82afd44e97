package tarn.ha;

import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntConsumer;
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
import tarn.api.ledger.NetworkTopology;
import tarn.api.monitor.MetricSource;
import tarn.api.net.PeerClient;
import tarn.api.node.Activity;
import tarn.api.node.ErrorLog;
import tarn.api.node.Home;
import tarn.api.node.Launch;
import tarn.api.node.Settings;
import tarn.api.query.Expr;
import tarn.api.recovery.CommitRecords;
import tarn.api.replication.Replication;
import tarn.api.store.DatabaseCatalog;
import tarn.api.store.RowSegment;
import tarn.api.wiring.Switchboard;
import tarn.ha.protocol.ReplicaClient;
import tarn.ha.protocol.ReplicatedTable;
import tarn.ha.state.LocalReplica;
import tarn.ha.state.RemoteReplica;
import tarn.ha.state.ReplicaMonitor;
import tarn.ha.state.ReplicaStateFile;
import tarn.ha.state.ReplicationSettings;
import tarn.kit.Worker;

/** The replication component. It keeps the same rows on all operators of a cluster, while each accepts writes. */
@Component(
        immediate = true,
        service = {Replication.class, Endpoint.class, Commands.class, Activity.class, MetricSource.class})
public final class ClusterReplication implements Replication, Endpoint, Commands, Activity, MetricSource {
    private final ReplicationSettings replicationSettings;
    private final LocalReplica local;
    private final ReplicaClient client;
    private final ReplicaStateFile stateFile;
    private final ReplicaMonitor replicas;
    private final ReplicaDistributor distributor;
    private final OriginGuard originGuard;
    private final CompletenessChecker completeness;
    private final Endpoint endpoint;
    private final ClusterView view;
    private final List<Command> commands;
    private final Worker catchUpWorker;
    private volatile boolean ready;

    @Activate
    public ClusterReplication(
            @Reference Launch launch,
            @Reference Switchboard switchboard,
            @Reference Settings settings,
            @Reference Home home,
            @Reference DatabaseCatalog databases,
            @Reference CommitRecords records,
            @Reference NetworkTopology topology,
            @Reference PeerClient peers,
            @Reference ErrorLog errors) {
        replicationSettings = new ReplicationSettings(settings);
        local = new LocalReplica(databases, records, topology, replicationSettings, this::originFor);
        client = new ReplicaClient(
                peers, topology, home, Duration.ofMillis(launch.number("replica.timeout.millis", 1_500)));
        stateFile = new ReplicaStateFile(home);
        replicas = new ReplicaMonitor(switchboard, topology, client, local, stateFile, this::wakeCatchUp);
        distributor = new ReplicaDistributor(local, client, replicationSettings, replicas);
        originGuard = new OriginGuard(switchboard, topology, local, replicas);
        completeness = new CompletenessChecker(local, replicationSettings, replicas);
        ReplicaContentComparator comparator = new ReplicaContentComparator(databases, local, client);
        endpoint = new ReplicaEndpoint(
                topology,
                home,
                local,
                replicationSettings,
                replicas,
                new ReplicaRelayEndpoint(local, replicationSettings, replicas, client),
                comparator);
        view = new ClusterView(topology, local, replicationSettings, replicas);
        commands = new ClusterCommands(view, replicationSettings, completeness, comparator).commands();
        ReplicaCatchUp catchUp = new ReplicaCatchUp(topology, errors, stateFile, distributor);
        catchUpWorker = new Worker("catch-up", () -> {
            switchboard.awaitStart();
            originGuard.tryConfirm();
            return catchUp.runOnce();
        });
        catchUpWorker.start();
    }

    @Deactivate
    public void close() {
        client.close();
        catchUpWorker.close();
        replicas.close();
        try {
            stateFile.save(replicas.lastKnown());
        } catch (IOException failure) {
            LoggerFactory.getLogger(ClusterReplication.class).warn("Cannot save what the replicas hold", failure);
        }
    }

    private void wakeCatchUp() {
        catchUpWorker.wake();
    }

    @Override
    public int originFor(String dbms, Collection<String> tables) {
        return originGuard.originFor(dbms, tables);
    }

    @Override
    public int commit(String dbms, List<RowSegment> segments, Runnable onStored) {
        return distributor.commit(dbms, segments, onStored);
    }

    @Override
    public void commitChange(String dbms, String table, IntConsumer store) {
        distributor.commitChange(new ReplicatedTable(dbms, table), originFor(dbms, List.of(table)), store);
    }

    @Override
    public Map<Integer, Long> commonMarks(String dbms, String table) {
        return completeness.commonMarks(new ReplicatedTable(dbms, table));
    }

    @Override
    public void propagateDrops() {
        for (RemoteReplica replica : replicas.all()) {
            try {
                client.fetchStatus(replica.member(), local.drops());
            } catch (TarnException failure) {
                replica.setLastError(failure.getMessage());
            }
        }
    }

    @Override
    public Completeness completeness(String dbms, String table, Set<Integer> relayed) {
        return completeness.completeness(new ReplicatedTable(dbms, table), relayed);
    }

    @Override
    public Optional<Expr> committedRowsFilter(String dbms, String table) {
        return completeness.committedRowsFilter(new ReplicatedTable(dbms, table));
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
                new State("Distributor", replicationSettings.isDistributing(), details),
                new State("Consumer", replicationSettings.isConsuming(), details));
    }

    /** A member that joins later does not make a running node unready. */
    @Override
    public Optional<String> waitingFor() {
        List<RemoteReplica> others = replicas.all();
        boolean compared = ready || others.stream().allMatch(RemoteReplica::isCompared);
        ready = compared && !others.isEmpty();
        return compared ? Optional.empty() : Optional.of("a first comparison with the replicas");
    }

    @Override
    public List<MetricSample> samples() {
        return view.samples();
    }
}
