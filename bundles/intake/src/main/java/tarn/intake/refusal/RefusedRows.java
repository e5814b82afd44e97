package tarn.intake.refusal;

import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import tarn.api.command.Command;
import tarn.api.command.Help;
import tarn.api.command.Invocation;
import tarn.api.command.Reply;
import tarn.api.monitor.Meters;
import tarn.api.wiring.Switchboard;
import tarn.columns.time.Timestamps;
import tarn.kit.Names;
import tarn.kit.Options;

/** Counts of what was refused since the node started, and the latest reasons. Both outlive an update of the bundle. */
public final class RefusedRows {
    private static final int KEPT = 500;
    private static final List<String> TITLES = List.of("Time", "DBMS", "Table", "Reason", "File");
    private static final List<String> COUNTED = List.of("rows", "messages", "files");

    private final Deque<List<String>> latest;
    private final Map<String, Long> counts;

    public RefusedRows(Switchboard switchboard) {
        latest = switchboard.retain("intake.refused.latest", ArrayDeque::new);
        counts = switchboard.retain("intake.refused.counts", ConcurrentHashMap::new);
    }

    void count(String what, long more) {
        counts.merge(what, more, Long::sum);
    }

    void add(String dbms, String table, String reason, Path file) {
        String time = new Timestamps(ZoneId.systemDefault()).format(Timestamps.now());
        synchronized (latest) {
            latest.addFirst(List.of(time, dbms, table, reason, String.valueOf(file.getFileName())));
            if (latest.size() > KEPT) {
                latest.removeLast();
            }
        }
    }

    public Command command() {
        return new Command(
                Help.reads(
                                "get refused rows",
                                "[where dbms = [name] and table = [name] and limit = [n] and format = json]",
                                "Lists the latest rows, messages and files that were set aside in !err_dir, with the reasons.",
                                "get refused rows where dbms = plant and limit = 10")
                        .confining(),
                this::list);
    }

    public List<Meters.Reading> readings() {
        return COUNTED.stream()
                .map(what -> new Meters.Reading(
                        "tarn_refused_" + what + "_total",
                        "The " + what + " set aside in the error directory.",
                        Map.of(),
                        counts.getOrDefault(what, 0L)))
                .toList();
    }

    private Reply list(Invocation call) {
        Options options = Options.of(call, "dbms", "table", "limit", "format");
        Optional<String> dbms = options.find("dbms").map(Names::normalise);
        Optional<String> table = options.find("table").map(Names::normalise);
        long limit = options.number("limit", 1, Long.MAX_VALUE).orElse(100L);
        synchronized (latest) {
            return options.show(new Reply.Table(
                    TITLES,
                    latest.stream()
                            .filter(row -> call.caller().sees(row.get(1)))
                            .filter(row -> dbms.map(row.get(1)::equals).orElse(true))
                            .filter(row -> table.map(Names.normalise(row.get(2))::equals)
                                    .orElse(true))
                            .limit(limit)
                            .toList()));
        }
    }
}
