package tarn.network;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tarn.api.command.Command;
import tarn.api.command.CommandDispatcher;
import tarn.api.command.Help;
import tarn.api.command.Invocation;
import tarn.api.command.Reply;
import tarn.api.error.TarnException;
import tarn.api.http.HttpListeners;
import tarn.api.ledger.Ledger;
import tarn.api.ledger.Policy;
import tarn.api.net.Address;
import tarn.api.node.Home;
import tarn.api.node.Launch;
import tarn.api.node.WorkDirectory;
import tarn.kit.Options;
import tarn.network.CommandBroadcaster.PeerAnswer;

/** {@code test node} and {@code test network}. They report problems in their reply, and do not fail. */
record DiagnosticCommands(
        Launch launch,
        CommandDispatcher dispatcher,
        CommandBroadcaster broadcaster,
        HttpListeners listeners,
        Ledger ledger,
        Home home) {
    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    List<Command> commands() {
        return List.of(
                new Command(
                        Help.reads(
                                "test node",
                                "[where timeout = [seconds] and format = json]",
                                "Checks this node's readiness, ports, disk and masters.",
                                "test node"),
                        this::testNode),
                new Command(
                        Help.reads(
                                        "test network",
                                        "[where timeout = [seconds] and format = json]",
                                        "Calls every node that the ledger lists, and shows which answer.",
                                        "test network")
                                .confining(),
                        this::testNetwork));
    }

    private Reply testNode(Invocation call) throws IOException {
        Options options = Options.of(call, "timeout", "format");
        List<List<String>> rows = new ArrayList<>();
        Optional<String> waitingFor = dispatcher.waitingFor();
        rows.add(row(
                "Ready",
                waitingFor.isEmpty(),
                waitingFor.map(what -> "Waiting for " + what).orElse("")));
        Optional<Address> rest = listeners.rest();
        rows.add(row("REST", rest.isPresent(), rest.map(Address::toString).orElse("Closed. Run: run rest server")));
        Optional<Address> own = listeners.peer();
        if (own.isEmpty()) {
            rows.add(row("TCP", false, "Closed. Run: run tcp server"));
        }
        List<Address> peers = Stream.concat(own.stream(), launch.masters().stream())
                .distinct()
                .toList();
        for (PeerAnswer answer : requestStatus(peers, call, options)) {
            String test = own.equals(Optional.of(answer.peer())) ? "TCP" : "Master " + answer.peer();
            rows.add(row(test, answer.failure() == null, details(answer)));
        }
        Path data = home.directory(WorkDirectory.DATABASES);
        long free = Files.getFileStore(data).getUsableSpace() >> 20;
        rows.add(row("Disk", Files.isWritable(data) && free > 0, free + " MiB free in " + data));
        return options.show(new Reply.Table(List.of("Test", "Status", "Details"), rows));
    }

    private Reply testNetwork(Invocation call) {
        Options options = Options.of(call, "timeout", "format");
        List<Policy> nodes = Policy.NODE_TYPES.stream()
                .flatMap(type -> ledger.policies(type).stream())
                .toList();
        Map<String, Address> addresses = new LinkedHashMap<>();
        Map<String, String> faults = new HashMap<>();
        for (Policy node : nodes) {
            try {
                addresses.put(address(node), Address.parse(address(node)));
            } catch (TarnException malformed) {
                faults.put(address(node), malformed.getMessage());
            }
        }
        Map<Address, PeerAnswer> answers =
                requestStatus(List.copyOf(Set.copyOf(addresses.values())), call, options).stream()
                        .collect(Collectors.toMap(PeerAnswer::peer, answer -> answer));
        List<List<@Nullable Object>> rows = new ArrayList<>();
        for (Policy node : nodes) {
            PeerAnswer answer = answers.get(addresses.get(address(node)));
            Long millis = answer == null || answer.failure() != null
                    ? null
                    : answer.elapsed().toMillis();
            rows.add(Arrays.<@Nullable Object>asList(
                    address(node),
                    node.type(),
                    node.text("name"),
                    millis == null ? "-" : "+",
                    millis,
                    answer == null ? faults.get(address(node)) : details(answer)));
        }
        return options.show(
                new Reply.Table(List.of("Address", "Node Type", "Node Name", "Status", "Time (ms)", "Details"), rows));
    }

    private List<PeerAnswer> requestStatus(List<Address> peers, Invocation call, Options options) {
        Optional<Duration> timeout = Optional.of(options.duration("timeout").orElse(TIMEOUT));
        return broadcaster.send(peers, RemoteCommandMessage.readOnlyCommand("get status"), call.request(), timeout);
    }

    private static String address(Policy node) {
        return node.text("ip") + ":" + node.text("port");
    }

    private static String details(PeerAnswer answer) {
        TarnException failure = answer.failure();
        return failure == null ? answer.text().strip() : failure.getMessage();
    }

    private static List<String> row(String test, boolean passed, String details) {
        return List.of(test, passed ? "OK" : "FAILED", details);
    }
}
