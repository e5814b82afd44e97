package tarn.query.engine;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import tarn.api.access.AuditLog;
import tarn.api.command.Command;
import tarn.api.command.Commands;
import tarn.api.command.Request;
import tarn.api.data.BlockSink;
import tarn.api.error.TarnException;
import tarn.api.http.Endpoint;
import tarn.api.http.Exchange;
import tarn.api.http.Route;
import tarn.api.ledger.Topology;
import tarn.api.load.Replication;
import tarn.api.monitor.Meters;
import tarn.api.net.Peers;
import tarn.api.net.Remote;
import tarn.api.node.Home;
import tarn.api.node.Launch;
import tarn.api.node.Variables;
import tarn.api.query.Planner;
import tarn.api.query.Queries;
import tarn.api.store.Databases;
import tarn.api.wiring.Switchboard;
import tarn.columns.compute.MemoryBudget;
import tarn.kit.Crew;
import tarn.kit.Names;
import tarn.kit.Options;
import tarn.kit.SpareThreads;
import tarn.query.engine.fanout.ColumnSurvey;
import tarn.query.engine.fanout.Fanout;
import tarn.query.engine.fanout.LocalTasks;
import tarn.query.engine.fanout.PeerTasks;
import tarn.query.engine.fanout.Router;
import tarn.query.engine.fanout.RowRelay;
import tarn.query.engine.fanout.SilentNodes;

/** This bundle's services: the query commands, {@link Queries}, and the endpoint that runs other nodes' fragments. */
@Component(
        immediate = true,
        service = {Queries.class, Commands.class, Endpoint.class, Meters.class})
public final class QueryEngine implements Queries, Commands, Endpoint, Meters {
    private final SpareThreads threads = new SpareThreads("tarn-query");
    private final Engine engine;
    private final List<Command> commands;

    @Activate
    public QueryEngine(
            @Reference Launch launch,
            @Reference Switchboard switchboard,
            @Reference Planner planner,
            @Reference Databases databases,
            @Reference Topology topology,
            @Reference Replication replication,
            @Reference Peers peers,
            @Reference Remote remote,
            @Reference Variables variables,
            @Reference Home home,
            @Reference AuditLog audit) {
        MemoryBudget.setLimit(launch.number("query.memory", Runtime.getRuntime().maxMemory() / 3));
        LocalTasks local = new LocalTasks(databases, topology, replication, switchboard, variables);
        SilentNodes silent = new SilentNodes(peers, threads);
        PeerTasks peerTasks = new PeerTasks(peers, local, silent);
        Router router =
                new Router(databases, topology, remote, launch, new ColumnSurvey(local, peerTasks, silent, threads));
        engine = new Engine(
                planner,
                switchboard,
                variables,
                new Fanout.Means(router, local, peerTasks, new RowRelay(peers, silent), threads),
                new Deadlines(),
                new History(switchboard),
                new Crew("print"),
                Duration.ofSeconds(launch.number("query.timeout", 10)));
        List<Command> all = new ArrayList<>(new QueryReports(engine).commands());
        all.add(0, new Command(SqlCommand.HELP, new SqlCommand(engine, databases, home, audit)::run));
        commands = List.copyOf(all);
    }

    @Override
    public Summary select(
            String dbms, String sql, Map<String, String> options, String destination, Request request, BlockSink sink) {
        Options given = Options.saved(options, engine.variables()).allowing(QueryOptions.KEYS.toArray(String[]::new));
        BlockResult result = new BlockResult(sink);
        Execution query = engine.prepare(new SqlLine(Names.database(dbms), given, sql), destination, request);
        try {
            query.run(result);
        } catch (IOException failure) {
            throw TarnException.of("run the query", failure);
        }
        Omissions omissions = query.omissions();
        return new Summary(result.schema(), omissions.headers(), omissions.notices());
    }

    @Override
    public List<Command> commands() {
        return commands;
    }

    @Override
    public List<Route> routes() {
        return List.of(PeerTasks.ROUTE);
    }

    @Override
    public void handle(Exchange exchange) throws IOException {
        engine.means().peers().serve(exchange);
    }

    @Override
    public List<Reading> readings() {
        List<Reading> readings = new ArrayList<>(engine.history().readings());
        readings.add(new Reading(
                "tarn_query_scans_running",
                "Fragments that this node's stores are running.",
                Map.of(),
                engine.means().local().running()));
        readings.add(new Reading(
                "tarn_query_memory_bytes", "Heap that queries hold for groups and sorting.", Map.of(), (double)
                        MemoryBudget.used()));
        return readings;
    }

    @Deactivate
    void deactivate() {
        engine.deadlines().close();
        engine.printers().close();
        threads.close();
    }
}
