package tarn.itests.harness;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Stands between nodes and their peers, so that one of them can be cut off as by a pulled cable: its bytes vanish in both
 * directions and nobody is told. REST does not pass through it.
 */
public final class Relay implements AutoCloseable {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    private final Set<ServerSocket> listeners = ConcurrentHashMap.newKeySet();
    private final Set<Link> links = ConcurrentHashMap.newKeySet();
    private @Nullable TarnNode cut;

    /** Makes a running node tell its peers to call it here. */
    public void front(TarnNode node) throws IOException {
        ServerSocket listener = new ServerSocket(Ports.freeBlock(), 64, LOOPBACK);
        listeners.add(listener);
        background(() -> {
            while (!listener.isClosed()) {
                Link link = new Link(node, listener.accept());
                background(link::run);
            }
        });
        node.post(
                        "run tcp server where external_ip = 127.0.0.1 and external_port = " + listener.getLocalPort()
                                + " and internal_ip = 127.0.0.1 and internal_port = " + node.port(),
                        node.asAdmin())
                .ok();
    }

    public synchronized void cutOff(TarnNode node) {
        cut = node;
        links.forEach(this::severIfCut);
    }

    /** A connection that has lost bytes cannot go on, so those are closed. */
    public synchronized void heal() {
        cut = null;
        links.stream().filter(link -> link.severed).forEach(Link::close);
    }

    private synchronized void severIfCut(Link link) {
        if (cut != null && (link.target.equals(cut) || calledBy(cut, link.caller.getPort()))) {
            link.severed = true;
        }
    }

    /** Whether a node's process owns the socket with a local port. */
    private static boolean calledBy(TarnNode node, int port) {
        Path process = Path.of("/proc", Long.toString(node.pid()));
        String local = String.format(Locale.ROOT, ":%04X", port);
        try (Stream<Path> descriptors = Files.list(process.resolve("fd"))) {
            Set<String> owned = new HashSet<>(descriptors.map(Relay::target).toList());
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
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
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
        for (ServerSocket listener : listeners) {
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
