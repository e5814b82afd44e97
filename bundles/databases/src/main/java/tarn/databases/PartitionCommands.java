package tarn.databases;

import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import tarn.api.command.Caller;
import tarn.api.command.Command;
import tarn.api.command.Help;
import tarn.api.command.Invocation;
import tarn.api.command.Reply;
import tarn.api.data.Column;
import tarn.api.data.ColumnType;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.store.Drop;
import tarn.api.store.Partitioning;
import tarn.columns.time.Timestamps;
import tarn.databases.Partitions.Partition;
import tarn.databases.Partitions.Scope;
import tarn.kit.Names;
import tarn.kit.Options;
import tarn.kit.Suggestions;
import tarn.kit.Words;
import tarn.kit.units.TimeSpan;

/** Partition rules, and retention by dropping partitions. */
record PartitionCommands(
        Connections connections, Catalog catalog, Partitions partitions, Dropper dropper, Runnable spreadDrops) {
    private static final long MAX_COUNT = 9_999;
    private static final Help PARTITION = Help.writes(
                    "partition",
                    "[dbms] [table|*] using [time column] by [count] [minute|hour|day|week|month|year]",
                    "Divides tables into ranges of time that can be dropped whole.",
                    "partition plant * using timestamp by 1 day")
            .confining()
            .acrossNetwork();

    List<Command> commands() {
        return List.of(
                new Command(PARTITION, this::define),
                new Command(
                        Help.reads(
                                        "get partitions",
                                        "[where dbms = [name] and table = [name]] [and format = json]",
                                        "Shows the partition rules, or the partitions of some tables.",
                                        "get partitions where dbms = plant and table = pressure")
                                .confining(),
                        this::show),
                new Command(
                        Help.writes(
                                        "drop partition",
                                        "[name|*] where dbms = [name] [and table = [name|*]] [and keep = [count]]",
                                        "Deletes one partition, all but the newest few, or else the oldest.",
                                        "drop partition where dbms = plant and table = * and keep = 30")
                                .confining()
                                .acrossNetwork(),
                        this::drop));
    }

    private Reply define(Invocation call) {
        List<String> words = Words.values(call.arguments(), call.variables());
        boolean shaped = words.size() >= 6
                && words.get(2).equalsIgnoreCase("using")
                && words.get(4).equalsIgnoreCase("by");
        TimeSpan interval = parseInterval(shaped ? String.join(" ", words.subList(5, words.size())) : "");
        String table = words.get(1).equals(Partitions.EVERY_TABLE) ? Partitions.EVERY_TABLE : Names.table(words.get(1));
        Scope scope = new Scope(call.caller().checkDatabase(Names.database(words.get(0))), table);
        Partitioning rule = new Partitioning(Names.normalise(words.get(3)), interval.unit(), interval.count());
        catalog.builtIns().refuseChange(scope.dbms());
        if (catalog.isLocal(scope.dbms())) {
            catalog.databases().schema(scope.dbms(), table).ifPresent(schema -> checkTime(schema.columns(), rule));
        }
        partitions.set(scope, rule);
        return Reply.DONE;
    }

    /** A unit without a count means one of it. */
    private static TimeSpan parseInterval(String text) {
        return TimeSpan.parse(text)
                .or(() -> TimeSpan.parse("1 " + text))
                .filter(span ->
                        span.hasCountBetween(1, MAX_COUNT) && span.hasUnitBetween(ChronoUnit.MINUTES, ChronoUnit.YEARS))
                .orElseThrow(() -> new TarnException(
                        ErrorCode.BAD_SYNTAX, "Write: " + PARTITION.usage() + ", with a count from 1 to 9999."));
    }

    private static void checkTime(List<Column> columns, Partitioning rule) {
        List<String> times = columns.stream()
                .filter(column -> column.type() == ColumnType.TIMESTAMP)
                .map(Column::name)
                .toList();
        if (!times.contains(rule.column())) {
            throw new TarnException(
                    ErrorCode.BAD_OPTION,
                    "The table has no timestamp column '%s'. Use one of: %s."
                            .formatted(rule.column(), String.join(", ", times)));
        }
    }

    private Reply show(Invocation call) {
        Options options = Options.of(call, "dbms", "table", "format");
        if (options.find("dbms").isEmpty() && options.find("table").isEmpty()) {
            return options.show(rules(call.caller()));
        }
        String dbms = call.caller().checkDatabase(Names.database(options.require("dbms")));
        Timestamps utc = new Timestamps(ZoneOffset.UTC);
        List<List<Object>> rows = new ArrayList<>();
        for (String table : catalog.localTables(dbms, Names.someTable(options))) {
            for (Partition partition :
                    partitions.list(dbms, table, call.request().cancellation())) {
                rows.add(List.of(
                        partition.name(),
                        utc.format(partition.start()),
                        utc.format(partition.end() - 1),
                        partition.rows()));
            }
        }
        return options.show(new Reply.Table(List.of("Partition Name", "Start Date", "End Date", "Rows"), rows));
    }

    private Reply.Table rules(Caller caller) {
        List<List<Object>> rows = partitions.rules().entrySet().stream()
                .filter(entry -> caller.sees(entry.getKey().dbms()))
                .sorted(Map.Entry.comparingByKey(Comparator.comparing(Scope::key)))
                .map(entry -> List.<Object>of(
                        entry.getKey().dbms(),
                        entry.getKey().table(),
                        entry.getValue().column(),
                        entry.getValue().count(),
                        entry.getValue().unit().name().toLowerCase(Locale.ROOT)))
                .toList();
        return new Reply.Table(List.of("DBMS", "Table", "Column", "Count", "Unit"), rows);
    }

    private Reply drop(Invocation call) {
        Arguments given = Arguments.of(call);
        Options options = given.options().allowing("dbms", "table", "keep");
        String dbms = call.caller().checkDatabase(Names.database(options.require("dbms")));
        catalog.builtIns().refuseChange(dbms);
        Optional<Long> keep = options.number("keep", 0, Integer.MAX_VALUE);
        Optional<String> name = given.name().map(text -> text.toLowerCase(Locale.ROOT));
        if (name.isPresent() && keep.isPresent()) {
            throw new TarnException(ErrorCode.BAD_OPTION, "Give a partition's name or 'keep', not both.");
        }
        if (name.filter(text -> !text.equals("*")).isEmpty()) {
            options.require("table");
        }
        List<String> known = new ArrayList<>();
        try {
            for (String table : partitionedTables(dbms, Names.someTable(options))) {
                List<Partition> all =
                        partitions.list(dbms, table, call.request().cancellation());
                all.forEach(partition -> known.add(partition.name()));
                String column = partitions.rule(dbms, table).orElseThrow().column();
                name.map(wanted -> named(all, wanted, column))
                        .orElseGet(() -> expired(all, keep, column))
                        .ifPresent(range -> dropper.drop(connections.get(dbms), List.of(table), range));
            }
        } finally {
            spreadDrops.run();
        }
        if (name.isPresent() && !name.get().equals("*") && !known.contains(name.get())) {
            throw new TarnException(
                    ErrorCode.BAD_OPTION,
                    "There is no partition '%s'.%s To list them, run: get partitions where dbms = %s"
                            .formatted(name.get(), Suggestions.hint(name.get(), known), dbms));
        }
        return Reply.DONE;
    }

    private List<String> partitionedTables(String dbms, Optional<String> one) {
        List<String> tables = catalog.localTables(dbms, one).stream()
                .filter(table -> partitions.rule(dbms, table).isPresent())
                .toList();
        boolean ruleAwaitsRows = one.isEmpty()
                && partitions.rules().keySet().stream()
                        .anyMatch(scope -> scope.dbms().equals(dbms));
        if (tables.isEmpty() && !ruleAwaitsRows) {
            throw new TarnException(
                    ErrorCode.BAD_OPTION,
                    "%s.%s is not partitioned. First run, for example: partition %1$s %2$s using timestamp by 1 day"
                            .formatted(dbms, one.orElse("*")));
        }
        return tables;
    }

    private static Optional<Drop.Range> named(List<Partition> all, String name, String column) {
        if (name.equals("*") && !all.isEmpty()) {
            return Optional.of(new Drop.Range(
                    column, Long.MIN_VALUE, all.get(all.size() - 1).end()));
        }
        return all.stream()
                .filter(partition -> partition.name().equals(name))
                // Nothing lies before the oldest, and a range that is open there replaces the records of earlier drops.
                .map(partition -> new Drop.Range(
                        column, partition.equals(all.get(0)) ? Long.MIN_VALUE : partition.start(), partition.end()))
                .findFirst();
    }

    /** Partitions that lie in the future are not counted, so that one bad clock cannot push today's rows out. */
    private static Optional<Drop.Range> expired(List<Partition> all, Optional<Long> keep, String column) {
        long now = Timestamps.now();
        long begun = all.stream().filter(partition -> partition.start() <= now).count();
        long going = keep.map(kept -> begun - kept).orElse(Math.min(1, begun - 1));
        return going <= 0
                ? Optional.empty()
                : Optional.of(new Drop.Range(
                        column, Long.MIN_VALUE, all.get((int) going - 1).end()));
    }
}
