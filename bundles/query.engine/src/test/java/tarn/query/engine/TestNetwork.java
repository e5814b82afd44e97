package tarn.query.engine;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.net.ConnectException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import tarn.api.command.Caller;
import tarn.api.command.Cancellation;
import tarn.api.command.Output;
import tarn.api.command.Reply;
import tarn.api.command.Request;
import tarn.api.data.Schema;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.http.Exchange;
import tarn.api.ledger.Cluster;
import tarn.api.ledger.Member;
import tarn.api.ledger.Topology;
import tarn.api.ledger.UnheardMember;
import tarn.api.load.Replication;
import tarn.api.net.Address;
import tarn.api.net.PeerCall;
import tarn.api.net.Peers;
import tarn.api.net.Remote;
import tarn.api.node.Launch;
import tarn.api.node.Variables;
import tarn.api.query.Expr;
import tarn.api.query.Planner;
import tarn.kit.Json;
import tarn.kit.testing.FakeHome;
import tarn.kit.testing.FakeSwitchboard;
import tarn.kit.testing.FakeVariables;
import tarn.kit.testing.Invocations;
import tarn.query.planner.SqlPlanner;

/** Engines in one process whose peer calls go through memory, where a test can break them at a chosen byte. */
final class TestNetwork {
    private static final Launch LAUNCH = new Launch(key -> null);
    private static final Planner PLANNER = new SqlPlanner(LAUNCH);

    private final List<Node> nodes = new ArrayList<>();
    private final Map<Object, Schema> frozen = new HashMap<>();
    private final Path home;

    TestNetwork(Path home) {
        this.home = home;
    }

    /** The first node of a cluster is its main one. A node of no cluster only asks. */
    Node add(String name, String cluster) {
        Node node = new Node(name, cluster, nodes.size() + 1);
        nodes.add(node);
        return node;
    }

    /** Keeps the ledger from learning of later changes to the tables' columns. */
    void freezeColumns() {
        for (Node node : nodes) {
            node.data
                    .tables("plant")
                    .forEach(table ->
                            frozen.put(table, node.data.schema("plant", table).orElseThrow()));
        }
    }

    /** A reply, with its headers. */
    record Printed(String text, Map<String, String> headers) {}

    private List<Cluster> clusters(Predicate<Node> holding) {
        return nodes.stream()
                .filter(node -> !node.cluster.isEmpty() && holding.test(node))
                .map(node -> node.cluster)
                .distinct()
                .map(name -> new Cluster(
                        name,
                        name,
                        nodes.stream()
                                .filter(node -> node.cluster.equals(name))
                                .map(node -> node.member)
                                .toList()))
                .toList();
    }

    private static <T> T fake(Class<T> service, InvocationHandler handler) {
        return service.cast(Proxy.newProxyInstance(service.getClassLoader(), new Class<?>[] {service}, handler));
    }

    private <T> T call(PeerCall call, Peers.Reader<T> reader) {
        Node peer = nodes.get(call.to().port() - 1);
        peer.calls.incrementAndGet();
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        ByteArrayOutputStream reply = new ByteArrayOutputStream();
        try {
            call.content().writeTo(body);
            peer.engine.handle(fake(Exchange.class, (proxy, method, given) -> switch (method.getName()) {
                case "body" -> new ByteArrayInputStream(body.toByteArray());
                case "cancellation" -> call.cancellation();
                case "caller" -> call.caller();
                default -> (Output) (type, headers) -> reply;
            }));
            return reader.read(
                    Map.of(),
                    new ByteArrayInputStream(reply.toByteArray(), 0, peer.delivered.applyAsInt(reply.size())));
        } catch (IOException cut) {
            throw new TarnException(ErrorCode.UNREACHABLE, call.to() + " does not answer.", new ConnectException());
        }
    }

    /** A node, with the faults that a test can give it. */
    final class Node {
        final MemoryDatabases data = new MemoryDatabases();
        final FakeVariables variables = new FakeVariables();
        final FakeSwitchboard switchboard = new FakeSwitchboard();
        final AtomicInteger calls = new AtomicInteger();
        final Member member;
        final QueryEngine engine;
        private final String cluster;

        /** How many bytes of a reply of some size arrive. */
        volatile IntUnaryOperator delivered = size -> size;

        volatile Optional<String> behind = Optional.empty();
        volatile List<UnheardMember> unreached = List.of();
        volatile Optional<Expr> committed = Optional.empty();
        /** Whether the ledger shows its tables. */
        volatile boolean published = true;

        volatile Topology.LedgerState ledgerState = Topology.LedgerState.CURRENT;
        volatile String ownCluster;
        volatile int ownId;

        private Node(String name, String cluster, int id) {
            this.cluster = cluster;
            this.ownCluster = cluster;
            this.ownId = id;
            this.member = new Member(id, name, new Address("127.0.0.1", id), false);
            variables.set(Variables.NODE_NAME, name);
            Replication replication = fake(
                    Replication.class,
                    (proxy, method, given) -> method.getName().equals("completeness")
                            ? new Replication.Completeness(behind, unreached)
                            : committed);
            switchboard.add(Replication.class, replication);
            Remote remote = fake(Remote.class, (proxy, method, given) -> Address.parseList((String) given[0]));
            engine = new QueryEngine(
                    LAUNCH,
                    switchboard,
                    PLANNER,
                    data.service(),
                    topology(),
                    replication,
                    TestNetwork.this::call,
                    remote,
                    variables,
                    new FakeHome(home),
                    (caller, change, failure) -> {});
        }

        private Topology topology() {
            return fake(Topology.class, (proxy, method, given) -> switch (method.getName()) {
                case "memberId" -> ownId;
                case "ledgerState" -> ledgerState;
                case "clusters" -> clusters(node -> true);
                case "untyped" -> List.of();
                case "ownCluster" ->
                    clusters(node -> node.cluster.equals(ownCluster)).stream().findFirst();
                case "clustersOf" ->
                    clusters(node -> node.published
                            && node.data.schema(given[0], given[1]).isPresent());
                case "tables" ->
                    Map.of(
                            "plant",
                            nodes.stream()
                                    .flatMap(node -> node.data.tables("plant").stream())
                                    .collect(Collectors.toSet()));
                case "schema" ->
                    nodes.stream()
                            .filter(node -> node.published && given[0].equals("plant"))
                            .flatMap(node -> node.data.schema(given[0], given[1]).stream())
                            .reduce(Schema::merge)
                            .map(schema -> frozen.getOrDefault(given[1], schema));
                default -> throw new UnsupportedOperationException(method.getName());
            });
        }

        Printed run(String line, Caller caller, Map<String, String> headers, Cancellation cancellation) {
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            Map<String, String> sent = new HashMap<>();
            Output output = (type, extra) -> {
                sent.putAll(extra);
                return out;
            };
            Reply reply = Invocations.run(
                    engine,
                    new Request(line, caller, true, headers, InputStream.nullInputStream(), output, cancellation),
                    variables);
            return new Printed(
                    reply instanceof Reply.Json json ? Json.text(json.value()) : out.toString(StandardCharsets.UTF_8),
                    sent);
        }

        Printed run(String line) {
            return run(line, Caller.OWNER, Map.of("destination", "network"), new Cancellation());
        }

        JsonNode records(String options, String select) {
            return Json.tree(
                    "the reply",
                    run("sql plant format=json:list and stat=false " + options + " \"" + select + "\"")
                            .text());
        }

        /** The result with its values joined by commas and its rows by semicolons. */
        String rows(String options, String select) {
            return records(options, select)
                    .valueStream()
                    .map(row -> row.valueStream().map(JsonNode::asText).collect(Collectors.joining(",")))
                    .collect(Collectors.joining(";"));
        }

        String rows(String select) {
            return rows("timezone=utc", select);
        }

        TarnException refused(String options, String select, String... words) {
            TarnException refusal = assertThrows(TarnException.class, () -> records(options, select));
            for (String word : words) {
                assertTrue(refusal.getMessage().contains(word), refusal.getMessage());
            }
            return refusal;
        }
    }
}
