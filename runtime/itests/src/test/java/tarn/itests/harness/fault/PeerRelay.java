package tarn.itests.harness.fault;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tarn.itests.harness.LoopbackPorts;
import tarn.itests.harness.TarnNode;

/**
 * Stands between nodes and their peers, so that links can be cut as by a pulled cable or a firewall: the bytes vanish
 * and nobody is told. Only calls to a node that it {@linkplain #front fronts} pass through it, and REST never does.
 */
public final class PeerRelay implements AutoCloseable {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    private final Map<TarnNode, ServerSocket> listeners = new ConcurrentHashMap<>();
    private final Set<Link> links = ConcurrentHashMap.newKeySet();
    private final List<Cut> cuts = new ArrayList<>();

    /** The calls from one node to another, where null stands for any. */
    private record Cut(@Nullable TarnNode from, @Nullable TarnNode to) {
        boolean covers(Link link) {
            return (to == null || to.equals(link.target)) && (from == null || link.isFrom(from));
        }
    }

    /** Makes a running node tell its peers to call it here. After a wipe, do it again. */
    public void front(TarnNode node) {
        node.post(frontCommand(node), node.asAdmin()).ok();
    }

    /** What {@link #front} runs, for a node's {@code --script}. */
    public String frontCommand(TarnNode node) {
        return "run tcp server where external_ip = 127.0.0.1 and external_port = " + port(node)
                + " and internal_ip = 127.0.0.1 and internal_port = " + node.port();
    }

    /** Where calls reach a node through this relay, as {@code --master} and {@code destination} take it. */
    public String address(TarnNode node) {
        return "127.0.0.1:" + port(node);
    }

    private int port(TarnNode node) {
        return listeners.computeIfAbsent(node, this::listen).getLocalPort();
    }

    private ServerSocket listen(TarnNode node) {
        try {
            ServerSocket listener = new ServerSocket(LoopbackPorts.freeBlock(), 64, LOOPBACK);
            background(() -> {
                while (!listener.isClosed()) {
                    Link link = new Link(node, listener.accept());
                    background(link::run);
                }
            });
            return listener;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Cuts the calls that one node makes to another. Calls the other way still get their replies. */
    public void cut(TarnNode from, TarnNode to) {
        add(new Cut(from, to));
    }

    /** Cuts the calls between two nodes, both ways. */
    public void part(TarnNode one, TarnNode other) {
        cut(one, other);
        cut(other, one);
    }

    /** Cuts all calls to and from a node. */
    public void cutOff(TarnNode node) {
        add(new Cut(node, null));
        add(new Cut(null, node));
    }

    /** Ends all cuts. A connection that has lost bytes cannot go on, so those are closed. */
    public synchronized void heal() {
        cuts.clear();
        links.stream().filter(link -> link.severed).forEach(Link::close);
    }

    /** Lets one node's calls to another through again. */
    public synchronized void heal(TarnNode from, TarnNode to) {
        Cut cut = new Cut(from, to);
        cuts.remove(cut);
        links.stream().filter(link -> link.severed && cut.covers(link)).forEach(Link::close);
    }

    private synchronized void add(Cut cut) {
        cuts.add(cut);
        links.forEach(this::severIfCut);
    }

    private synchronized void severIfCut(Link link) {
        if (!link.severed && cuts.stream().anyMatch(cut -> cut.covers(link))) {
            link.severed = true;
        }
    }

    /** Whether a node's process owns the socket with a local port. */
    private static boolean calledBy(TarnNode node, int port) {
        Path process = Path.of("/proc", Long.toString(node.pid()));
        String local = String.format(Locale.ROOT, ":%04X", port);
        try (Stream<Path> descriptors = Files.list(process.resolve("fd"))) {
            Set<String> owned = new HashSet<>(descriptors.map(PeerRelay::target).toList());
            for (String table : List.of("net/tcp", "net/tcp6")) {
                Path file = process.resolve(table);
                for (String line : Files.exists(file) ? Files.readAllLines(file) : List.<String>of()) {
                    String[] fields = line.strip().split(" +", -1);
                    if (fields[1].endsWith(local) && owned.contains("socket:[" + fields[9] + "]")) {
                        return true;
                    }
                }
            }
            return false;
        } catch (IOException | UncheckedIOException endedMeanwhile) {
            return false;
        }
    }

    private static String target(Path descriptor) {
        try {
            return Files.readSymbolicLink(descriptor).toString();
        } catch (IOException closedMeanwhile) {
            return "";
        }
    }

    @Override
    public void close() throws IOException {
        for (ServerSocket listener : listeners.values()) {
            listener.close();
        }
        links.forEach(Link::close);
    }

    private static void background(Work work) {
        Thread thread = new Thread(() -> {
            try {
                work.run();
            } catch (IOException closed) {
                // Closing its socket is how each of these threads is ended.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    @FunctionalInterface
    private interface Work {
        void run() throws IOException;
    }

    private final class Link {
        final TarnNode target;
        final Socket caller;
        final Socket callee = new Socket();
        volatile boolean severed;

        Link(TarnNode target, Socket caller) {
            this.target = target;
            this.caller = caller;
        }

        boolean isFrom(TarnNode node) {
            return node.isAlive() && calledBy(node, caller.getPort());
        }

        void run() throws IOException {
            try {
                links.add(this);
                severIfCut(this);
                callee.connect(new InetSocketAddress(LOOPBACK, target.port()));
                background(() -> pump(callee, caller));
                pump(caller, callee);
            } finally {
                closeUnlessSevered();
            }
        }

        private void pump(Socket from, Socket to) throws IOException {
            try {
                to.setTcpNoDelay(true);
                InputStream in = from.getInputStream();
                byte[] bytes = new byte[1 << 14];
                for (int count = in.read(bytes); count >= 0; count = in.read(bytes)) {
                    if (!severed) {
                        to.getOutputStream().write(bytes, 0, count);
                    }
                }
            } finally {
                closeUnlessSevered();
            }
        }

        private void closeUnlessSevered() {
            if (!severed) {
                close();
            }
        }

        void close() {
            links.remove(this);
            try (callee) {
                caller.close();
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        }
    }
}
