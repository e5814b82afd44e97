package tarn.bench.engine;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import tarn.bench.data.BenchmarkQuery;
import tarn.bench.data.Dataset;
import tarn.bench.data.Workload;
import tarn.bench.measure.AnswerComparison;
import tarn.bench.measure.RepeatTimer;

/** An engine that is loaded and queried over HTTP. */
public interface HttpEngine extends BenchmarkEngine {

    /** Makes the request that brings a range of rows. */
    @FunctionalInterface
    interface WriteFactory {
        LoopbackHttpConnection.Request write(long from, long to);
    }

    int httpPort();

    /** Gets ready to load a new table. */
    void prepare(Dataset data) throws IOException, InterruptedException;

    LoopbackHttpConnection.Request write(Dataset data, long from, long to, boolean streaming);

    LoopbackHttpConnection.Request writeLines(Dataset data, long from, long to);

    LoopbackHttpConnection.Request writeCsv(Dataset data, long from, long to);

    LoopbackHttpConnection.Request request(String table, BenchmarkQuery query);

    /** The list of rows in a reply. */
    JsonNode rows(JsonNode reply);

    @Override
    default List<List<Object>> answer(String table, BenchmarkQuery query) throws IOException {
        return answer(request(table, query));
    }

    default List<List<Object>> answer(LoopbackHttpConnection.Request request) throws IOException {
        return AnswerComparison.rows(
                rows(new ObjectMapper().readTree(LoopbackHttpConnection.sendOnNewConnection(httpPort(), request))));
    }

    @Override
    default double millis(String table, BenchmarkQuery query, RepeatTimer timer) throws Exception {
        return millis(request(table, query), timer);
    }

    default double millis(LoopbackHttpConnection.Request request, RepeatTimer timer) throws Exception {
        try (LoopbackHttpConnection loopbackHttpConnection = new LoopbackHttpConnection(httpPort())) {
            return timer.medianMillis(() -> loopbackHttpConnection.send(request));
        }
    }

    default void awaitCount(String table, long rows) throws InterruptedException {
        BenchmarkQuery count = BenchmarkQuery.of("count", BenchmarkQuery.Kind.AGGREGATE, "count(*)");
        RepeatTimer.await(
                rows + " rows in " + name() + "'s " + table,
                () -> answer(table, count).equals(List.of(List.of((double) rows))));
    }

    /** Sends requests, in turn over some connections. */
    default void send(List<LoopbackHttpConnection.Request> requests, int connections) throws Exception {
        sendWithin(requests, connections, Double.POSITIVE_INFINITY);
    }

    /** Sends as many of the requests as can be begun within some seconds, and returns how many. */
    default int sendWithin(List<LoopbackHttpConnection.Request> requests, int connections, double seconds)
            throws Exception {
        AtomicInteger next = new AtomicInteger();
        long began = System.nanoTime();
        RepeatTimer.runConcurrently(connections, thread -> {
            try (LoopbackHttpConnection loopbackHttpConnection = new LoopbackHttpConnection(httpPort())) {
                for (int i = next.getAndIncrement(); i < requests.size(); i = next.getAndIncrement()) {
                    loopbackHttpConnection.send(requests.get(i));
                    if (System.nanoTime() - began > seconds * 1e9) {
                        break;
                    }
                }
            }
        });
        return Math.min(next.get(), requests.size());
    }

    default List<LoopbackHttpConnection.Request> writes(
            Dataset data, long from, long to, int rowsEach, boolean streaming) throws Exception {
        return writes(from, to, rowsEach, (first, end) -> write(data, first, end, streaming));
    }

    default List<LoopbackHttpConnection.Request> writes(long from, long to, int rowsEach, WriteFactory factory)
            throws Exception {
        return LongStream.range(0, (to - from + rowsEach - 1) / rowsEach)
                .parallel()
                .mapToObj(i -> factory.write(from + i * rowsEach, Math.min(to, from + (i + 1) * rowsEach)))
                .toList();
    }

    /** Work that must end before a load counts as done, once so many requests have been answered. */
    default void awaitLoadEnd(String table, long requests) throws Exception {}

    /** Loads a new table in bulk, on two connections, and returns the rows a second until all can be queried. */
    default double load(Dataset data, long rows) throws Exception {
        return load(data, rows, (from, to) -> write(data, from, to, false));
    }

    /** The same with requests in another format than the engine's usual one. */
    default double load(Dataset data, long rows, WriteFactory factory) throws Exception {
        prepare(data);
        double millis = 0;
        for (long from = 0; from < rows; from += Dataset.ROWS_IN_MEMORY) {
            long to = Math.min(rows, from + Dataset.ROWS_IN_MEMORY);
            List<LoopbackHttpConnection.Request> requests = writes(from, to, Dataset.BULK_ROWS, factory);
            System.gc();
            millis += RepeatTimer.millis(() -> {
                send(requests, 2);
                awaitCount(data.table(), to);
                awaitLoadEnd(data.table(), (to + Dataset.BULK_ROWS - 1) / Dataset.BULK_ROWS);
            });
        }
        return rows / millis * 1_000;
    }

    default double load(Workload work) throws Exception {
        return load(work.data(), work.rows());
    }

    /** A load in requests of any size, which stops early after some seconds: engines differ tenfold on small ones. */
    default double loadWithin(Dataset data, long rows, int rowsEach, int connections, boolean streaming, double seconds)
            throws Exception {
        prepare(data);
        List<LoopbackHttpConnection.Request> requests = writes(data, 0, rows, rowsEach, streaming);
        System.gc();
        long began = System.nanoTime();
        long sent = Math.min(rows, (long) rowsEach * sendWithin(requests, connections, seconds));
        awaitCount(data.table(), sent);
        return sent * 1e9 / (System.nanoTime() - began);
    }
}
