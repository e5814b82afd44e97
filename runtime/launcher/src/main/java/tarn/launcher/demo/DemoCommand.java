package tarn.launcher.demo;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import tarn.launcher.client.NodeClient;
import tarn.launcher.config.CommandLineFlags;
import tarn.launcher.config.LaunchException;
import tarn.launcher.config.LaunchProperties;
import tarn.launcher.config.Subcommand;
import tarn.launcher.config.TarnInstallation;

/** Starts a node or a small network, loads sample readings, shows a query and hands over the console. */
public final class DemoCommand implements Subcommand {

    private static final String NETWORK = "--network";
    private static final List<String> FLAGS = List.of("--home", "--port", "--rest-port", NETWORK);
    private static final int FIRST_PORT = 32_148;
    private static final int PORTS_PER_NODE = 10;

    private final List<DemoNode> nodes = new CopyOnWriteArrayList<>();

    @Override
    public String name() {
        return "demo";
    }

    @Override
    public String usage() {
        return """
                tarn demo [--network] [--home DIR] [--port PEER_PORT] [--rest-port PORT]
                    Runs a node with sample readings, shows a first query and says what to try next. With --network,
                    runs a query node, a master and two sites, on the 40 ports from PEER_PORT.
                """;
    }

    @Override
    public int run(List<String> arguments) throws IOException, InterruptedException {
        boolean network = arguments.contains(NETWORK);
        List<String> withoutNetwork =
                arguments.stream().filter(word -> !word.equals(NETWORK)).toList();
        Map<String, String> flags =
                CommandLineFlags.parse(withoutNetwork, FLAGS).withoutOperands();
        TarnInstallation installation = TarnInstallation.current();
        flags.putIfAbsent(
                LaunchProperties.HOME,
                installation.defaultHome(network ? "demo-network" : "demo").toString());
        flags.computeIfAbsent("tarn.port", key -> String.valueOf(findFreePorts(PORTS_PER_NODE * (network ? 4 : 1))));
        flags.put(LaunchProperties.ROLE, network ? "query" : "standalone");
        LaunchProperties properties = LaunchProperties.load(flags, installation);
        int port = Integer.parseInt(properties.text("tarn.port"));
        int restPort = Integer.parseInt(flags.getOrDefault("tarn.rest.port", String.valueOf(port + 1)));

        Runtime.getRuntime().addShutdownHook(new Thread(this::stopNodes, "demo-stop"));
        NodeClient entryClient = network
                ? startNetwork(properties.home(), port, restPort)
                : startStandalone(properties.home(), port, restPort);
        DemoTour tour = network ? DemoTour.NETWORK : DemoTour.STANDALONE;
        System.out.println("\n> " + tour.firstQuery());
        int status = entryClient.exec(tour.firstQuery(), System.out, System.err);
        if (status != 0) {
            return status;
        }
        System.out.print(tour.nextSteps(entryClient.url()));
        if (LaunchProperties.isOnTerminal()) {
            System.out.println("Tab completes commands, and 'exit' ends the demo.\n");
            return entryClient.attach();
        }
        System.out.println("There is no terminal, so the demo runs without a console until it gets Ctrl-C or SIGTERM.");
        Thread input = new Thread(entryClient::attach, "demo-input");
        input.setDaemon(true);
        input.start();
        return nodes.get(0).awaitExit();
    }

    private NodeClient startStandalone(Path home, int port, int restPort) throws IOException, InterruptedException {
        System.out.println("Starting a node in " + home);
        DemoNode node = start("demo", home, port, restPort, "--role", "standalone");
        NodeClient client = node.awaitReady();
        loadReadings(node, client, "north");
        return client;
    }

    private NodeClient startNetwork(Path home, int port, int restPort) throws IOException, InterruptedException {
        System.out.println("Starting a query node, a master and two sites in " + home);
        int nextPort = port + PORTS_PER_NODE;
        String master = "127.0.0.1:" + nextPort;
        DemoNode query = start("query", home.resolve("query"), port, restPort, "--role", "query", "--master", master);
        DemoNode masterNode = start("master", home.resolve("master"), nextPort, nextPort + 1, "--role", "master");
        Map<String, DemoNode> sites = new TreeMap<>();
        for (String site : List.of("north", "south")) {
            nextPort += PORTS_PER_NODE;
            sites.put(
                    site,
                    start(
                            site,
                            home.resolve(site),
                            nextPort,
                            nextPort + 1,
                            "--role",
                            "operator",
                            "--master",
                            master,
                            "--cluster",
                            site));
        }
        masterNode.awaitReady();
        NodeClient entryClient = query.awaitReady();
        for (Map.Entry<String, DemoNode> site : sites.entrySet()) {
            loadReadings(site.getValue(), site.getValue().awaitReady(), site.getKey());
        }
        for (String site : sites.keySet()) {
            query.awaitReply(
                    entryClient, "run client () sql plant \"select site, count(*) from pumps group by site\"", site);
        }
        return entryClient;
    }

    private DemoNode start(String name, Path home, int port, int restPort, String... extraFlags) throws IOException {
        List<String> flags =
                new ArrayList<>(List.of("--port", String.valueOf(port), "--rest-port", String.valueOf(restPort)));
        flags.addAll(List.of(extraFlags));
        DemoNode node = new DemoNode(name, home, flags);
        nodes.add(node);
        return node;
    }

    private static void loadReadings(DemoNode node, NodeClient client, String site) throws IOException {
        Optional<String> stored = client.tryExec("sql plant \"select site from pumps limit 1\"");
        if (stored.filter(reply -> reply.contains(site)).isPresent()) {
            System.out.println("The site " + site + " has its readings from an earlier run, in plant.pumps.");
        } else {
            node.putRows(client, "plant", "pumps", DemoReadings.generate(site, Instant.now()));
            System.out.printf(
                    Locale.ROOT,
                    "Loaded %,d generated readings of the site %s into plant.pumps.%n",
                    DemoReadings.ROWS,
                    site);
        }
    }

    private void stopNodes() {
        nodes.forEach(DemoNode::beginStop);
        try {
            for (DemoNode node : nodes) {
                node.awaitExit();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Finds a block of free ports, searching down from the default. Higher ports are in the ephemeral range. */
    private static int findFreePorts(int count) {
        return IntStream.iterate(FIRST_PORT, first -> first > 1024, first -> first - count)
                .filter(first -> IntStream.range(first, first + count).allMatch(DemoCommand::isFree))
                .findFirst()
                .orElseThrow(() ->
                        LaunchException.failure("No ports are free for the demo. Stop the processes that use them."));
    }

    private static boolean isFree(int port) {
        try (ServerSocket probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return probe.isBound();
        } catch (IOException taken) {
            return false;
        }
    }
}
