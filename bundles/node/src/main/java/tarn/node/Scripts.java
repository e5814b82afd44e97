package tarn.node;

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
import tarn.api.command.Commands;
import tarn.api.command.Dispatcher;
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

/** Runs {@code process} and the start-up script. */
@Component(
        immediate = true,
        service = {Commands.class, Activity.class})
public final class Scripts implements Commands, Activity {
    private static final Logger LOG = LoggerFactory.getLogger(Scripts.class);
    private static final String EXAMPLE = "process !prep_dir/setup.al";
    /** Holds one character for each script that a command is nested in. */
    private static final String DEPTH = "tarn-script-depth";

    private static final int DEEPEST = 16;
    private static final int LONGEST_FILE = 4 << 20;

    private final Optional<String> startUpScript;
    private final Dispatcher dispatcher;
    private final Home home;
    private final ScriptDigests digests;
    private final OwnerRights owners;
    private final Readiness readiness;
    private final RecentErrors errors;
    private final AtomicReference<String> startUpOutcome;
    private final Cancellation stopping = new Cancellation();
    private final Worker starter = new Worker("script", this::runStartUpScript);
    private final List<Command> commands = List.of(new Command(
            Help.writes(
                    "process",
                    "[script path]",
                    "Runs the commands in a file with the caller's rights, and stops at the first that fails.",
                    EXAMPLE),
            this::process));

    @Activate
    public Scripts(
            @Reference Launch launch,
            @Reference Switchboard switchboard,
            @Reference CommandDispatcher dispatcher,
            @Reference NodeHome home,
            @Reference Readiness readiness,
            @Reference OwnerRights owners,
            @Reference SettingsFile settings,
            @Reference RecentErrors errors) {
        this.owners = owners;
        this.startUpScript = launch.find("script");
        this.dispatcher = dispatcher;
        this.home = home;
        this.digests = new ScriptDigests(settings);
        this.readiness = readiness;
        this.errors = errors;
        startUpOutcome = switchboard.retain("node.script.outcome", () -> new AtomicReference<>("Not finished"));
        if (readiness.scriptPending()) {
            starter.start();
        }
    }

    @Override
    public List<Command> commands() {
        return commands;
    }

    @Override
    public List<State> states() {
        return startUpScript.stream()
                .map(script -> new State("Script", readiness.scriptPending(), String.valueOf(startUpOutcome.get())))
                .toList();
    }

    @Deactivate
    void deactivate() {
        stopping.cancel(new TarnException(ErrorCode.CANCELLED, "The node is stopping."));
        starter.close();
    }

    private Reply process(Invocation call) throws IOException {
        Path file = home.confine(SetupCommands.soleArgument(call, EXAMPLE));
        String depth = call.request().header(DEPTH).orElse("") + "+";
        if (depth.length() > DEEPEST) {
            throw new TarnException(
                    ErrorCode.BAD_SYNTAX, "Scripts are nested over " + DEEPEST + " deep. Does one process itself?");
        }
        Transcript transcript = new Transcript();
        Request request = call.request().withHeaders(Map.of(DEPTH, depth)).withBody(InputStream.nullInputStream());
        Script script = Script.read(file, LONGEST_FILE);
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

    /** A node whose script fails goes on running: what it already records matters more than the step that failed. */
    private Duration runStartUpScript() {
        if (readiness.awaitedService().isPresent()) {
            return Duration.ofMillis(20);
        }
        Path file = Path.of(startUpScript.orElseThrow()).toAbsolutePath();
        Transcript transcript = new Transcript();
        Request request =
                new Request("", Caller.OWNER, false, Map.of(), InputStream.nullInputStream(), transcript, stopping);
        try {
            Script.read(file, LONGEST_FILE).run(dispatcher, owners, request, transcript);
            startUpOutcome.set("Finished " + file);
        } catch (IOException | RuntimeException failure) {
            String why = TarnException.of("run " + file, failure).getMessage();
            startUpOutcome.set("Failed: " + why);
            String report = "The start-up script failed, and the node runs without the rest of it. " + why;
            errors.remember(report);
            LOG.error("{}", report);
        } finally {
            System.out.print(transcript.text());
            readiness.scriptEnded();
            starter.close();
        }
        return Duration.ZERO;
    }
}
