package tarn.msgclient;

import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import tarn.api.node.ErrorLog;
import tarn.api.wiring.Switchboard;
import tarn.columns.time.Timestamps;
import tarn.msgclient.MessageClientRegistry.TopicRoute;

/** Counts each client's messages since the node started. The counts survive an update of the bundle. */
final class MessageCounters {
    private final Map<Integer, LongAdder> successes;
    private final Map<Integer, LongAdder> failures;
    private final Map<Integer, List<String>> lastErrors;
    private final ErrorLog errorLog;

    MessageCounters(Switchboard switchboard, ErrorLog errorLog) {
        this.successes = switchboard.retain("msgclient.successes", ConcurrentHashMap::new);
        this.failures = switchboard.retain("msgclient.failures", ConcurrentHashMap::new);
        this.lastErrors = switchboard.retain("msgclient.lastErrors", ConcurrentHashMap::new);
        this.errorLog = errorLog;
    }

    void recordSuccess(MessageClient client) {
        successes.computeIfAbsent(client.id(), id -> new LongAdder()).increment();
    }

    void recordFailure(TopicRoute route, String reason) {
        failures.computeIfAbsent(route.client().id(), id -> new LongAdder()).increment();
        setLastError(route, reason);
    }

    /** Sets the client's last error. A reason that repeats is logged once. */
    void setLastError(TopicRoute route, String reason) {
        String time = new Timestamps(ZoneId.systemDefault()).format(Timestamps.now());
        List<String> last = lastErrors.put(route.client().id(), List.of(time, reason));
        if (route.client().logErrors() && (last == null || !last.get(1).equals(reason))) {
            errorLog.add("Topic '" + route.topic().name() + "' of " + route.client() + ": " + reason);
        }
    }

    void remove(MessageClient client) {
        successes.remove(client.id());
        failures.remove(client.id());
        lastErrors.remove(client.id());
    }

    long successes(MessageClient client) {
        return sum(successes.get(client.id()));
    }

    long failures(MessageClient client) {
        return sum(failures.get(client.id()));
    }

    /** The time and the text of the last error, both empty if there has been none. */
    List<String> lastError(MessageClient client) {
        return lastErrors.getOrDefault(client.id(), List.of("", ""));
    }

    private static long sum(@Nullable LongAdder count) {
        return count == null ? 0 : count.sum();
    }
}
