package tarn.http;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import tarn.api.access.AuditLog;
import tarn.api.command.Command;
import tarn.api.command.Commands;
import tarn.api.command.Dispatcher;
import tarn.api.http.Listeners;
import tarn.api.net.Address;
import tarn.api.node.Activity;
import tarn.api.node.Health;
import tarn.api.node.Home;
import tarn.api.node.Launch;
import tarn.api.node.Settings;
import tarn.api.node.WorkDirectory;
import tarn.api.wiring.Switchboard;
import tarn.kit.NodeExit;

/** Puts the listeners together. Jetty starts on a thread of its own, beside the other bundles. */
@Component(
        immediate = true,
        service = {Listeners.class, Activity.class, Commands.class})
public final class HttpNode implements Listeners, Activity, Commands {

    private final LocalProof proof;
    private final List<Command> commands;
    private final CompletableFuture<Ports> ports;

    @Activate
    public HttpNode(
            BundleContext context,
            @Reference Launch launch,
            @Reference Switchboard switchboard,
            @Reference Settings settings,
            @Reference Home home,
            @Reference Dispatcher dispatcher,
            @Reference Health health,
            @Reference Users users,
            @Reference AuditLog audit) {
        this(
                launch,
                switchboard,
                settings,
                home,
                dispatcher,
                health,
                users,
                audit,
                failure -> NodeExit.fail(context, failure));
    }

    HttpNode(
            Launch launch,
            Switchboard switchboard,
            Settings settings,
            Home home,
            Dispatcher dispatcher,
            Health health,
            Users users,
            AuditLog audit,
            Consumer<String> cannotListen) {
        Encryption.chooseForNewHome(launch, home, settings);
        LocalProof ownProof = new LocalProof(launch.home());
        String adminToken = Secrets.tokenIn(home.directory(WorkDirectory.KEYS).resolve("admin.token"));
        Supplier<Ports> opening = () -> {
            Optional<NetworkKey> key = launch.find("network.key").map(Path::of).map(Tls::network);
            Access access = new Access(users, adminToken, ownProof, key.isPresent());
            Router router = new Router(
                    switchboard, dispatcher, health, audit, launch.limits().commandBytes());
            WebServer server = new WebServer(launch, new Reception(launch, switchboard, access, router));
            Ports opened = new Ports(launch, settings, home, server, key);
            try {
                opened.openBoth();
                return opened;
            } catch (RuntimeException failure) {
                opened.stop();
                throw failure;
            }
        };
        proof = ownProof;
        ports = CompletableFuture.supplyAsync(opening, task -> new Thread(task, "tarn-http-start").start())
                .whenComplete((opened, failure) -> {
                    if (failure != null) {
                        cannotListen.accept(Failures.explain(failure).getMessage());
                    }
                });
        commands = Stream.of(new ListenerCommands(this::opened).commands(), new UserCommands(users).commands())
                .flatMap(List::stream)
                .toList();
    }

    @Deactivate
    void close() {
        ports.thenAccept(Ports::stop).exceptionally(neverOpened -> null).join();
    }

    @Override
    public Optional<Address> peer() {
        return opened().current(true).map(PortSetup::external);
    }

    @Override
    public Optional<Address> rest() {
        return opened().current(false).map(PortSetup::external);
    }

    @Override
    public Optional<NetworkKey> networkKey() {
        return opened().networkKey();
    }

    @Override
    public String proofFor(Address peer) {
        return proof.forPort(peer.port());
    }

    @Override
    public List<Command> commands() {
        return commands;
    }

    @Override
    public List<State> states() {
        return Stream.of(true, false)
                .map(peer -> opened().current(peer)
                        .map(listener -> new State(
                                PortSetup.name(peer),
                                true,
                                "Listening on: " + listener.bound() + ", SSL: " + opened().encrypted(listener)))
                        .orElse(new State(PortSetup.name(peer), false, "")))
                .toList();
    }

    @Override
    public Optional<String> waitingFor() {
        return ports.isDone() && !ports.isCompletedExceptionally()
                ? Optional.empty()
                : Optional.of("its ports to open");
    }

    @Override
    public List<String> problems() {
        return peer().isPresent() ? List.of() : List.of("The peer port is closed. Open it with 'run tcp server'.");
    }

    private Ports opened() {
        try {
            return ports.join();
        } catch (CompletionException failure) {
            throw Failures.explain(failure);
        }
    }
}
