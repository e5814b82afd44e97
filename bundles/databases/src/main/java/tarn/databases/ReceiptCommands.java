package tarn.databases;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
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
import tarn.columns.time.Moments;
import tarn.columns.time.Timestamps;
import tarn.kit.Names;
import tarn.kit.Options;

/** The {@code get tsd} commands, which show the receipts of loaded batches. */
record ReceiptCommands(ReceiptTables receipts) {
    private static final long DEFAULT_LIMIT = 100;
    private static final long GREATEST_LIMIT = 20_000;
    private static final int DATE = 6;
    private static final List<String> DETAILS =
            List.of("ID", "DBMS", "Table", "Source", "Hash", "Instructions", "Date", "Rows", "Status 1", "Status 2");
    private static final String FILTERS = "[where table = [tsd table|table|*]] [and dbms = [name]] [and hash = [hash]]"
            + " [and start_date = [time|-3d]] [and end_date = [time]] [and format = json]";

    private record Entry(String dbms, Receipt receipt) {}

    private record Totals(LongSummaryStatistics times, LongSummaryStatistics ids, LongSummaryStatistics rows) {}

    List<Command> commands() {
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

    private Reply details(Invocation call, Predicate<Receipt> wanted) {
        Options options = Options.of(call, "table", "dbms", "hash", "start_date", "end_date", "limit", "format");
        long limit = options.number("limit", 1, GREATEST_LIMIT).orElse(DEFAULT_LIMIT);
        Comparator<Entry> oldestFirst = Comparator.<Entry>comparingLong(
                        entry -> entry.receipt().fileTimeMicros())
                .thenComparingLong(entry -> entry.receipt().batch().id());
        PriorityQueue<Entry> newest = new PriorityQueue<>(oldestFirst);
        select(call, options, wanted, limit, entry -> {
            if (newest.add(entry) && newest.size() > limit) {
                newest.remove();
            }
        });
        Timestamps clock = new Timestamps(ZoneId.systemDefault());
        Map<String, List<List<String>>> byTable = new LinkedHashMap<>();
        if (newest.isEmpty()) {
            byTable.put(tsdTable(options).orElse(ReceiptTables.OWN), List.of());
        }
        newest.stream().sorted(oldestFirst.reversed()).forEachOrdered(entry -> {
            List<String> row = new ArrayList<>();
            ReceiptTables.row(entry.dbms(), entry.receipt()).forEach(value -> row.add(value.toString()));
            row.set(DATE, clock.format(entry.receipt().fileTimeMicros()));
            byTable.computeIfAbsent(receipts.tableOf(entry.receipt().batch().member()), table -> new ArrayList<>())
                    .add(row);
        });
        Map<String, Object> json = new LinkedHashMap<>();
        List<Reply> sections = new ArrayList<>();
        byTable.forEach((table, rows) -> {
            Reply.Table shown = new Reply.Table(DETAILS, rows);
            json.put(table, shown.asJson().value());
            sections.addAll(List.of(new Reply.Text(table), shown));
        });
        return options.json() ? new Reply.Json(json) : new Reply.Sections(sections);
    }

    private Reply summary(Invocation call) {
        Options options = Options.of(call, "table", "dbms", "hash", "start_date", "end_date", "format");
        Map<String, Totals> byTable = new TreeMap<>();
        select(call, options, receipt -> true, ReceiptTables.ALL, entry -> {
            Totals totals = byTable.computeIfAbsent(
                    entry.dbms() + "." + entry.receipt().table(),
                    name -> new Totals(
                            new LongSummaryStatistics(), new LongSummaryStatistics(), new LongSummaryStatistics()));
            totals.times().accept(entry.receipt().fileTimeMicros());
            totals.ids().accept(entry.receipt().batch().id());
            totals.rows().accept(entry.receipt().rows());
        });
        Timestamps clock = new Timestamps(ZoneId.systemDefault());
        Map<String, Object> json = new TreeMap<>();
        List<List<Object>> rows = new ArrayList<>();
        byTable.forEach((name, totals) -> {
            long files = totals.rows().getCount();
            json.put(
                    name,
                    new TreeMap<>(Map.of("files", files, "rows", totals.rows().getSum())));
            String[] names = name.split("\\.", 2);
            rows.add(List.of(
                    names[0],
                    names[1],
                    clock.format(totals.times().getMin()),
                    totals.ids().getMin(),
                    clock.format(totals.times().getMax()),
                    totals.ids().getMax(),
                    files,
                    totals.rows().getSum()));
        });
        return options.json()
                ? new Reply.Json(json)
                : new Reply.Table(
                        List.of("DBMS", "Table", "Start Date", "From ID", "End Date", "To ID", "Files", "Rows"), rows);
    }

    /** {@code table} names a table of receipts, or {@code *} for all of them, or else a table of rows. */
    private void select(
            Invocation call, Options options, Predicate<Receipt> wanted, long newest, Consumer<Entry> reader) {
        boolean everyMember = options.find("table").filter("*"::equals).isPresent();
        Optional<String> tsd = tsdTable(options);
        Optional<String> table = tsd.isPresent() ? Optional.empty() : Names.someTable(options);

        long from = options.find("start_date").map(Moments::read).orElse(Long.MIN_VALUE);
        long to = options.find("end_date").map(Moments::read).orElse(Long.MAX_VALUE);
        ReceiptTables.Search search = new ReceiptTables.Search(
                receipts.membersOf(everyMember ? Optional.empty() : Optional.of(tsd.orElse(ReceiptTables.OWN))),
                Names.someDatabase(options, call.caller()),
                options.find("hash").map(hash -> hash.toLowerCase(Locale.ROOT)),
                wanted.and(receipt -> table.map(receipt.table()::equals).orElse(true)
                        && receipt.fileTimeMicros() >= from
                        && receipt.fileTimeMicros() <= to),
                newest);
        receipts.find(search, call.request().cancellation(), (dbms, receipt) -> {
            if (call.caller().sees(dbms)) {
                reader.accept(new Entry(dbms, receipt));
            }
            return true;
        });
    }

    private static Optional<String> tsdTable(Options options) {
        return Names.someTable(options).filter(name -> name.matches("tsd_(info|\\d+)"));
    }
}
