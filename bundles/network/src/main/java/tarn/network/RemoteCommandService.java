package tarn.network;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import tarn.api.command.Caller;
import tarn.api.command.Command;
import tarn.api.command.CommandDispatcher;
import tarn.api.command.Commands;
import tarn.api.command.Invocation;
import tarn.api.command.Request;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.http.Endpoint;
import tarn.api.http.Exchange;
import tarn.api.http.HttpListeners;
import tarn.api.http.Route;
import tarn.api.ledger.Ledger;
import tarn.api.net.Address;
import tarn.api.net.PeerClient;
import tarn.api.net.RemoteDispatcher;
import tarn.api.node.Home;
import tarn.api.node.Launch;
import tarn.kit.Options;
import tarn.kit.concurrent.CachedThreadPool;

/** Sends commands that have a destination to their peers, and runs those that peers send here. */
@Component(
        immediate = true,
        service = {RemoteDispatcher.class, Endpoint.class, Commands.class})
public final class RemoteCommandService implements RemoteDispatcher, Endpoint, Commands {
    private static final Pattern LOOK_UP = Pattern.compile("(?is)blockchain\\s+get\\b.*");
    private static final Pattern JSON_FORMAT = Pattern.compile("(?i)\\bformat\\s*=\\s*[\"']?json\\b");
    private static final Set<String> ROUTING_HEADERS = Set.of("destination", "subset", "timeout");

    private final CommandDispatcher dispatcher;
    private final CachedThreadPool threads = new CachedThreadPool("remote");
    private final CommandBroadcaster broadcaster;
    private final List<Command> commands;

    @Activate
    public RemoteCommandService(
            @Reference Launch launch,
            @Reference CommandDispatcher dispatcher,
            @Reference PeerClient peerClient,
            @Reference HttpListeners listeners,
            @Reference Ledger ledger,
            @Reference Home home) {
        this.dispatcher = dispatcher;
        this.broadcaster = new CommandBroadcaster(peerClient, threads);
        this.commands = new DiagnosticCommands(launch, dispatcher, broadcaster, listeners, ledger, home).commands();
    }

    @Deactivate
    void close() {
        threads.close();
    }

    @Override
    public List<Address> resolve(String destination, Caller caller) throws IOException {
        String named =
                destination.strip().replaceFirst("(?s)^\\((.*)\\)$", "$1").strip();
        if (!LOOK_UP.matcher(named).matches()) {
            return Address.parseList(named);
        }
        String found =
                dispatcher.runToText(named, caller.limitedTo(Right.READER)).strip();
        if (found.isEmpty() || found.equals("[]")) {
            throw new TarnException(
                    ErrorCode.NO_DESTINATION, "'" + named + "' finds no node. To see what there is, run: test network");
        }
        try {
            return Address.parseList(found.replaceAll("[,\\s]+", ","));
        } catch (TarnException other) {
            throw new TarnException(
                    ErrorCode.NO_DESTINATION,
                    "'" + named + "' does not bring addresses. End it with: bring.ip_port",
                    other);
        }
    }

    @Override
    public void run(Invocation call) throws IOException {
        Request request = call.request();
        Map<String, String> routing = new HashMap<>();
        Map<String, String> forwarded = new HashMap<>();
        request.headers().forEach((name, value) -> {
            if (!value.isBlank()) {
                (ROUTING_HEADERS.contains(name) ? routing : forwarded).put(name, value.strip());
            }
        });
        Options options = Options.saved(routing, call.variables());
        boolean subset = options.flag("subset", false);
        Optional<Duration> timeout = options.duration("timeout").filter(time -> !time.isZero());
        List<Address> to = resolve(options.require("destination"), request.caller());
        String line = VariableSubstitution.substitute(request.line(), call.variables(), request.caller());
        RemoteCommandMessage command = new RemoteCommandMessage(line, request.readOnly(), forwarded, readBody(request));
        PeerAnswerPrinter.print(
                broadcaster.send(to, command, request, timeout),
                JSON_FORMAT.matcher(line).find(),
                subset,
                request.output());
    }

    @Override
    public List<Route> routes() {
        return List.of(RemoteCommandMessage.ROUTE);
    }

    @Override
    public void handle(Exchange exchange) throws IOException {
        RemoteCommandMessage command = RemoteCommandMessage.read(exchange.body());
        dispatcher.run(new Request(
                command.line(),
                exchange.caller(),
                command.readOnly(),
                command.headers(),
                new ByteArrayInputStream(command.body()),
                exchange.output(),
                exchange.cancellation()));
    }

    @Override
    public List<Command> commands() {
        return commands;
    }

    private static byte[] readBody(Request request) throws IOException {
        byte[] body = request.body().readNBytes(RemoteCommandMessage.MAX_BODY_BYTES);
        if (request.body().read() >= 0) {
            throw new TarnException(
                    ErrorCode.TOO_LARGE,
                    "A command with a destination carries a body of at most " + RemoteCommandMessage.MAX_BODY_BYTES
                            + " bytes. Send it to the node's own REST port.");
        }
        return body;
    }
}
