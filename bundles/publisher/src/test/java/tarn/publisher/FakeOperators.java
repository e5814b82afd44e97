package tarn.publisher;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Cluster;
import tarn.api.ledger.ClusterMember;
import tarn.api.load.BatchForwarder;
import tarn.api.load.LoadResult;
import tarn.api.net.Address;
import tarn.api.net.PeerCall;
import tarn.api.net.PeerClient;
import tarn.kit.load.LoadReplyEncoder;

/** Operators in memory, which load a key once per cluster, and fail as a test tells them to. */
final class FakeOperators implements PeerClient {
    /** How a member behaves. */
    enum OperatorBehaviour {
        HEALTHY,
        DOWN,
        /** Says that it is ready, and is gone when the batch comes. */
        DOWN_AFTER_READY,
        /** Loads the batch, but its reply is lost. */
        LOSES_REPLY,
        REFUSING,
        /** Runs 0.2.0. */
        JSON_ONLY,
        /** Takes longer over some batches than others. */
        UNEVEN,
        REJECTS_A_ROW,
        /** Has had every batch from another publisher. */
        ALREADY_LOADED
    }

    /** A batch as a cluster loaded it. */
    record LoadedBatch(String cluster, Map<String, String> headers, String body) {}

    final List<Cluster> clusters = new CopyOnWriteArrayList<>();
    final Map<Address, OperatorBehaviour> behaviours = new ConcurrentHashMap<>();
    final AtomicInteger attempts = new AtomicInteger();

    private final Map<String, LoadedBatch> loads = new LinkedHashMap<>();

    /** Adds a cluster, and returns its members' addresses. */
    List<Address> add(String name, int members) {
        List<ClusterMember> listed = IntStream.range(0, members)
                .mapToObj(i -> new ClusterMember(
                        i, name + i, new Address("127.0.0.1", 1_000 + 10 * clusters.size() + i), i == 0))
                .toList();
        clusters.add(new Cluster(name, name, listed));
        return listed.stream().map(ClusterMember::address).toList();
    }

    synchronized List<LoadedBatch> loads() {
        return List.copyOf(loads.values());
    }

    List<String> bodiesAt(String cluster) {
        return loads().stream()
                .filter(loaded -> loaded.cluster().equals(cluster))
                .map(LoadedBatch::body)
                .toList();
    }

    @Override
    public <T> T call(PeerCall call, ResponseReader<T> reader) {
        OperatorBehaviour behaviour = behaviours.getOrDefault(call.to(), OperatorBehaviour.HEALTHY);
        boolean batch = !call.path().equals(BatchForwarder.READY_PATH);
        attempts.addAndGet(batch ? 1 : 0);
        if (behaviour == OperatorBehaviour.DOWN || (batch && behaviour == OperatorBehaviour.DOWN_AFTER_READY)) {
            throw new TarnException(ErrorCode.UNREACHABLE, "Cannot reach " + call.to(), new ConnectException());
        }
        if (behaviour == OperatorBehaviour.JSON_ONLY && call.path().equals(BatchForwarder.FORMATTED_BATCH_PATH)) {
            throw new TarnException(ErrorCode.NOT_FOUND, "No such path.");
        }
        if (batch && behaviour == OperatorBehaviour.UNEVEN && attempts.get() % 2 == 0) {
            LockSupport.parkNanos(10_000_000);
        }
        if (batch && behaviour == OperatorBehaviour.REFUSING) {
            throw new TarnException(ErrorCode.BAD_DATA, "No row could be loaded.");
        }
        try {
            boolean duplicate = batch && (behaviour == OperatorBehaviour.ALREADY_LOADED || !load(call));
            if (batch && behaviour == OperatorBehaviour.LOSES_REPLY) {
                throw new TarnException(ErrorCode.UNREACHABLE, "Cannot reach " + call.to(), new EOFException());
            }
            LoadResult result = behaviour == OperatorBehaviour.REJECTS_A_ROW
                    ? new LoadResult("0", 1, duplicate, 1, List.of("row 2: not a number"), 0)
                    : new LoadResult("0", 1, duplicate, 0, List.of(), 0);
            return reader.read(Map.of(), new ByteArrayInputStream(LoadReplyEncoder.encode(result)));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private synchronized boolean load(PeerCall call) throws IOException {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        call.bodyWriter().writeTo(body);
        String cluster = Objects.requireNonNull(call.headers().get(BatchForwarder.CLUSTER));
        LoadedBatch loaded = new LoadedBatch(cluster, call.headers(), body.toString(UTF_8));
        return loads.putIfAbsent(
                        cluster + call.headers().get("table") + call.headers().get("key"), loaded)
                == null;
    }
}
