package tarn.query.engine;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tarn.api.access.AuditLog;
import tarn.api.command.Caller;
import tarn.api.command.Help;
import tarn.api.command.Invocation;
import tarn.api.command.Output;
import tarn.api.command.Reply;
import tarn.api.command.Request;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.Home;
import tarn.api.node.WorkDirectory;
import tarn.api.store.Databases;
import tarn.columns.time.Timestamps;
import tarn.kit.DurableFiles;
import tarn.kit.Json;
import tarn.kit.Memo;
import tarn.query.engine.print.Format;
import tarn.query.engine.print.Printer;

/** The {@code sql} command, which sends a result where its options say. */
final class SqlCommand {
    static final Help HELP = Help.reads(
                    "sql",
                    "<dbms> [format=json|table|json:list|json:output] [and timezone=…] [and stat=false] [and max_time=…]"
                            + " [and include=(…)] [and extend=(…)] [and nodes=main|all] [and committed=true] [and subset=true]"
                            + " [and timeout=…] [and drop=false and table=…] [and dest=rest|stdout|dbms|file] [and file=…] \"<select>\"",
                    "Runs a SELECT on this node, or with 'run client ()' on every site that holds the table.",
                    "run client () sql plant format=table \"select increments(hour, 1, timestamp), min(timestamp), avg(value) from readings\"")
            .confining();

    private static final String[] KEYS = Stream.concat(Presentation.KEYS.stream(), QueryOptions.KEYS.stream())
            .toArray(String[]::new);

    private static final int MOST_KEPT = 128;
    private static final int LONGEST_KEPT = 1_200;
    private static final Pattern VARIABLE = Pattern.compile("![^=]");

    private final Memo<Typed, Understood> lines = new Memo<>(MOST_KEPT);
    private final Engine engine;
    private final Databases databases;
    private final Home home;
    private final AuditLog audit;

    /** All that the meaning of a line without variables depends on. */
    private record Typed(String arguments, String destination, Map<String, String> headers, Caller caller) {}

    private record Understood(String statement, QueryOptions options, Presentation how) {}

    SqlCommand(Engine engine, Databases databases, Home home, AuditLog audit) {
        this.audit = audit;
        this.engine = engine;
        this.databases = databases;
        this.home = home;
    }

    Reply run(Invocation call) throws IOException {
        Understood line = understand(call);
        if (!line.how().writes()) {
            return answer(line, call.request());
        }
        TarnException failure = null;
        try {
            return answer(line, call.request());
        } catch (IOException | RuntimeException failed) {
            failure = TarnException.of("run the query", failed);
            throw failed;
        } finally {
            // The dispatcher takes sql for a command that changes nothing.
            audit.record(call.caller(), call.request().line(), failure);
        }
    }

    private Reply answer(Understood line, Request request) throws IOException {
        Execution query = new Execution(engine, line.statement(), line.options(), request);
        Presentation how = line.how();
        Map<String, Object> places = new LinkedHashMap<>();
        switch (how.dest()) {
            case "dbms" -> deliver(query, how, ResultSink.NONE, places);
            case "file" -> {
                Path file = file(how);
                places.put("File", file.toString());
                DurableFiles.write(file, out -> print(query, how, () -> out, places));
            }
            default -> {
                print(query, how, () -> reply(request, query, how), places);
                return Reply.DONE;
            }
        }
        Map<String, Object> statistics = query.summary().statistics();
        statistics.putAll(places);
        request.output()
                .open(Output.JSON, query.omissions().headers())
                .write(Json.bytes(Map.of("Statistics", List.of(statistics))));
        return Reply.DONE;
    }

    private Understood understand(Invocation call) {
        Request request = call.request();
        Typed typed = new Typed(
                call.arguments(),
                request.header("destination").orElse(""),
                QueryOptions.headers(request),
                call.caller());
        Understood known = lines.recall(typed);
        if (known == null) {
            SqlLine line = SqlLine.parse(typed.arguments(), call.variables());
            line.options().allowing(KEYS);
            known = new Understood(
                    line.statement(),
                    engine.options(line, typed.destination(), request),
                    Presentation.of(line.options(), typed.caller()));
            if (typed.arguments().length() <= LONGEST_KEPT
                    && !VARIABLE.matcher(typed.arguments()).find()) {
                lines.remember(typed, known);
            }
        }
        return known;
    }

    private Path file(Presentation how) throws IOException {
        String usual = generatedName() + (how.format() == Format.TABLE ? ".txt" : ".json");
        Path file = home.confine(how.file()
                .orElseGet(
                        () -> home.directory(WorkDirectory.PREP).resolve(usual).toString()));
        if (Files.isDirectory(file) || !Files.isDirectory(Objects.requireNonNull(file.getParent()))) {
            throw new TarnException(
                    ErrorCode.FILE_FAILURE,
                    "The result cannot be written to " + file
                            + ". Name a file in a directory that exists, as in file=!prep_dir/out.json.");
        }
        return file;
    }

    private void print(Execution query, Presentation how, Printer.Target target, Map<String, Object> places)
            throws IOException {
        PrintedResult printed = new PrintedResult(how.format(), query.zone(), engine.printers(), target);
        deliver(query, how, printed, places);
        Map<String, Object> statistics = new LinkedHashMap<>();
        if (how.stat()) {
            statistics.putAll(query.summary().statistics());
            statistics.putAll(places);
        }
        printed.finish(statistics);
    }

    /** A kept table is there by the time the reply ends. */
    private void deliver(Execution query, Presentation how, ResultSink sink, Map<String, Object> places)
            throws IOException {
        if (!how.keep()) {
            query.run(sink);
            how.table().ifPresent(table -> KeptResult.drop(databases, table));
            return;
        }
        String table = how.table().orElseGet(SqlCommand::generatedName);
        try (KeptResult kept = new KeptResult(home.directory(WorkDirectory.TEMPORARY), sink)) {
            query.run(kept);
            kept.store(databases, table);
        }
        places.put("Table", KeptResult.DATABASE + "." + table);
    }

    private static String generatedName() {
        return "query_" + Timestamps.now();
    }

    private static OutputStream reply(Request request, Execution query, Presentation how) throws IOException {
        OutputStream reply = request.output()
                .open(how.format().contentType(), query.omissions().headers());
        // The console's reply already is the standard output.
        return how.dest().equals("stdout") && !request.caller().equals(Caller.OWNER) ? new Echo(reply) : reply;
    }

    /** Copies a reply to the node's standard output. */
    private static final class Echo extends FilterOutputStream {
        Echo(OutputStream reply) {
            super(reply);
        }

        @Override
        @SuppressWarnings("SystemOut") // That is what dest=stdout asks for.
        public void write(byte[] bytes, int offset, int length) throws IOException {
            out.write(bytes, offset, length);
            System.out.write(bytes, offset, length);
            System.out.flush();
        }
    }
}
