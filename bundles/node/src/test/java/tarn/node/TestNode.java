package tarn.node;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import tarn.api.access.Accounts;
import tarn.api.command.Caller;
import tarn.api.command.Cancellation;
import tarn.api.command.Command;
import tarn.api.command.Commands;
import tarn.api.command.Help;
import tarn.api.command.Invocation;
import tarn.api.command.Request;
import tarn.api.command.Right;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.http.Listeners;
import tarn.api.ledger.Ledger;
import tarn.api.ledger.Policy;
import tarn.api.net.Address;
import tarn.api.net.Remote;
import tarn.api.node.Activity;
import tarn.api.node.Launch;
import tarn.kit.Json;
import tarn.kit.testing.FakeSwitchboard;

/** The bundle's components, wired by hand over a real home. */
final class TestNode implements AutoCloseable {
    static final Caller READER = new Caller("rita", Right.READER);
    static final Caller WRITER = new Caller("walt", Right.WRITER);

    final FakeSwitchboard switchboard = new FakeSwitchboard();
    final List<Request> sent = new CopyOnWriteArrayList<>();
    final Map<Object, Caller> users = new ConcurrentHashMap<>(Map.of(READER.name(), READER, WRITER.name(), WRITER));
    final SettingsFile settings;
    final NodeHome home;
    final NodeDictionary dictionary;
    final CommandDispatcher dispatcher;
    private final Scripts scripts;
    final ScheduleCommands schedules;

    /** Takes launch properties as keys and values in turn. */
    TestNode(Path directory, String... properties) throws IOException {
        Map<String, String> values = new HashMap<>(Map.of("tarn.home", directory.toString()));
        for (int i = 0; i < properties.length; i += 2) {
            values.put("tarn." + properties[i], properties[i + 1]);
        }
        Launch launch = new Launch(values::get);
        settings = new SettingsFile(launch);
        home = new NodeHome(launch, settings);
        dictionary =
                new NodeDictionary(launch, settings, home, standIn(Listeners.class, arguments -> Optional.empty()));
        RecentErrors errors = new RecentErrors(switchboard, dictionary);
        switchboard.setStarting(true);
        Readiness readiness = new Readiness(launch, switchboard);
        AuditFile audit = new AuditFile(launch, switchboard, home, dictionary);
        Remote remote = new RecordingRemote();
        OwnerRights owners = new OwnerRights(
                standIn(Accounts.class, arguments -> Optional.ofNullable(users.get(arguments[0]))), remote, dictionary);
        Ledger ledger = standIn(
                Ledger.class, arguments -> List.of(new Policy("operator", Map.of("ip", "127.0.0.1", "port", "1"))));
        dispatcher = new CommandDispatcher(launch, switchboard, dictionary, errors, readiness, remote, ledger, audit);
        scripts = new Scripts(launch, switchboard, dispatcher, home, readiness, owners, settings, errors);
        schedules = new ScheduleCommands(settings, switchboard, dispatcher, dictionary, owners, errors);
        Lifecycle lifecycle = new Lifecycle("1.2.3", () -> switchboard.setStopping(true));
        switchboard
                .add(Commands.class, new StatusCommands(launch, switchboard, readiness, errors, List::of, lifecycle))
                .add(Commands.class, new SetupCommands(dispatcher, dictionary, home))
                .add(Commands.class, scripts)
                .add(Commands.class, audit)
                .add(Commands.class, schedules)
                .add(Activity.class, scripts)
                .add(Activity.class, schedules);
        switchboard.setStarting(false);
    }

    TestNode with(Help help, Command.Handler handler) {
        switchboard.add(Commands.class, () -> List.of(new Command(help, handler)));
        return this;
    }

    String run(String line) {
        return run(line, Caller.OWNER, false, "");
    }

    String run(String line, Caller caller, boolean byGet, String body) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        InputStream in = new ByteArrayInputStream(body.getBytes(UTF_8));
        dispatcher.run(new Request(line, caller, byGet, Map.of(), in, (type, headers) -> out, new Cancellation()));
        return out.toString(UTF_8);
    }

    JsonNode json(String line) {
        return Json.tree("The reply", run(line + " where format=json"));
    }

    void refuses(String line, ErrorCode code, String... words) {
        refuses(line, Caller.OWNER, false, code, words);
    }

    void refuses(String line, Caller caller, boolean byGet, ErrorCode code, String... words) {
        TarnException refusal = assertThrows(TarnException.class, () -> run(line, caller, byGet, ""), line);
        assertEquals(code, refusal.code(), refusal.getMessage());
        for (String word : words) {
            assertTrue(refusal.getMessage().contains(word), refusal.getMessage());
        }
    }

    @Override
    public void close() {
        scripts.deactivate();
        schedules.deactivate();
    }

    private static <T> T standIn(Class<T> service, Function<Object[], Object> answer) {
        return service.cast(Proxy.newProxyInstance(
                service.getClassLoader(),
                new Class<?>[] {service},
                (proxy, method, arguments) -> answer.apply(arguments)));
    }

    private final class RecordingRemote implements Remote {
        @Override
        public List<Address> resolve(String destination, Caller caller) {
            return Address.parseList(destination);
        }

        @Override
        public void run(Invocation call) {
            sent.add(call.request());
        }
    }
}
