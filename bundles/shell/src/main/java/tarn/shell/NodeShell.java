package tarn.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.felix.service.command.CommandProcessor;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tarn.api.command.Command;
import tarn.api.command.CommandDispatcher;
import tarn.api.command.Commands;
import tarn.api.command.Help;
import tarn.api.command.Invocation;
import tarn.api.command.Reply;
import tarn.api.command.Right;
import tarn.api.node.Home;
import tarn.api.node.Launch;
import tarn.api.node.Variables;
import tarn.api.node.WorkDirectory;
import tarn.api.wiring.Switchboard;

/** Provides the {@code gogo} command to admins, and runs the console if the node was started on a terminal. */
@Component(immediate = true, service = Commands.class)
public final class NodeShell implements Commands {
    private static final Logger LOG = LoggerFactory.getLogger(NodeShell.class);

    private final GogoRunner gogoRunner;
    private final LocalShellSession session;
    private final Switchboard switchboard;
    private final Path historyFile;
    private final Bundle framework;
    private final Thread thread = new Thread(this::showConsole, "tarn-console");
    private final List<Command> commands = List.of(new Command(
            Help.writes(
                            "gogo",
                            "[line]",
                            "Runs a line of Felix's Gogo shell, or lists its commands. A console needs no 'gogo' in front.",
                            "gogo scr:list")
                    .needing(Right.ADMIN),
            this::runGogo));
    private @Nullable TerminalConsole console;
    private boolean deactivated;

    @Activate
    public NodeShell(
            @Reference Launch launch,
            @Reference Switchboard switchboard,
            @Reference Home home,
            @Reference CommandDispatcher dispatcher,
            @Reference Variables variables,
            @Reference CommandProcessor processor,
            BundleContext context) {
        this.switchboard = switchboard;
        gogoRunner = new GogoRunner(processor, dispatcher);
        session = new LocalShellSession(dispatcher, variables, gogoRunner);
        historyFile = home.directory(WorkDirectory.KEYS).resolve(MaskedHistory.FILE_NAME);
        framework = context.getBundle(Constants.SYSTEM_BUNDLE_LOCATION);
        if (launch.flag("console")) {
            thread.setDaemon(true);
            thread.start();
        }
    }

    @Override
    public List<Command> commands() {
        return commands;
    }

    @Deactivate
    void deactivate() throws InterruptedException {
        TerminalConsole active;
        synchronized (this) {
            deactivated = true;
            active = console;
        }
        // A busy console is not interrupted, since its command may be this update. It ends after the command.
        if (active == null || active.stop()) {
            thread.interrupt();
            thread.join(Duration.ofSeconds(3).toMillis());
        }
    }

    private Reply runGogo(Invocation call) {
        if (call.arguments().isEmpty()) {
            return new Reply.Text(String.join("\n", gogoRunner.commands()));
        }
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        gogoRunner.run(
                call.arguments(),
                call.request().caller(),
                output,
                call.request().cancellation());
        return new Reply.Text(output.toString(UTF_8));
    }

    private void showConsole() {
        // The console of this bundle's previous version may still be finishing its last command.
        Semaphore terminalLock = switchboard.retain("shell.keyboard", () -> new Semaphore(1));
        AtomicBoolean greeted = switchboard.retain("shell.greeted", AtomicBoolean::new);
        try {
            switchboard.awaitStart();
            terminalLock.acquire();
            try {
                if (!switchboard.stopping() && runConsole(!greeted.getAndSet(true))) {
                    framework.stop();
                }
            } finally {
                terminalLock.release();
            }
        } catch (InterruptedException deactivating) {
            Thread.currentThread().interrupt();
        } catch (IOException | BundleException failure) {
            LOG.error("The console has closed, and the node is still running. To reach it, run: tarn shell", failure);
        }
    }

    /** Returns whether the user asked to leave. */
    private boolean runConsole(boolean greet) throws IOException {
        try (TerminalConsole active = new TerminalConsole(session, historyFile)) {
            synchronized (this) {
                if (deactivated) {
                    return false;
                }
                console = active;
            }
            if (greet) {
                active.printLine(
                        "Tarn console. 'help' lists the commands, Tab completes them, and 'exit' stops the node.");
            }
            return active.runLoop();
        }
    }
}
