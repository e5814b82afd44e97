package tarn.intake;

import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import tarn.api.command.Command;
import tarn.api.command.Commands;
import tarn.api.data.Schema;
import tarn.api.error.TarnException;
import tarn.api.load.BatchForwarder;
import tarn.api.load.BatchLoader;
import tarn.api.load.IngestRequest;
import tarn.api.load.LoadResult;
import tarn.api.load.MappingPolicies;
import tarn.api.load.RowBatch;
import tarn.api.load.RowIntake;
import tarn.api.load.RowMapping;
import tarn.api.monitor.MetricSource;
import tarn.api.node.ErrorLog;
import tarn.api.node.Home;
import tarn.api.node.Launch;
import tarn.api.wiring.Switchboard;
import tarn.intake.body.IntakeMemory;
import tarn.intake.decode.ParserThreads;
import tarn.intake.rejection.ErrorDirectory;
import tarn.intake.rejection.RejectionLog;
import tarn.intake.watch.DirectoryWatcher;
import tarn.kit.concurrent.ParallelRunner;

/** The entry point for incoming rows. It also runs the watcher of the watch directories. */
@Component(
        immediate = true,
        service = {RowIntake.class, Commands.class, MetricSource.class})
public final class IntakeService implements RowIntake, Commands, MetricSource {
    private static final long MAX_DEFAULT_MEMORY = 768L << 20;

    private final ParserThreads parserThreads;
    private final RejectionLog rejectionLog;
    private final ErrorDirectory errors;
    private final BodyReceiver receiver;
    private final DirectoryWatcher watcher;

    @Activate
    public IntakeService(
            @Reference Launch launch,
            @Reference Switchboard switchboard,
            @Reference Home home,
            @Reference BatchLoader loader,
            @Reference BatchForwarder forwarder,
            @Reference MappingPolicies policies,
            @Reference ErrorLog errorLog) {
        IntakeMemory budget = new IntakeMemory(
                launch.number(
                        "intake.memory",
                        Math.min(MAX_DEFAULT_MEMORY, Runtime.getRuntime().maxMemory() / 8 * 3)),
                Duration.ofMillis(launch.number("intake.wait.millis", 5_000)));
        parserThreads = new ParserThreads(ParallelRunner.MAX_WORKERS, budget);
        BatchDispatcher dispatcher = new BatchDispatcher(switchboard, loader, forwarder, budget, home);
        rejectionLog = new RejectionLog(switchboard);
        errors = new ErrorDirectory(home, rejectionLog);
        receiver = new BodyReceiver(dispatcher, policies, errors, budget, parserThreads, home, launch.limits());
        watcher = new DirectoryWatcher(launch, switchboard, home, receiver, errors, errorLog);
        watcher.start();
    }

    @Deactivate
    public void deactivate() {
        watcher.close();
        parserThreads.close();
    }

    @Override
    public LoadResult ingest(IngestRequest request, InputStream json) throws IOException {
        return receiver.receive(request, receiver.findMapping(request), Schema.EMPTY, json, null);
    }

    @Override
    public LoadResult ingestMapped(IngestRequest request, RowMapping mapping, InputStream json) throws IOException {
        return receiver.receive(request, mapping, Schema.EMPTY, json, null);
    }

    @Override
    public List<String> ingestMessages(
            IngestRequest request, RowMapping mapping, List<byte[]> messages, Set<String> stored) throws IOException {
        return receiver.receiveAll(request, mapping, messages, stored);
    }

    @Override
    public void reread(IngestRequest request, Schema types, long arrival, InputStream json, Consumer<RowBatch> reader)
            throws IOException {
        receiver.reread(request, types, arrival, json, reader);
    }

    @Override
    public void saveRejected(String topic, byte[] message, String reason) throws IOException {
        errors.addMessage(topic, message, reason);
    }

    @Override
    public void saveRejected(IngestRequest request, InputStream json, TarnException cause) throws IOException {
        errors.addUnforwardedBatch(request, json, cause);
    }

    @Override
    public List<Command> commands() {
        return List.of(rejectionLog.command());
    }

    @Override
    public List<MetricSample> samples() {
        return rejectionLog.samples();
    }
}
