package tarn.databases.command;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import tarn.api.command.Cancellation;
import tarn.api.command.Command;
import tarn.api.command.Help;
import tarn.api.command.Invocation;
import tarn.api.command.Reply;
import tarn.api.data.Column;
import tarn.api.data.Schema;
import tarn.api.data.Vector;
import tarn.api.query.Aggregate;
import tarn.api.query.Fragment;
import tarn.api.store.Database;
import tarn.api.store.DatabaseCatalog;
import tarn.databases.builtin.BuiltInDatabases;
import tarn.databases.connection.ConnectOptions;
import tarn.databases.connection.ConnectionRegistry;
import tarn.databases.write.PartitionRules;
import tarn.databases.write.PartitionRules.TimePartition;
import tarn.kit.Options;
import tarn.kit.schema.IdentifierRules;

/** The commands that list databases, tables, columns and row counts. */
public record ListingCommands(
        DatabaseCatalog databases, BuiltInDatabases builtIns, TableResolver resolver, PartitionRules partitionRules) {
    public List<Command> commands() {
        return List.of(
                new Command(
                        Help.reads(
                                        "get databases",
                                        "[where format = json]",
                                        "Lists this node's databases.",
                                        "get databases")
                                .confining(),
                        this::listDatabases),
                new Command(
                        Help.reads(
                                        "get tables",
                                        "[where dbms = [name|*]] [and format = json]",
                                        "Lists the tables and partitions on this node, and the tables in the ledger.",
                                        "get tables where dbms = plant")
                                .confining(),
                        this::listTables),
                new Command(
                        Help.reads(
                                        "get columns",
                                        "where dbms = [name] and table = [name] [and sys_col = false] [and details = true] [and format = json]",
                                        "Lists a table's columns and their types, and with details its time column and companions.",
                                        "get columns where dbms = plant and table = pressure")
                                .confining(),
                        this::listColumns),
                new Command(
                        Help.reads(
                                        "get rows count",
                                        "[where dbms = [name] and table = [name]] [and group = [partition|table]] [and format = json]",
                                        "Counts the rows of this node's tables.",
                                        "get rows count where dbms = plant")
                                .confining(),
                        this::countRows));
    }

    private Reply listDatabases(Invocation call) {
        Map<String, List<String>> rows = new TreeMap<>();
        builtIns.byName()
                .forEach((name, builtIn) -> rows.put(
                        name, List.of(name, "built-in", "system", "Local", "read only", builtIn.description())));
        for (Database database : databases.connected()) {
            Map<String, String> options = database.options();
            rows.put(
                    database.name(),
                    List.of(
                            database.name(),
                            options.getOrDefault("type", ""),
                            database.name().equals(ConnectionRegistry.RESULTS_DATABASE) ? "system" : "user",
                            ConnectOptions.address(options),
                            "layout " + options.get("layout"),
                            options.getOrDefault("file", options.containsKey("memory") ? "MEMORY" : "Persistent")));
        }
        rows.keySet().removeIf(name -> !call.caller().sees(name));
        if (!Options.of(call, "format").json()) {
            return new Reply.Table(
                    List.of("Logical DBMS", "Database Type", "Owner", "IP:Port", "Configuration", "Storage"),
                    List.copyOf(rows.values()));
        }
        Map<String, Object> json = new TreeMap<>();
        rows.forEach((name, row) -> json.put(
                name, new TreeMap<>(Map.of("dbms_type", row.get(1), "ip_port", row.get(3), "storage", row.get(5)))));
        return new Reply.Json(json);
    }

    private Reply listTables(Invocation call) {
        Options options = Options.of(call, "dbms", "format");
        Map<String, Set<String>> published = resolver.publishedTables();
        Optional<String> onlyDatabase = IdentifierRules.databaseFilter(options, call.caller());
        Set<String> names = new TreeSet<>(onlyDatabase
                .map(List::of)
                .orElseGet(() -> Stream.concat(resolver.storedDatabases().stream(), published.keySet().stream())
                        .filter(call.caller()::sees)
                        .toList()));
        List<List<String>> rows = new ArrayList<>();
        Map<String, Map<String, Object>> json = new LinkedHashMap<>();
        for (String dbms : names) {
            Set<String> inLedger = published.getOrDefault(dbms, Set.of());
            Set<String> local = resolver.isLocal(dbms) || inLedger.isEmpty()
                    ? tableAndPartitionNames(dbms, call.request().cancellation())
                    : Set.of();
            Map<String, Object> tables = new LinkedHashMap<>();
            Stream.concat(local.stream(), inLedger.stream()).distinct().sorted().forEach(table -> {
                Map<String, Boolean> where = new LinkedHashMap<>();
                where.put("local", local.contains(table));
                where.put("blockchain", inLedger.contains(table));
                tables.put(table, where);
                rows.add(List.of(dbms, table, local.contains(table) ? "V" : "-", inLedger.contains(table) ? "V" : "-"));
            });
            json.put(dbms, tables);
        }
        return options.json()
                ? new Reply.Json(json)
                : new Reply.Table(List.of("Database", "Table name", "Local DBMS", "Blockchain"), rows);
    }

    private Set<String> tableAndPartitionNames(String dbms, Cancellation cancellation) {
        Set<String> names = new TreeSet<>();
        for (String table : resolver.localTables(dbms, Optional.empty())) {
            names.add(table);
            partitionRules.listPartitions(dbms, table, cancellation).forEach(partition -> names.add(partition.name()));
        }
        return names;
    }

    private Reply listColumns(Invocation call) {
        Options options = Options.of(call, "dbms", "table", "sys_col", "details", "format");
        boolean includeSystem = options.flag("sys_col", true);
        Schema schema = resolver.schema(
                NamedArguments.databaseOption(call, options), IdentifierRules.table(options.require("table")));
        Map<String, String> types = new LinkedHashMap<>();
        schema.columns().stream()
                .filter(column -> includeSystem || !Column.SYSTEM.contains(column))
                .forEach(column -> types.put(column.name(), column.type().sqlName()));
        // AnyLog's clients rely on the plain shapes, so anything more has to be asked for.
        if (options.flag("details", false)) {
            return options.json() ? detailsAsJson(schema, types) : detailsAsTable(schema, types);
        }
        if (options.json()) {
            return new Reply.Json(types);
        }
        return new Reply.Table(
                List.of("Column Name", "Column Type"),
                types.entrySet().stream()
                        .map(column -> List.of(column.getKey(), column.getValue()))
                        .toList());
    }

    private static Reply detailsAsJson(Schema schema, Map<String, String> types) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("columns", types);
        json.put("time_column", schema.timeColumn());
        json.put("time_axis", schema.timeAxis().orElse(schema.timeColumn()));
        json.put("companions", schema.properties().companions());
        return new Reply.Json(json);
    }

    private static Reply detailsAsTable(Schema schema, Map<String, String> types) {
        Map<String, String> roles = new HashMap<>(Map.of(schema.timeColumn(), "time column"));
        schema.properties()
                .companions()
                .forEach((column, companion) -> roles.put(companion, "odd values of " + column));
        return new Reply.Table(
                List.of("Column Name", "Column Type", "Role"),
                types.entrySet().stream()
                        .map(column ->
                                List.of(column.getKey(), column.getValue(), roles.getOrDefault(column.getKey(), "")))
                        .toList());
    }

    private Reply countRows(Invocation call) {
        Options options = Options.of(call, "dbms", "table", "group", "format");
        boolean byPartition = options.choice("group", "partition", "table").equals("partition");
        Optional<String> onlyDatabase = IdentifierRules.databaseFilter(options, call.caller());
        Optional<String> onlyTable = IdentifierRules.tableFilter(options);
        List<List<Object>> rows = new ArrayList<>();
        Map<String, Long> json = new LinkedHashMap<>();
        for (String dbms : onlyDatabase
                .map(List::of)
                .orElseGet(() -> resolver.storedDatabases().stream()
                        .filter(call.caller()::sees)
                        .toList())) {
            for (String table : resolver.localTables(dbms, onlyDatabase.isPresent() ? onlyTable : Optional.empty())) {
                if (onlyTable.map(table::equals).orElse(true)) {
                    countByPartition(dbms, table, byPartition, call.request().cancellation())
                            .forEach((name, count) -> {
                                rows.add(List.of(dbms, name, count));
                                json.put(dbms + "." + name, count);
                            });
                }
            }
        }
        return options.json()
                ? new Reply.Json(json)
                : new Reply.Table(List.of("DBMS Name", "Table Name", "Rows Count"), rows);
    }

    /** Counts rows by partition name. Rows outside every partition are counted under the table's name. */
    private Map<String, Long> countByPartition(
            String dbms, String table, boolean byPartition, Cancellation cancellation) {
        AtomicLong unpartitioned = new AtomicLong();
        Fragment all = new Fragment(table, null, new Fragment.Group(List.of(), List.of(Aggregate.COUNT_ROWS)));
        databases.scan(dbms, all, cancellation, block -> {
            long[] counts = ((Vector.Longs) block.vectors().get(0)).values();
            for (int row = 0; row < block.rows(); row++) {
                unpartitioned.addAndGet(counts[row]);
            }
            return true;
        });
        Map<String, Long> counts = new LinkedHashMap<>();
        for (TimePartition partition :
                byPartition ? partitionRules.listPartitions(dbms, table, cancellation) : List.<TimePartition>of()) {
            counts.put(partition.name(), partition.rows());
            unpartitioned.addAndGet(-partition.rows());
        }
        if (counts.isEmpty() || unpartitioned.get() > 0) {
            counts.put(table, unpartitioned.get());
        }
        return counts;
    }
}
