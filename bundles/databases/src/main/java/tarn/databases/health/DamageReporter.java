package tarn.databases.health;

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
import tarn.api.ledger.NetworkTopology;
import tarn.api.node.Activity;
import tarn.api.node.ErrorLog;
import tarn.api.recovery.DamageSource;
import tarn.api.store.DamageReport;
import tarn.api.store.Database;
import tarn.api.store.DatabaseCatalog;
import tarn.api.store.VerificationResult;
import tarn.api.wiring.Switchboard;
import tarn.kit.Options;
import tarn.kit.Worker;
import tarn.kit.schema.IdentifierRules;

/** Provides the command {@code test data}, and reports known damage in the error log and in {@code /health}. */
@Component(
        immediate = true,
        service = {Commands.class, Activity.class})
public final class DamageReporter implements Commands, Activity {
    private static final Duration POLL_INTERVAL = Duration.ofMillis(500);

    private final Switchboard switchboard;
    private final DatabaseCatalog databases;
    private final NetworkTopology topology;
    private final ErrorLog errors;
    private final Worker watcher;
    private volatile List<String> knownDamage = List.of();

    /** The result for one table. An empty table name stands for the database as a whole. */
    private record TableFinding(
            String dbms, String table, @Nullable Long rows, List<String> damage) {
        String label() {
            return table.isEmpty() ? "*" : table;
        }
    }

    @Activate
    public DamageReporter(
            @Reference Switchboard switchboard,
            @Reference DatabaseCatalog databases,
            @Reference NetworkTopology topology,
            @Reference ErrorLog errors) {
        this.topology = topology;
        this.switchboard = switchboard;
        this.databases = databases;
        this.errors = errors;
        watcher = new Worker("damage-report", () -> {
            switchboard.awaitStart();
            refresh();
            return POLL_INTERVAL;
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
                this::testData));
    }

    @Override
    public List<State> states() {
        return List.of();
    }

    @Override
    public List<String> problems() {
        return knownDamage;
    }

    private synchronized void refresh() {
        List<String> messages = new ArrayList<>();
        for (String dbms : databaseNames()) {
            try {
                Stream.concat(databases.damage(dbms).stream(), damageFromOtherSources(dbms))
                        .forEach(found -> messages.add(found.message()));
            } catch (TarnException unavailable) {
                // The database was just disconnected, or its store bundle is being replaced.
            }
        }
        Set<String> logged = Set.copyOf(knownDamage);
        messages.stream().filter(message -> !logged.contains(message)).forEach(errors::add);
        knownDamage = List.copyOf(messages);
    }

    private List<String> databaseNames() {
        return databases.connected().stream().map(Database::name).toList();
    }

    private Stream<DamageReport> damageFromOtherSources(String dbms) {
        return switchboard.all(DamageSource.class).stream().flatMap(source -> source.damageOf(dbms).stream());
    }

    private Reply testData(Invocation call) {
        Options options = Options.of(call, "dbms", "format");
        boolean json = options.json();
        List<TableFinding> findings = new ArrayList<>();
        for (String dbms : IdentifierRules.databaseFilter(options, call.caller())
                .map(List::of)
                .orElseGet(this::databaseNames)) {
            if (call.caller().sees(dbms)) {
                findings.addAll(check(dbms, call.request().cancellation()));
            }
        }
        refresh();
        return json ? asJson(findings) : asText(findings);
    }

    private List<TableFinding> check(String dbms, Cancellation cancellation) {
        VerificationResult verification;
        try {
            verification = databases.verify(dbms, cancellation);
        } catch (TarnException failure) {
            cancellation.check();
            if (failure.code() == ErrorCode.DATABASE_NOT_CONNECTED) {
                throw failure;
            }
            verification = new VerificationResult(Map.of(), List.of(new DamageReport("", failure.getMessage())));
        }
        SortedMap<String, List<String>> byTable = new TreeMap<>();
        verification.rows().keySet().forEach(table -> byTable.put(table, new ArrayList<>()));
        Stream.concat(verification.damage().stream(), damageFromOtherSources(dbms))
                .distinct()
                .forEach(found -> byTable.computeIfAbsent(found.table(), table -> new ArrayList<>())
                        .add(found.message()));
        Map<String, Long> rows = verification.rows();
        return byTable.entrySet().stream()
                .map(table -> new TableFinding(
                        dbms, topology.displayName(table.getKey()), rows.get(table.getKey()), table.getValue()))
                .toList();
    }

    private static Reply asJson(List<TableFinding> findings) {
        List<Map<String, @Nullable Object>> tables = new ArrayList<>();
        for (TableFinding finding : findings) {
            Map<String, @Nullable Object> table = new LinkedHashMap<>();
            table.put("dbms", finding.dbms());
            table.put("table", finding.label());
            table.put("rows", finding.rows());
            table.put("status", status(finding.damage()));
            table.put("damage", finding.damage());
            tables.add(table);
        }
        return new Reply.Json(new TreeMap<>(Map.of("status", status(messages(findings)), "tables", tables)));
    }

    private static Reply asText(List<TableFinding> findings) {
        List<List<@Nullable Object>> rows = new ArrayList<>();
        for (TableFinding finding : findings) {

            rows.add(Arrays.<@Nullable Object>asList(
                    finding.dbms(), finding.label(), finding.rows(), status(finding.damage())));
        }
        List<String> messages = messages(findings);
        return new Reply.Sections(List.of(
                new Reply.Table(List.of("DBMS", "Table", "Rows", "Status"), rows),
                new Reply.Text(messages.isEmpty() ? "Test passed." : "Test failed.\n" + String.join("\n", messages))));
    }

    private static List<String> messages(List<TableFinding> findings) {
        return findings.stream().flatMap(finding -> finding.damage().stream()).toList();
    }

    private static String status(List<String> damage) {
        return damage.isEmpty() ? "ok" : "damaged";
    }
}
