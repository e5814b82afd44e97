package tarn.node;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import tarn.api.command.Command;
import tarn.api.command.Commands;
import tarn.api.command.Help;
import tarn.api.command.Invocation;
import tarn.api.command.Reply;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.Activity;
import tarn.api.node.Launch;
import tarn.api.node.NodeHealth;
import tarn.api.wiring.Switchboard;
import tarn.kit.Options;
import tarn.node.health.NodeReadiness;
import tarn.node.log.InMemoryErrorLog;

/** The commands that report the node's status and errors, and {@code exit node}. */
@Component(immediate = true, service = Commands.class)
public final class StatusCommands implements Commands {
    /** Clients look these up by name, so they are listed even when nothing runs them. */
    private static final List<String> ANYLOG_PROCESSES = List.of(
            "TCP",
            "REST",
            "Operator",
            "Publisher",
            "Blockchain Sync",
            "Scheduler",
            "MQTT",
            "Streamer",
            "Distributor",
            "Consumer",
            "Query Pool");

    private final Launch launch;
    private final Switchboard switchboard;
    private final NodeReadiness readiness;
    private final InMemoryErrorLog errors;
    private final NodeHealth health;
    private final NodeLifecycle lifecycle;
    private final List<Command> commands = List.of(
            new Command(
                    Help.reads(
                                    "get status",
                                    "[where format = json]",
                                    "Tells that the node is running. It fails until the node is ready.",
                                    "get status")
                            .confining(),
                    this::status),
            new Command(
                    Help.reads("get version", "[where format = json]", "Shows the version and the role.", "get version")
                            .confining(),
                    this::version),
            new Command(
                    Help.reads("get processes", "[where format = json]", "Lists the background work.", "get processes")
                            .confining(),
                    this::processes),
            new Command(
                    Help.reads(
                                    "get error log",
                                    "[where format = json]",
                                    "Lists the latest failures, oldest first.",
                                    "get error log")
                            .confining(),
                    this::errorLog),
            new Command(
                    Help.writes("reset error log", "", "Empties the error log.", "reset error log"),
                    this::resetErrorLog),
            new Command(Help.writes("exit node", "", "Stops the node cleanly.", "exit node"), this::exitNode));

    @Activate
    public StatusCommands(
            @Reference Launch launch,
            @Reference Switchboard switchboard,
            @Reference NodeReadiness readiness,
            @Reference InMemoryErrorLog errors,
            @Reference NodeHealth health,
            BundleContext context) {
        this(launch, switchboard, readiness, errors, health, NodeLifecycle.of(context));
    }

    StatusCommands(
            Launch launch,
            Switchboard switchboard,
            NodeReadiness readiness,
            InMemoryErrorLog errors,
            NodeHealth health,
            NodeLifecycle lifecycle) {
        this.health = health;
        this.launch = launch;
        this.switchboard = switchboard;
        this.readiness = readiness;
        this.errors = errors;
        this.lifecycle = lifecycle;
    }

    @Override
    public List<Command> commands() {
        return commands;
    }

    private Reply status(Invocation call) {
        boolean json = Options.of(call, "format").json();
        readiness.waitingFor().ifPresent(awaited -> {
            throw new TarnException(
                    ErrorCode.BUSY, "The node is starting, and is waiting for " + awaited + ". Try again in a moment.");
        });
        String name = "%s@%s:%s"
                .formatted(
                        call.variables().nodeName(),
                        call.variables().find("ip").orElseThrow(),
                        call.variables().find("anylog_server_port").orElseThrow());
        if (!json) {
            return new Reply.Text(name + " running");
        }
        Map<String, Object> status = new LinkedHashMap<>();
        status.put("assigned_name", name);
        status.put("status", "running");
        // AnyLog's nodes send the first spelling, and its Python client reads the second.
        status.put("Status", "running");
        // One client reads the reply as a Python literal, in which false is an error. Zero is false in both languages.
        status.put("profiling", 0);
        return new Reply.Json(status);
    }

    private Reply version(Invocation call) {
        String java = Runtime.version().toString();
        return Options.of(call, "format").json()
                ? new Reply.Json(new TreeMap<>(
                        Map.of("product", "Tarn", "version", lifecycle.version(), "role", launch.role(), "java", java)))
                : new Reply.Text("Tarn %s (%s, Java %s)".formatted(lifecycle.version(), launch.role(), java));
    }

    private Reply processes(Invocation call) {
        Map<String, List<Activity.State>> states = new LinkedHashMap<>();
        ANYLOG_PROCESSES.forEach(name -> states.put(name, new ArrayList<>()));
        for (Activity activity : switchboard.all(Activity.class)) {
            activity.states()
                    .forEach(state -> states.computeIfAbsent(state.name(), name -> new ArrayList<>())
                            .add(state));
        }
        List<List<String>> rows = new ArrayList<>();
        Map<String, Map<String, String>> byName = new LinkedHashMap<>();
        states.forEach((name, reports) -> {
            String status = reports.stream().anyMatch(Activity.State::running) ? "Running" : "Not declared";
            String details = reports.stream()
                    .map(Activity.State::details)
                    // Details are free text, which may name any database.
                    .filter(text -> !text.isEmpty() && !call.caller().confined())
                    .collect(Collectors.joining("; "));
            rows.add(List.of(name, status, details));
            byName.put(
                    name, details.isEmpty() ? Map.of("Status", status) : Map.of("Status", status, "Details", details));
        });
        String problems = readiness.waitingFor().isEmpty() ? String.join(" ", health.problems()) : "";
        if (!problems.isEmpty()) {
            rows.add(List.of("Health", "Failing", problems));
            byName.put("Health", Map.of("Status", "Failing", "Details", problems));
        }
        return Options.of(call, "format").json()
                ? new Reply.Json(byName)
                : new Reply.Table(List.of("Process", "Status", "Details"), rows);
    }

    private Reply errorLog(Invocation call) {
        return Options.of(call, "format").show(errors.toTable(call.caller()));
    }

    private Reply resetErrorLog(Invocation call) {
        Options.of(call);
        errors.clear();
        return Reply.DONE;
    }

    private Reply exitNode(Invocation call) {
        Options.of(call);
        lifecycle.stop().run();
        return Reply.DONE;
    }
}
