package tarn.msgclient;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tarn.api.command.Caller;
import tarn.api.command.Command;
import tarn.api.command.Help;
import tarn.api.command.Invocation;
import tarn.api.command.Output;
import tarn.api.command.Reply;
import tarn.api.command.Request;
import tarn.api.command.Right;
import tarn.api.error.TarnException;
import tarn.api.load.Outcome;
import tarn.api.net.Address;
import tarn.api.node.Launch;
import tarn.kit.Options;
import tarn.kit.Outcomes;

/** The commands for message clients. */
final class ClientCommands {
    private static final String SELECTION = "[where id = [n] and broker = [name] and topic = [name]";

    private final Clients clients;
    private final Courier courier;
    private final ClientReport report;
    private final Launch launch;

    ClientCommands(Clients clients, Courier courier, ClientReport report, Launch launch) {
        this.clients = clients;
        this.courier = courier;
        this.report = report;
        this.launch = launch;
    }

    List<Command> list() {
        String listing = "Shows the message clients, their counts of messages, their last errors and their topics.";
        return List.of(
                new Command(
                        Help.writes(
                                "run msg client",
                                "where broker = [rest|host] [and port = [n] and user = [name] and password = [text] and"
                                        + " tls = true] and topic = (name = [name] and dbms = [name] and table = [name]"
                                        + " and column.[name].[type] = [value] | policy = [id])",
                                "Maps the messages of some topics to rows, from POST data or from an MQTT broker.",
                                "run msg client where broker = rest and topic = (name = tanks and dbms = plant and"
                                        + " table = tanks and column.level.float = \"bring [v]\")"),
                        this::run),
                new Command(
                        Help.reads("get msg client", SELECTION + " and format = json]", listing, "get msg client")
                                .confining(),
                        this::show),
                new Command(
                        Help.reads("get msg clients", SELECTION + " and format = json]", listing, "get msg clients")
                                .confining(),
                        this::show),
                new Command(
                        Help.writes(
                                "exit msg client",
                                "[id|all]",
                                "Stops a message client and forgets it.",
                                "exit msg client 1"),
                        this::exit),
                new Command(
                        Help.writes(
                                        "data",
                                        "",
                                        "Over REST: maps the request's body by the topic that its 'topic' header names.",
                                        "data")
                                .needing(Right.SENDER)
                                .confining()
                                .acrossNetwork(),
                        this::data));
    }

    private Reply run(Invocation call) {
        Options options = Options.of(call, Client.OPTIONS.toArray(String[]::new));
        options.find("master_node").ifPresent(this::checkMaster);
        Optional<String> outcome =
                clients.run(options, topic -> topic.checkDestination(topic.mapping(report.policies())));
        List<String> remarks =
                Stream.concat(outcome.stream(), withoutEffect(options).stream()).toList();
        return remarks.isEmpty() ? Reply.DONE : new Reply.Text(String.join("\r\n", remarks));
    }

    /** AnyLog's scripts give these, and nobody should believe that they guard the topic. */
    private static Optional<String> withoutEffect(Options options) {
        boolean given = Stream.of("port", "user", "password")
                .anyMatch(key -> options.find(key).isPresent());
        return given && options.require("broker").equalsIgnoreCase("rest")
                ? Optional.of(
                        "port, user and password have no effect with broker = rest: data comes to the REST listener, whose users 'id add user' sets.")
                : Optional.empty();
    }

    /** Policies come from this node's copy of the ledger, so the option cannot point at another network's. */
    private void checkMaster(String master) {
        List<Address> masters = launch.masters();
        if (!masters.isEmpty() && !masters.containsAll(Address.parseList(master))) {
            throw Rules.refusal(
                    "This node's policies come from " + masters + ", not " + master + ". Take out 'master_node'.");
        }
    }

    private Reply show(Invocation call) {
        Options options = selection(call).allowing("id", "broker", "topic", "format");
        List<Client> shown = selected(options).stream()
                .filter(client -> client.topics().stream().allMatch(topic -> isSeenBy(call.caller(), topic)))
                .toList();
        return options.json() ? report.json(shown) : report.text(shown);
    }

    /** A topic whose messages name their own database is no confined caller's. */
    private boolean isSeenBy(Caller caller, Topic topic) {
        try {
            return !caller.confined()
                    || Topic.fixedDatabase(topic.mapping(report.policies()))
                            .filter(caller::sees)
                            .isPresent();
        } catch (TarnException policyGone) {
            return false;
        }
    }

    private Reply exit(Invocation call) {
        Options options = selection(call).allowing("id", "broker", "topic");
        List<Client> stopped = selected(options);
        if (stopped.isEmpty() && !options.list().isEmpty()) {
            throw Rules.refusal("No message client matches '" + call.arguments().strip() + "'. See: get msg client");
        }
        clients.exit(stopped);
        stopped.forEach(report.tally()::forget);
        return Reply.DONE;
    }

    /** Success is an empty reply, which is what AnyLog's clients expect, unless there are bad rows to tell of. */
    private Reply data(Invocation call) throws IOException {
        Options.of(call);
        Request request = call.request();
        Outcome outcome =
                courier.post(clients.posted(request.header("topic"), call.caller()), request.body(), call.caller());
        if (outcome.rejected() > 0) {
            request.output().open(Output.JSON, Map.of()).write(Outcomes.reply(outcome));
        }
        return Reply.DONE;
    }

    private static Options selection(Invocation call) {
        String arguments = call.arguments()
                .strip()
                .replaceFirst("(?i)^all\\b", "")
                .replaceFirst("(?i)^(\\d+|!\\w+)(\\s+where\\b)?", "id = $1 ");
        return Options.parse(arguments, call.variables());
    }

    private List<Client> selected(Options options) {
        Optional<Long> id = options.number("id", 1, Integer.MAX_VALUE);
        Optional<String> broker = options.find("broker");
        Optional<String> topic = options.find("topic");
        return clients.all().stream()
                .filter(client -> id.isEmpty() || id.get() == client.id())
                .filter(client -> broker.isEmpty() || (client.brokerName() + ":").startsWith(broker.get() + ":"))
                .filter(client -> topic.isEmpty()
                        || client.topics().stream().map(Topic::name).anyMatch(topic.get()::equals))
                .toList();
    }
}
