package tarn.intake.rejection;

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
import tarn.api.monitor.MetricSource.MetricSample;
import tarn.api.wiring.Switchboard;
import tarn.columns.time.Timestamps;
import tarn.kit.Options;
import tarn.kit.schema.IdentifierRules;

/** Counts the rejections since the node started, and keeps the latest reasons. Both survive an update of the bundle. */
public final class RejectionLog {
    private static final int MAX_ENTRIES = 500;
    private static final List<String> TITLES = List.of("Time", "DBMS", "Table", "Reason", "File");
    private static final List<String> COUNTER_NAMES = List.of("rows", "messages", "files");

    private final Deque<List<String>> latest;
    private final Map<String, Long> counts;

    public RejectionLog(Switchboard switchboard) {
        latest = switchboard.retain("intake.refused.latest", ArrayDeque::new);
        counts = switchboard.retain("intake.refused.counts", ConcurrentHashMap::new);
    }

    void increment(String counter, long amount) {
        counts.merge(counter, amount, Long::sum);
    }

    void add(String dbms, String table, String reason, Path file) {
        String time = new Timestamps(ZoneId.systemDefault()).format(Timestamps.now());
        synchronized (latest) {
            latest.addFirst(List.of(time, dbms, table, reason, String.valueOf(file.getFileName())));
            if (latest.size() > MAX_ENTRIES) {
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

    public List<MetricSample> samples() {
        return COUNTER_NAMES.stream()
                .map(counter -> new MetricSample(
                        "tarn_refused_" + counter + "_total",
                        "The " + counter + " set aside in the error directory.",
                        Map.of(),
                        counts.getOrDefault(counter, 0L)))
                .toList();
    }

    private Reply list(Invocation call) {
        Options options = Options.of(call, "dbms", "table", "limit", "format");
        Optional<String> dbms = options.find("dbms").map(IdentifierRules::normalise);
        Optional<String> table = options.find("table").map(IdentifierRules::normalise);
        long limit = options.number("limit", 1, Long.MAX_VALUE).orElse(100L);
        synchronized (latest) {
            return options.show(new Reply.Table(
                    TITLES,
                    latest.stream()
                            .filter(row -> call.caller().sees(row.get(1)))
                            .filter(row -> dbms.map(row.get(1)::equals).orElse(true))
                            .filter(row -> table.map(IdentifierRules.normalise(row.get(2))::equals)
                                    .orElse(true))
                            .limit(limit)
                            .toList()));
        }
    }
}
