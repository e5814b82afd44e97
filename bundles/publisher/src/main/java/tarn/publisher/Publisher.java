package tarn.publisher;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import tarn.api.command.Command;
import tarn.api.command.Commands;
import tarn.api.command.Invocation;
import tarn.api.command.Reply;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Topology;
import tarn.api.load.Body;
import tarn.api.load.Delivery;
import tarn.api.load.Forwarder;
import tarn.api.load.Intake;
import tarn.api.load.Loader;
import tarn.api.load.Outcome;
import tarn.api.monitor.Meters;
import tarn.api.net.Peers;
import tarn.api.node.Activity;
import tarn.api.node.ErrorLog;
import tarn.api.node.Home;
import tarn.api.node.Launch;
import tarn.api.node.Settings;
import tarn.api.node.WorkDirectory;
import tarn.api.wiring.Switchboard;
import tarn.kit.Names;
import tarn.kit.Options;
import tarn.kit.Thresholds;

/** Takes rows into a durable spool, from which each batch goes to exactly one cluster, exactly once. */
@Component(
        immediate = true,
        service = {Forwarder.class, Commands.class, Activity.class, Meters.class})
public final class Publisher implements Forwarder, Commands, Activity, Meters {
    private static final long START_POLL_MILLIS = 20;

    private final Switchboard switchboard;
    private final Settings settings;
    private final Topology topology;
    private final RunState state;
    private final Distribution distribution;
    private final SpoolAudit audit;
    private final Spool spool;
    private final Tally tally;
    private final InheritedBatches inherited;
    private final Courier courier;
    private final Reports reports;
    private final List<Command> own;
    private final List<Command> withBuffers;
    private volatile Thresholds thresholds;

    @Activate
    public Publisher(
            @Reference Launch launch,
            @Reference Switchboard switchboard,
            @Reference Settings settings,
            @Reference Home home,
            @Reference Topology topology,
            @Reference Peers peers,
            @Reference Intake intake,
            @Reference Loader loader,
            @Reference ErrorLog errorLog)
            throws IOException {
        this.switchboard = switchboard;
        this.settings = settings;
        this.topology = topology;
        thresholds = new Thresholds(settings);
        state = new RunState(launch, settings);
        distribution = new Distribution(settings);
        tally = new Tally(switchboard, errorLog);
        Duration linger = Duration.ofMillis(launch.number("publisher.linger.millis", 500));
        long remembered = launch.number("publisher.remembered.files", Long.MAX_VALUE);
        Path directory = Files.createDirectories(
                home.directory(WorkDirectory.DISTRIBUTION).resolve("spool"));
        audit = new SpoolAudit(home, errorLog);
        spool = new Spool(directory, distribution::stillThere, linger, audit);
        Sender sender = new Sender(peers, intake, spool, tally);
        inherited = new InheritedBatches(settings, spool, distribution, sender);
        courier = new Courier(spool, distribution, sender, tally, conditions(), remembered);
        reports = new Reports(state, spool, distribution, tally);
        BooleanSupplier operatorRunning = () -> switchboard.provides(Loader.class) && loader.running();
        own = Stream.concat(
                        new PublisherCommands(state, distribution, operatorRunning, courier::wake).commands().stream(),
                        Stream.of(reports.getPublisher(), audit.command()))
                .toList();
        withBuffers = Stream.concat(own.stream(), bufferCommands()).toList();
        courier.start();
    }

    @Deactivate
    void close() {
        courier.close();
        spool.close();
    }

    @Override
    public boolean running() {
        return state.running();
    }

    @Override
    public Outcome forward(Delivery delivery, Body body, long rows, String hash, boolean once) throws IOException {
        Thresholds.Threshold threshold = thresholds.of(delivery.dbms(), delivery.table());
        Spool.Taken taken = spool.add(delivery, body, rows, once ? hash : null, state.capacity(), threshold);
        if (taken == Spool.Taken.NO_ROOM) {
            throw new TarnException(
                    ErrorCode.BUSY,
                    "The publisher's spool is full (" + reports.summary() + "), so these rows were not taken. Send them"
                            + " again later; 'get publisher' shows what it is waiting for.");
        }
        if (taken != Spool.Taken.JOINED) {
            courier.wake();
        }
        if (taken != Spool.Taken.STILL_WAITING) {
            tally.received(delivery, rows);
        }
        return new Outcome(
                hash, rows, taken == Spool.Taken.REPEATED || taken == Spool.Taken.STILL_WAITING, 0, List.of(), 0);
    }

    /** Where the operator's bundle is installed too, the commands about buffers are its. */
    @Override
    public List<Command> commands() {
        return switchboard.provides(Loader.class) ? own : withBuffers;
    }

    @Override
    public List<State> states() {
        return List.of(new State("Publisher", running(), reports.summary()));
    }

    @Override
    public List<String> problems() {
        List<String> problems = new ArrayList<>(audit.problems());
        if (running() && spool.full(state.capacity())) {
            problems.add("The publisher's spool or its disk is full (" + reports.summary() + "). See 'get publisher'.");
        }
        return problems;
    }

    @Override
    public List<Reading> readings() {
        return reports.readings();
    }

    private Stream<Command> bufferCommands() {
        return Stream.of(
                reports.getStreaming(() -> thresholds),
                new Command(Thresholds.HELP, call -> {
                    thresholds.set(call);
                    courier.wake();
                    return Reply.DONE;
                }),
                new Command(Thresholds.FLUSH_HELP, this::flush));
    }

    private Reply flush(Invocation call) {
        Options options = Options.of(call, "dbms", "table");
        Optional<String> dbms = Names.someDatabase(options);
        Optional<String> table = Thresholds.table(options);
        spool.inTransaction(tables -> spool.gathering()
                .seal(stream -> dbms.orElse(stream.dbms()).equals(stream.dbms())
                        && table.orElse(stream.table()).equals(stream.table())));
        courier.wake();
        return Reply.DONE;
    }

    private Courier.Conditions conditions() {
        return new Courier.Conditions() {
            @Override
            public boolean refresh() throws IOException, InterruptedException {
                switchboard.awaitStart();
                // The ledger may yet find that this home is a copy.
                while (topology.ledgerState() == Topology.LedgerState.STARTING) {
                    Thread.sleep(START_POLL_MILLIS);
                }
                distribution.learn(topology.clusters());
                inherited.setAsideAmbiguous();
                return state.running();
            }

            @Override
            public Thresholds thresholds() {
                if (switchboard.provides(Loader.class)) {
                    // The operator's command saves them without telling this bundle.
                    thresholds = new Thresholds(settings);
                }
                return thresholds;
            }
        };
    }
}
