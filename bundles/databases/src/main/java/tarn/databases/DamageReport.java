package tarn.databases;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import tarn.api.command.Cancellation;
import tarn.api.command.Command;
import tarn.api.command.Commands;
import tarn.api.command.Help;
import tarn.api.command.Invocation;
import tarn.api.command.Reply;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.Activity;
import tarn.api.node.ErrorLog;
import tarn.api.store.Damage;
import tarn.api.store.DamageSource;
import tarn.api.store.Database;
import tarn.api.store.Databases;
import tarn.api.store.Verification;
import tarn.api.wiring.Switchboard;
import tarn.kit.Names;
import tarn.kit.Options;
import tarn.kit.Worker;

/** Runs {@code test data}, and shows known damage in the error log and in {@code /health}. */
@Component(
        immediate = true,
        service = {Commands.class, Activity.class})
public final class DamageReport implements Commands, Activity {
    private static final Duration REST = Duration.ofMillis(500);

    private final Switchboard switchboard;
    private final Databases databases;
    private final ErrorLog errors;
    private final Worker watcher;
    private volatile List<String> known = List.of();

    /** One table, or with an empty name the rest of a database. */
    private record Finding(
            String dbms, String table, @Nullable Long rows, List<String> damage) {}

    @Activate
    public DamageReport(
            @Reference Switchboard switchboard, @Reference Databases databases, @Reference ErrorLog errors) {
        this.switchboard = switchboard;
        this.databases = databases;
        this.errors = errors;
        watcher = new Worker("damage-report", () -> {
            switchboard.awaitStart();
            refresh();
            return REST;
        });
        watcher.start();
    }

    @Deactivate
    public void close() {
        watcher.close();
    }

    @Override
    public List<Command> commands() {
        return List.of(new Command(
                Help.reads(
                                "test data",
                                "[where dbms = [name]] [and format = json]",
                                "Reads all that this node stores from disk, and reports any damage by table.",
                                "test data where dbms = plant")
                        .confining(),
                this::test));
    }

    @Override
    public List<State> states() {
        return List.of();
    }

    @Override
    public List<String> problems() {
        return known;
    }

    private synchronized void refresh() {
        List<String> now = new ArrayList<>();
        for (String dbms : connected()) {
            try {
                Stream.concat(databases.damage(dbms).stream(), added(dbms)).forEach(found -> now.add(found.message()));
            } catch (TarnException gone) {
                // It was disconnected just now, or its store is being replaced.
            }
        }
        Set<String> logged = Set.copyOf(known);
        now.stream().filter(message -> !logged.contains(message)).forEach(errors::add);
        known = List.copyOf(now);
    }

    private List<String> connected() {
        return databases.connected().stream().map(Database::name).toList();
    }

    private Stream<Damage> added(String dbms) {
        return switchboard.all(DamageSource.class).stream().flatMap(source -> source.damageOf(dbms).stream());
    }

    private Reply test(Invocation call) {
        Options options = Options.of(call, "dbms", "format");
        boolean json = options.json();
        List<Finding> findings = new ArrayList<>();
        for (String dbms :
                Names.someDatabase(options, call.caller()).map(List::of).orElseGet(this::connected)) {
            if (call.caller().sees(dbms)) {
                findings.addAll(check(dbms, call.request().cancellation()));
            }
        }
        refresh();
        return json ? asJson(findings) : asText(findings);
    }

    private List<Finding> check(String dbms, Cancellation cancellation) {
        Verification read;
        try {
            read = databases.verify(dbms, cancellation);
        } catch (TarnException failure) {
            cancellation.check();
            if (failure.code() == ErrorCode.DATABASE_NOT_CONNECTED) {
                throw failure;
            }
            read = new Verification(Map.of(), List.of(new Damage("", failure.getMessage())));
        }
        SortedMap<String, List<String>> byTable = new TreeMap<>();
        read.rows().keySet().forEach(table -> byTable.put(table, new ArrayList<>()));
        Stream.concat(read.damage().stream(), added(dbms))
                .distinct()
                .forEach(found -> byTable.computeIfAbsent(found.table(), table -> new ArrayList<>())
                        .add(found.message()));
        Map<String, Long> rows = read.rows();
        return byTable.entrySet().stream()
                .map(table -> new Finding(dbms, table.getKey(), rows.get(table.getKey()), table.getValue()))
                .toList();
    }

    private static Reply asJson(List<Finding> findings) {
        List<Map<String, @Nullable Object>> tables = new ArrayList<>();
        for (Finding finding : findings) {
            Map<String, @Nullable Object> table = new LinkedHashMap<>();
            table.put("dbms", finding.dbms());
            table.put("table", finding.table().isEmpty() ? "*" : finding.table());
            table.put("rows", finding.rows());
            table.put("status", status(finding.damage()));
            table.put("damage", finding.damage());
            tables.add(table);
        }
        return new Reply.Json(new TreeMap<>(Map.of("status", status(messages(findings)), "tables", tables)));
    }

    private static Reply asText(List<Finding> findings) {
        List<List<@Nullable Object>> rows = new ArrayList<>();
        for (Finding finding : findings) {
            String table = finding.table().isEmpty() ? "*" : finding.table();
            rows.add(Arrays.<@Nullable Object>asList(finding.dbms(), table, finding.rows(), status(finding.damage())));
        }
        List<String> messages = messages(findings);
        return new Reply.Sections(List.of(
                new Reply.Table(List.of("DBMS", "Table", "Rows", "Status"), rows),
                new Reply.Text(messages.isEmpty() ? "Test passed." : "Test failed.\n" + String.join("\n", messages))));
    }

    private static List<String> messages(List<Finding> findings) {
        return findings.stream().flatMap(finding -> finding.damage().stream()).toList();
    }

    private static String status(List<String> damage) {
        return damage.isEmpty() ? "ok" : "damaged";
    }
}
