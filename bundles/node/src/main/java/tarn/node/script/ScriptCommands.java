package tarn.node.script;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.command.Caller;
import tarn.api.command.Cancellation;
import tarn.api.command.Command;
import tarn.api.command.CommandDispatcher;
import tarn.api.command.Commands;
import tarn.api.command.Help;
import tarn.api.command.Invocation;
import tarn.api.command.Reply;
import tarn.api.command.Request;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.Activity;
import tarn.api.node.Home;
import tarn.api.node.Launch;
import tarn.api.wiring.Switchboard;
import tarn.kit.Worker;
import tarn.node.dispatch.LocalDispatcher;
import tarn.node.dispatch.SingleArgumentParser;
import tarn.node.health.NodeReadiness;
import tarn.node.home.NodeHome;
import tarn.node.home.SettingsFile;
import tarn.node.log.InMemoryErrorLog;

/** Runs {@code process} and the start-up script. */
@Component(
        immediate = true,
        service = {Commands.class, Activity.class})
public final class ScriptCommands implements Commands, Activity, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ScriptCommands.class);
    private static final String EXAMPLE = "process !prep_dir/setup.al";
    /** Holds one character for each script that a command is nested in. */
    private static final String DEPTH_HEADER = "tarn-script-depth";

    private static final int MAX_DEPTH = 16;
    private static final int MAX_FILE_BYTES = 4 << 20;

    private final Optional<String> startUpScript;
    private final CommandDispatcher dispatcher;
    private final Home home;
    private final TaskScriptDigests digests;
    private final OwnerRightsResolver owners;
    private final NodeReadiness readiness;
    private final InMemoryErrorLog errors;
    private final AtomicReference<String> startUpOutcome;
    private final Cancellation cancellation = new Cancellation();
    private final Worker startUpWorker = new Worker("script", this::runStartUpScript);
    private final List<Command> commands = List.of(new Command(
            Help.writes(
                    "process",
                    "[script path]",
                    "Runs the commands in a file with the caller's rights, and stops at the first that fails.",
                    EXAMPLE),
            this::process));

    @Activate
    public ScriptCommands(
            @Reference Launch launch,
            @Reference Switchboard switchboard,
            @Reference LocalDispatcher dispatcher,
            @Reference NodeHome home,
            @Reference NodeReadiness readiness,
            @Reference OwnerRightsResolver owners,
            @Reference SettingsFile settings,
            @Reference InMemoryErrorLog errors) {
        this.owners = owners;
        this.startUpScript = launch.find("script");
        this.dispatcher = dispatcher;
        this.home = home;
        this.digests = new TaskScriptDigests(settings);
        this.readiness = readiness;
        this.errors = errors;
        startUpOutcome = switchboard.retain("node.script.outcome", () -> new AtomicReference<>("Not finished"));
        if (readiness.isScriptPending()) {
            startUpWorker.start();
        }
    }

    @Override
    public List<Command> commands() {
        return commands;
    }

    @Override
    public List<State> states() {
        return startUpScript.stream()
                .map(script -> new State("Script", readiness.isScriptPending(), String.valueOf(startUpOutcome.get())))
                .toList();
    }

    @Override
    @Deactivate
    public void close() {
        cancellation.cancel(new TarnException(ErrorCode.CANCELLED, "The node is stopping."));
        startUpWorker.close();
    }

    private Reply process(Invocation call) throws IOException {
        Path file = home.confine(SingleArgumentParser.parse(call, EXAMPLE));
        String depth = call.request().header(DEPTH_HEADER).orElse("") + "+";
        if (depth.length() > MAX_DEPTH) {
            throw new TarnException(
                    ErrorCode.BAD_SYNTAX,
                    "Scripts are nested over " + MAX_DEPTH + " deep. Check for a script that runs itself.");
        }
        ScriptTranscript transcript = new ScriptTranscript();
        Request request =
                call.request().withHeaders(Map.of(DEPTH_HEADER, depth)).withBody(InputStream.nullInputStream());
        CommandScript script = CommandScript.read(file, MAX_FILE_BYTES);
        boolean trusted = digests.isTrusted(script, call.arguments(), call.caller());
        try {
            script.run(
                    dispatcher,
                    owners,
                    trusted ? request : request.withCaller(call.caller().limitedTo(Right.WRITER)),
                    transcript);
        } catch (TarnException failure) {
            throw trusted || failure.code() != ErrorCode.FORBIDDEN
                    ? failure
                    : new TarnException(
                            failure.code(),
                            failure.getMessage()
                                    + " The script has changed since the task first ran, so it runs with a writer's right. Schedule the task again.");
        }
        return transcript.text().isEmpty() ? Reply.DONE : new Reply.Text(transcript.text());
    }

    /** A failure does not stop the node, since recording data matters more than the command that failed. */
    private Duration runStartUpScript() {
        if (readiness.awaitedService().isPresent()) {
            return Duration.ofMillis(20);
        }
        Path file = Path.of(startUpScript.orElseThrow()).toAbsolutePath();
        ScriptTranscript transcript = new ScriptTranscript();
        Request request =
                new Request("", Caller.OWNER, false, Map.of(), InputStream.nullInputStream(), transcript, cancellation);
        try {
            CommandScript.read(file, MAX_FILE_BYTES).run(dispatcher, owners, request, transcript);
            startUpOutcome.set("Finished " + file);
        } catch (IOException | RuntimeException failure) {
            String reason = TarnException.of("run " + file, failure).getMessage();
            startUpOutcome.set("Failed: " + reason);
            String report = "The start-up script failed, and the node runs without the rest of it. " + reason;
            errors.append(report);
            LOG.error("{}", report);
        } finally {
            System.out.print(transcript.text());
            readiness.markScriptEnded();
            startUpWorker.close();
        }
        return Duration.ZERO;
    }
}
