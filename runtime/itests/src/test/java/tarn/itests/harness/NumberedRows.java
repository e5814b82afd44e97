package tarn.itests.harness;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Writers that send rows numbered in a column {@code n}, each once, and remember which were acknowledged. */
public final class NumberedRows implements AutoCloseable {
    private final String table;
    private final AtomicLong numbers = new AtomicLong();
    private final Queue<Acknowledged> acknowledged = new ConcurrentLinkedQueue<>();
    private final List<RequestLoop> writers = new ArrayList<>();

    /** A row that got a 200, with the node that gave it and the copies that the reply claimed. */
    public record Acknowledged(long n, NodeRestClient node, int copies) {}

    public NumberedRows(String table) {
        this.table = table;
    }

    /** Starts a writer, which pauses between rows and carries on through failures. */
    public NumberedRows writeTo(NodeRestClient node, String mode, Duration pause) {
        writers.add(new RequestLoop(1, pause, attempt -> send(node, mode)));
        return this;
    }

    private RestResponse send(NodeRestClient node, String mode) {
        long n = numbers.incrementAndGet();
        RestResponse reply = node.put(table, Map.of("timestamp", "2026-03-01T10:00:00Z", "n", n), "mode", mode)
                .ok();
        acknowledged.add(new Acknowledged(n, node, reply.json().path("copies").asInt()));
        return reply;
    }

    /** The greatest number handed out so far. */
    public long last() {
        return numbers.get();
    }

    public Set<Long> acknowledged(Predicate<Acknowledged> which) {
        return acknowledged.stream().filter(which).map(Acknowledged::n).collect(Collectors.toSet());
    }

    public Set<Long> acknowledged() {
        return acknowledged(row -> true);
    }

    public void awaitMore(int rows) {
        int wanted = acknowledged.size() + rows;
        NodeRestClient.eventually().until(() -> acknowledged.size() >= wanted);
    }

    /** The numbers in the reply to {@code select n …}. */
    public static List<Long> numbers(RestResponse reply) {
        return reply.ok().json().valueStream().map(row -> row.get("n").asLong()).toList();
    }

    public static void assertOnce(Set<Long> expected, List<Long> stored, String where) {
        Set<Long> seen = new HashSet<>();
        assertEquals(List.of(), stored.stream().filter(n -> !seen.add(n)).toList(), "stored twice " + where);
        Set<Long> missing = new TreeSet<>(expected);
        missing.removeAll(seen);
        assertEquals(Set.of(), missing, "missing " + where);
    }

    @Override
    public void close() {
        writers.forEach(RequestLoop::close);
    }
}
