package tarn.databases.command;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import tarn.api.command.Command;
import tarn.api.command.Help;
import tarn.api.command.Invocation;
import tarn.api.command.Reply;
import tarn.api.store.Receipt;
import tarn.columns.time.TimeOptionParser;
import tarn.columns.time.Timestamps;
import tarn.databases.builtin.ReceiptDatabase;
import tarn.kit.Options;
import tarn.kit.schema.IdentifierRules;

/** The {@code get tsd} commands, which show the receipts of loaded batches. */
public record ReceiptCommands(ReceiptDatabase receipts) {
    private static final long DEFAULT_LIMIT = 100;
    private static final long MAX_LIMIT = 20_000;
    private static final int DATE_COLUMN = 6;
    private static final List<String> DETAIL_HEADINGS =
            List.of("ID", "DBMS", "Table", "Source", "Hash", "Instructions", "Date", "Rows", "Status 1", "Status 2");
    private static final String FILTERS = "[where table = [tsd table|table|*]] [and dbms = [name]] [and hash = [hash]]"
            + " [and start_date = [time|-3d]] [and end_date = [time]] [and format = json]";

    private record DatabaseReceipt(String dbms, Receipt receipt) {}

    /** The options that choose receipts. */
    private record ReceiptFilter(
            List<Integer> members, Optional<String> dbms, Optional<String> table, long fromMicros, long toMicros) {}

    public List<Command> commands() {
        return List.of(
                new Command(
                        Help.reads(
                                        "get tsd list",
                                        "[where format = json]",
                                        "Lists the tables of receipts: this member's, and one for each other member.",
                                        "get tsd list")
                                .confining(),
                        this::list),
                new Command(
                        Help.reads(
                                        "get tsd details",
                                        FILTERS + " [and limit = [count]]",
                                        "Shows the newest batches that were loaded.",
                                        "get tsd details where limit = 10")
                                .confining(),
                        call -> details(call, receipt -> true)),
                new Command(
                        Help.reads(
                                        "get tsd errors",
                                        FILTERS + " [and limit = [count]]",
                                        "Shows the newest batches that had bad rows.",
                                        "get tsd errors")
                                .confining(),
                        call -> details(call, receipt -> receipt.number(Receipt.REJECTED) > 0)),
                new Command(
                        Help.reads(
                                        "get tsd summary",
                                        FILTERS,
                                        "Counts the batches and rows loaded into each table.",
                                        "get tsd summary where start_date = -3d")
                                .confining(),
                        this::summary));
    }

    private Reply list(Invocation call) {
        Set<String> tables = receipts.tables();
        return Options.of(call, "format").json()
                ? new Reply.Json(List.copyOf(tables))
                : new Reply.Text(String.join("\r\n", tables));
    }

    private Reply details(Invocation call, Predicate<Receipt> filter) {
        Options options = Options.of(call, "table", "dbms", "hash", "start_date", "end_date", "limit", "format");
        long limit = options.number("limit", 1, MAX_LIMIT).orElse(DEFAULT_LIMIT);
        Comparator<DatabaseReceipt> oldestFirst = Comparator.<DatabaseReceipt>comparingLong(
                        entry -> entry.receipt().fileTimeMicros())
                .thenComparingLong(entry -> entry.receipt().batch().id());
        PriorityQueue<DatabaseReceipt> newest = new PriorityQueue<>(oldestFirst);
        findReceipts(call, options, filter, limit, entry -> {
            if (newest.add(entry) && newest.size() > limit) {
                newest.remove();
            }
        });
        Timestamps timestamps = new Timestamps(ZoneId.systemDefault());
        Map<String, List<List<String>>> byTable = new LinkedHashMap<>();
        if (newest.isEmpty()) {
            byTable.put(tsdTable(options).orElse(ReceiptDatabase.OWN_TABLE), List.of());
        }
        newest.stream().sorted(oldestFirst.reversed()).forEachOrdered(entry -> {
            List<String> row = new ArrayList<>();
            ReceiptDatabase.toRow(entry.dbms(), entry.receipt()).forEach(value -> row.add(value.toString()));
            row.set(DATE_COLUMN, timestamps.format(entry.receipt().fileTimeMicros()));
            byTable.computeIfAbsent(receipts.tableOf(entry.receipt().batch().member()), table -> new ArrayList<>())
                    .add(row);
        });
        Map<String, Object> json = new LinkedHashMap<>();
        List<Reply> sections = new ArrayList<>();
        byTable.forEach((table, rows) -> {
            Reply.Table section = new Reply.Table(DETAIL_HEADINGS, rows);
            json.put(table, section.asJson().value());
            sections.addAll(List.of(new Reply.Text(table), section));
        });
        return options.json() ? new Reply.Json(json) : new Reply.Sections(sections);
    }

    private Reply summary(Invocation call) {
        Options options = Options.of(call, "table", "dbms", "hash", "start_date", "end_date", "format");
        Map<String, Receipt.Totals> byTable = new TreeMap<>();
        ReceiptDatabase.TotalsReader sum =
                (dbms, table, totals) -> byTable.merge(dbms + "." + table, totals, Receipt.Totals::plus);
        if (options.find("hash").isPresent()) {
            findReceipts(
                    call,
                    options,
                    receipt -> true,
                    ReceiptDatabase.NO_LIMIT,
                    entry -> sum.accept(entry.dbms(), entry.receipt().table(), Receipt.Totals.of(entry.receipt())));
        } else {
            ReceiptFilter wanted = filterOf(call, options);
            receipts.sumUp(
                    wanted.members(),
                    dbms -> call.caller().sees(dbms)
                            && wanted.dbms().orElse(dbms).equals(dbms),
                    wanted.table(),
                    wanted.fromMicros(),
                    wanted.toMicros(),
                    sum);
        }
        Timestamps timestamps = new Timestamps(ZoneId.systemDefault());
        Map<String, Object> json = new TreeMap<>();
        List<List<Object>> rows = new ArrayList<>();
        byTable.forEach((name, totals) -> {
            long files = totals.batches();
            json.put(name, new TreeMap<>(Map.of("files", files, "rows", totals.rows())));
            String[] names = name.split("\\.", 2);
            rows.add(List.of(
                    names[0],
                    names[1],
                    timestamps.format(totals.firstMicros()),
                    totals.firstId(),
                    timestamps.format(totals.lastMicros()),
                    totals.lastId(),
                    files,
                    totals.rows()));
        });
        return options.json()
                ? new Reply.Json(json)
                : new Reply.Table(
                        List.of("DBMS", "Table", "Start Date", "From ID", "End Date", "To ID", "Files", "Rows"), rows);
    }

    /**
     * The option {@code table} names a receipt table such as {@code tsd_info}, {@code *} for all of those, or a user's
     * table.
     */
    private ReceiptFilter filterOf(Invocation call, Options options) {
        boolean allMembers = options.find("table").filter("*"::equals).isPresent();
        Optional<String> tsd = tsdTable(options);
        return new ReceiptFilter(
                receipts.membersOf(allMembers ? Optional.empty() : Optional.of(tsd.orElse(ReceiptDatabase.OWN_TABLE))),
                IdentifierRules.databaseFilter(options, call.caller()),
                tsd.isPresent() ? Optional.empty() : IdentifierRules.tableFilter(options),
                options.find("start_date").map(TimeOptionParser::parse).orElse(Long.MIN_VALUE),
                options.find("end_date").map(TimeOptionParser::parse).orElse(Long.MAX_VALUE));
    }

    private void findReceipts(
            Invocation call,
            Options options,
            Predicate<Receipt> filter,
            long newest,
            Consumer<DatabaseReceipt> reader) {
        ReceiptFilter wanted = filterOf(call, options);
        ReceiptDatabase.ReceiptSearch search = new ReceiptDatabase.ReceiptSearch(
                wanted.members(),
                wanted.dbms(),
                options.find("hash").map(hash -> hash.toLowerCase(Locale.ROOT)),
                filter.and(
                        receipt -> wanted.table().map(receipt.table()::equals).orElse(true)
                                && receipt.fileTimeMicros() >= wanted.fromMicros()
                                && receipt.fileTimeMicros() <= wanted.toMicros()),
                newest);
        receipts.find(search, call.request().cancellation(), (dbms, receipt) -> {
            if (call.caller().sees(dbms)) {
                reader.accept(new DatabaseReceipt(dbms, receipt));
            }
            return true;
        });
    }

    private static Optional<String> tsdTable(Options options) {
        return IdentifierRules.tableFilter(options).filter(name -> name.matches("tsd_(info|\\d+)"));
    }
}
