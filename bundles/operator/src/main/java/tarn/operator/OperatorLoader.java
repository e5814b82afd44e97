package tarn.operator;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.slf4j.LoggerFactory;
import tarn.api.command.Command;
import tarn.api.command.Commands;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Topology;
import tarn.api.load.Batch;
import tarn.api.load.Forwarder;
import tarn.api.load.Intake;
import tarn.api.load.Loader;
import tarn.api.load.Replication;
import tarn.api.monitor.Meters;
import tarn.api.node.Activity;
import tarn.api.node.ErrorLog;
import tarn.api.node.Home;
import tarn.api.node.Launch;
import tarn.api.node.Settings;
import tarn.api.store.CommitRecords;
import tarn.api.store.Databases;
import tarn.api.wiring.Switchboard;
import tarn.kit.Thresholds;

/** The operator: takes typed batches and returns once they are durable. */
@Component(
        immediate = true,
        service = {Loader.class, Commands.class, Activity.class, Meters.class})
public final class OperatorLoader implements Loader, Commands, Activity, Meters {
    private final Services services;
    private final Writers writers;
    private final MissingRowsWatcher restorer;
    private final Reports reports;
    private final List<Command> commands;

    @Activate
    public OperatorLoader(
            @Reference Launch launch,
            @Reference Switchboard switchboard,
            @Reference Settings settings,
            @Reference Home home,
            @Reference Databases databases,
            @Reference CommitRecords records,
            @Reference Intake intake,
            @Reference Topology topology,
            @Reference Replication replication,
            @Reference Forwarder forwarder,
            @Reference ErrorLog errors) {
        BatchIds ids = new BatchIds(settings);
        services = new Services(
                switchboard,
                databases,
                records,
                new RecentCommits(records),
                topology,
                replication,
                new RunState(settings, launch),
                new Schemas(databases, topology, launch.limits()),
                new Thresholds(settings),
                ids,
                new Archive(databases, new ArchiveIndex(records, home), topology, settings, errors, ids),
                new Statistics(switchboard),
                Duration.ofMillis(launch.number("load.wait.millis", 10_000)));
        writers = new Writers(services);
        restorer = new MissingRowsWatcher(services, intake, errors);
        reports = new Reports(services, writers);
        commands = Stream.concat(
                        new OperatorCommands(services, writers, launch, forwarder).commands().stream(),
                        Stream.concat(reports.commands().stream(), Stream.of(restorer.command())))
                .toList();
        writers.start();
        restorer.start();
    }

    @Deactivate
    public void close() {
        restorer.close();
        writers.close();
        services.archive().close();
        try {
            services.ids().release();
        } catch (TarnException failure) {
            LoggerFactory.getLogger(OperatorLoader.class).debug("The next batch ids will skip some", failure);
        }
    }

    @Override
    public boolean running() {
        return services.run().options().running();
    }

    @Override
    public Schema schema(String dbms, String table) {
        return services.schemas().settled(dbms, table);
    }

    @Override
    public Loaded load(Batch batch) {
        try {
            String dbms = batch.delivery().dbms();
            admit(dbms, batch.delivery().table());
            services.archive().queue().awaitRoom();
            Load load = new Load(batch);
            writers.of(dbms).queue().submit(load);
            Loaded loaded = load.result();
            if (!batch.untyped().isEmpty()) {
                services.topology().mention(dbms, load.table(), batch.untyped());
            }
            return loaded;
        } catch (TarnException failure) {
            if (failure.code() != ErrorCode.SCHEMA_CHANGED) {
                services.statistics().failed();
            }
            throw failure;
        }
    }

    /** Refuses what the options rule out, and creates the database for a first table. */
    private void admit(String dbms, String table) {
        RunOptions options = services.run().options();
        if (!options.running()) {
            throw new TarnException(ErrorCode.NOT_AVAILABLE, "The operator is stopped. To start it: run operator");
        }
        if (!options.takes(dbms, table)) {
            throw new TarnException(
                    ErrorCode.BAD_OPTION,
                    "This operator does not take %s.%s. Add it to limit_tables in: run operator"
                            .formatted(dbms, table));
        }
        if (services.schemas().local(dbms, table).isPresent()) {
            return;
        }
        if (!options.createTable()) {
            throw new TarnException(
                    ErrorCode.UNKNOWN_TABLE,
                    "There is no table %s.%s, and this operator creates none. Use: run operator where create_table = true"
                            .formatted(dbms, table));
        }
        services.schemas().checkRoomFor(dbms + "." + table, 0);
        services.databases().ensure(dbms);
    }

    @Override
    public List<Command> commands() {
        return commands;
    }

    @Override
    public List<State> states() {
        return reports.states();
    }

    @Override
    public Optional<String> waitingFor() {

        if (!restorer.ready()) {
            return Optional.of("the check for missing rows");
        }
        return writers.ready() ? Optional.empty() : Optional.of("the streaming buffers");
    }

    @Override
    public List<String> problems() {
        return restorer.problems();
    }

    @Override
    public List<Reading> readings() {
        return reports.readings();
    }
}
