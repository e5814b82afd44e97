package tarn.updater;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;
import org.osgi.framework.wiring.FrameworkWiring;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.runtime.ServiceComponentRuntime;
import tarn.api.command.Command;
import tarn.api.command.Commands;
import tarn.api.command.Help;
import tarn.api.command.Invocation;
import tarn.api.command.Output;
import tarn.api.command.Reply;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.http.Endpoint;
import tarn.api.http.Exchange;
import tarn.api.http.Listeners;
import tarn.api.http.Route;
import tarn.api.net.Address;
import tarn.api.net.Peers;
import tarn.api.net.RemoteCommands;
import tarn.api.node.Launch;
import tarn.api.wiring.Switchboard;
import tarn.kit.Options;
import tarn.kit.Worker;

/** The ways in to the updater: commands on this node, commands with a destination, and another node's roll-out. */
@Component(
        immediate = true,
        service = {Commands.class, RemoteCommands.class, Endpoint.class})
public final class BundleCommands implements Commands, RemoteCommands, Endpoint {
    private static final Help LIST = Help.reads(
            "get bundles",
            "[where format = json]",
            "Lists this node's bundles with their versions, states and files.",
            "get bundles");

    private final Bundles bundles;
    private final UpdateFiles files;
    private final Turns turns;
    private final Updater updater;
    private final Rollout rollout;
    private final Worker judge;

    @Activate
    public BundleCommands(
            BundleContext context,
            @Reference Launch launch,
            @Reference Switchboard switchboard,
            @Reference ServiceComponentRuntime components,
            @Reference Peers peers,
            @Reference Listeners listeners)
            throws IOException {
        Checks checks =
                new Checks(context.getBundle(Constants.SYSTEM_BUNDLE_ID).adapt(FrameworkWiring.class), components);
        this.bundles = new Bundles(context, switchboard);
        this.files = new UpdateFiles(launch.home());
        this.turns = new Turns(switchboard, bundles);
        this.updater = new Updater(bundles, files, checks, new Swap(switchboard, bundles, checks), turns);
        this.rollout = new Rollout(updater, files, peers, listeners);
        this.judge = new Worker("trial", () -> {
            switchboard.awaitStart();
            Trials.judge(files, bundles, checks);
            return Duration.ofDays(1);
        });
        if (!files.onTrial().isEmpty()) {
            judge.start();
        }
    }

    @Deactivate
    void deactivate() {
        judge.close();
    }

    @Override
    public List<Command> commands() {
        return Stream.concat(
                        Stream.of(new Command(LIST, this::list)),
                        Stream.of(Change.values()).map(change -> new Command(change.help(), call -> run(change, call))))
                .toList();
    }

    private Reply list(Invocation call) {
        List<List<String>> rows = bundles.serving().stream()
                .map(bundle -> List.of(
                        bundle.getSymbolicName(),
                        bundle.getVersion().toString(),
                        Bundles.state(bundle),
                        Bundles.file(bundle).toString()))
                .toList();
        return Options.of(call, "format").show(new Reply.Table(List.of("name", "version", "state", "file"), rows));
    }

    private Reply run(Change change, Invocation call) throws IOException {
        try (InputStream operand = Operands.open(change, call)) {
            return new Reply.Text(change.apply(updater, operand).message());
        }
    }

    @Override
    public List<String> remotePhrases() {
        return Stream.of(Change.values()).map(Change::phrase).toList();
    }

    @Override
    public Reply runRemotely(String phrase, Invocation call, List<Address> peers) throws IOException {
        return rollout.run(Change.ofPhrase(phrase), call, peers);
    }

    @Override
    public List<Route> routes() {
        return Stream.concat(
                        Stream.of(Rollout.SETTLED_PATH),
                        Stream.of(Change.values()).map(change -> Rollout.PATH + change.word()))
                .map(path -> Route.peer(path, Right.ADMIN))
                .toList();
    }

    @Override
    public void handle(Exchange exchange) throws IOException {
        if (exchange.path().equals(Rollout.SETTLED_PATH)) {
            requireSettled();
            return;
        }
        Change change = Change.ofPhrase("bundle " + exchange.path().substring(Rollout.PATH.length()));
        Outcome outcome = change.apply(updater, exchange.body());
        exchange.reply(
                200,
                Output.TEXT,
                outcome.pending() ? Map.of(Rollout.PENDING_HEADER, "true") : Map.of(),
                outcome.message().getBytes(StandardCharsets.UTF_8));
    }

    private void requireSettled() throws IOException {
        if (turns.taken() || files.trialPending()) {
            throw new TarnException(ErrorCode.BUSY, "A change to the bundles is still under way.");
        }
        if (!turns.lateFailure().isEmpty()) {
            throw new TarnException(ErrorCode.UPDATE_REFUSED, turns.lateFailure());
        }
        if (files.trialFailed()) {
            throw new TarnException(
                    ErrorCode.UPDATE_REFUSED, "It was rolled back, as the bundles did not start. The log says why.");
        }
    }
}
