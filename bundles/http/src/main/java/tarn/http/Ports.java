package tarn.http;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.error.TarnException;
import tarn.api.http.Listeners;
import tarn.api.node.Home;
import tarn.api.node.Launch;
import tarn.api.node.Settings;
import tarn.api.node.WorkDirectory;

/** Keeps the REST and peer ports open as the flags, and later the commands, ask. */
final class Ports {
    private static final Logger LOG = LoggerFactory.getLogger(Ports.class);
    private static final String KIND = "listener";
    private static final String FLAGS = "flags";

    private final Launch launch;
    private final Settings settings;
    private final Home home;
    private final WebServer server;
    private final Optional<Listeners.NetworkKey> networkKey;
    private final Map<Boolean, Port> open = new ConcurrentHashMap<>();

    Ports(Launch launch, Settings settings, Home home, WebServer server, Optional<Listeners.NetworkKey> networkKey) {
        this.launch = launch;
        this.settings = settings;
        this.home = home;
        this.server = server;
        this.networkKey = networkKey;
    }

    synchronized void openBoth() {
        for (boolean peer : new boolean[] {true, false}) {
            PortSetup flagged = PortSetup.fromFlags(peer, launch, Encryption.usual(settings));
            PortSetup wanted = settings.find(KIND, PortSetup.name(peer))
                    .map(saved -> {
                        PortSetup listener = PortSetup.fromSaved(peer, saved);
                        // Flags that have changed since the command are the later word on the address.
                        return flagsOf(peer).equals(saved.get(FLAGS)) ? listener : listener.at(flagged);
                    })
                    .orElse(flagged);
            try {
                apply(wanted);
            } catch (TarnException failure) {
                if (wanted.equals(wanted.at(flagged))) {
                    throw failure;
                }
                LOG.error("{} Using the address of the flags instead.", failure.getMessage());
                apply(wanted.at(flagged));
            }
        }
    }

    Optional<PortSetup> current(boolean peer) {
        return Optional.ofNullable(open.get(peer)).map(Port::listener);
    }

    /** What a command that leaves options out starts from. */
    PortSetup base(boolean peer) {
        return current(peer).orElseGet(() -> PortSetup.fromFlags(peer, launch, Encryption.usual(settings)));
    }

    Optional<Listeners.NetworkKey> networkKey() {
        return networkKey;
    }

    boolean encrypted(PortSetup listener) {
        return listener.peer() ? networkKey.isPresent() : listener.ssl() != Encryption.FALSE;
    }

    synchronized void run(PortSetup listener) {
        apply(listener);
        Map<String, String> saved = new TreeMap<>(listener.toSaved());
        saved.put(FLAGS, flagsOf(listener.peer()));
        settings.put(KIND, PortSetup.name(listener.peer()), saved);
    }

    /** The next start opens it again from the flags, so that a node cannot be locked away for good. */
    synchronized void exit(boolean peer) {
        settings.remove(KIND, PortSetup.name(peer));
        Optional.ofNullable(open.remove(peer)).ifPresent(server::close);
    }

    synchronized void stop() {
        server.stop();
    }

    private void apply(PortSetup wanted) {
        Port old = open.get(wanted.peer());
        if (old != null && old.listener().sameSocket(wanted)) {
            old.adjust(wanted);
        } else {
            Supplier<SSLContext> tls = tls(wanted);
            boolean inTheWay = old != null
                    && old.listener().internal().port() == wanted.internal().port();
            if (old != null && inTheWay) {
                server.close(old);
            }
            try {
                open.put(wanted.peer(), server.open(wanted, tls));
            } catch (TarnException failure) {
                if (old != null && inTheWay) {
                    open.remove(wanted.peer());
                    apply(old.listener());
                }
                throw failure;
            }
            if (old != null && !inTheWay) {
                server.close(old);
            }
            if (!wanted.peer()) {
                RestAddressFile.write(wanted, home);
            }
            LOG.info("{} listens on {}", PortSetup.name(wanted.peer()), wanted.bound());
        }
        server.keepReady(open.values().stream()
                .mapToInt(port -> port.listener().threads())
                .sum());
    }

    /** Null for plain HTTP. A certificate that a command names is checked at once; the node's own waits for its first use. */
    private @Nullable Supplier<SSLContext> tls(PortSetup listener) {
        if (listener.peer()) {
            return networkKey.<Supplier<SSLContext>>map(key -> key::context).orElse(null);
        }
        if (listener.ssl() == Encryption.FALSE) {
            return null;
        }
        Path pem = home.directory(WorkDirectory.PEM);
        if (listener.ssl() == Encryption.TRUE || !listener.certificate().isEmpty()) {
            SSLContext context = Tls.rest(listener, pem);
            return () -> context;
        }
        try {
            // Clients need the file before they can call.
            Tls.keepOwnCertificate(listener, pem);
        } catch (IOException | GeneralSecurityException failure) {
            LOG.warn("Cannot write the node's certificate. The first HTTPS call will try again.", failure);
        }
        return () -> Tls.rest(listener, pem);
    }

    private String flagsOf(boolean peer) {
        return launch.bind() + " " + (peer ? launch.peerPort() : launch.restPort());
    }
}
