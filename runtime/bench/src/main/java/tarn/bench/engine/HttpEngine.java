package tarn.bench.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import tarn.bench.data.Dataset;
import tarn.bench.data.Query;
import tarn.bench.data.Workload;
import tarn.bench.measure.Answers;
import tarn.bench.measure.Timer;

/** An engine that is loaded and queried over HTTP. */
public interface HttpEngine extends Engine {
    /** Bodies are built before the clock starts, this many rows at a time. */
    long ROWS_IN_MEMORY = 10_000_000;

    int httpPort();

    /** Gets ready to load a new table. */
    void prepare(Dataset data) throws IOException, InterruptedException;

    Http.Request write(Dataset data, long from, long to, boolean streaming);

    Http.Request request(String table, Query query);

    /** The list of rows in a reply. */
    JsonNode rows(JsonNode reply);

    @Override
    default List<List<Object>> answer(String table, Query query) throws IOException {
        return Answers.rows(rows(new ObjectMapper().readTree(Http.once(httpPort(), request(table, query)))));
    }

    @Override
    default double millis(String table, Query query, Timer timer) throws Exception {
        return millis(request(table, query), timer);
    }

    default double millis(Http.Request request, Timer timer) throws Exception {
        try (Http http = new Http(httpPort())) {
            return timer.medianMillis(() -> http.send(request));
        }
    }

    default void awaitCount(String table, long rows) throws InterruptedException {
        Query count = Query.of("count", Query.Kind.AGGREGATE, "count(*)");
        Timer.await(
                rows + " rows in " + name() + "'s " + table,
                () -> answer(table, count).equals(List.of(List.of((double) rows))));
    }

    /** Sends requests, in turn over some connections. */
    default void send(List<Http.Request> requests, int connections) throws Exception {
        AtomicInteger next = new AtomicInteger();
        Timer.together(connections, thread -> {
            try (Http http = new Http(httpPort())) {
                for (int i = next.getAndIncrement(); i < requests.size(); i = next.getAndIncrement()) {
                    http.send(requests.get(i));
                }
            }
        });
    }

    default List<Http.Request> writes(Dataset data, long from, long to, int rowsEach, boolean streaming) {
        return LongStream.range(0, (to - from + rowsEach - 1) / rowsEach)
                .parallel()
                .mapToObj(i -> write(data, from + i * rowsEach, Math.min(to, from + (i + 1) * rowsEach), streaming))
                .toList();
    }

    /** Work that must end before a load counts as done, once so many requests have been answered. */
    default void settle(String table, long requests) throws Exception {}

    /** Loads a new table, and returns the rows a second until all can be queried. */
    default double load(Dataset data, long rows, int rowsEach, int connections, boolean streaming) throws Exception {
        prepare(data);
        double millis = 0;
        for (long from = 0; from < rows; from += ROWS_IN_MEMORY) {
            long to = Math.min(rows, from + ROWS_IN_MEMORY);
            List<Http.Request> requests = writes(data, from, to, rowsEach, streaming);
            System.gc();
            millis += Timer.millis(() -> {
                send(requests, connections);
                awaitCount(data.table(), to);
                settle(data.table(), streaming ? 0 : (to + rowsEach - 1) / rowsEach);
            });
        }
        return rows / millis * 1_000;
    }

    /** A bulk load, on two connections. */
    default double load(Workload work) throws Exception {
        return load(work.data(), work.rows(), work.rowsPerRequest(), 2, false);
    }
}
