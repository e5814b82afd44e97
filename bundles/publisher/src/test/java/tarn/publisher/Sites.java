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
import java.util.stream.IntStream;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.ledger.Cluster;
import tarn.api.ledger.Member;
import tarn.api.load.Forwarder;
import tarn.api.load.Outcome;
import tarn.api.net.Address;
import tarn.api.net.PeerCall;
import tarn.api.net.Peers;
import tarn.kit.Outcomes;

/** Operators in memory, which load a key once per cluster, and fail as a test tells them to. */
final class Sites implements Peers {
    /** How a member behaves. */
    enum Mood {
        WELL,
        DOWN,
        /** Says that it is ready, and is gone when the batch comes. */
        VANISHING,
        /** Loads the batch, but its reply is lost. */
        MUTE,
        REFUSING,
        PICKY,
        /** Has had every batch from another publisher. */
        SUPPLIED
    }

    /** A batch as a cluster loaded it. */
    record Load(String cluster, Map<String, String> headers, String body) {}

    final List<Cluster> clusters = new CopyOnWriteArrayList<>();
    final Map<Address, Mood> moods = new ConcurrentHashMap<>();
    final AtomicInteger attempts = new AtomicInteger();

    private final Map<String, Load> loads = new LinkedHashMap<>();

    /** Adds a cluster, and returns its members' addresses. */
    List<Address> add(String name, int members) {
        List<Member> listed = IntStream.range(0, members)
                .mapToObj(i ->
                        new Member(i, name + i, new Address("127.0.0.1", 1_000 + 10 * clusters.size() + i), i == 0))
                .toList();
        clusters.add(new Cluster(name, name, listed));
        return listed.stream().map(Member::address).toList();
    }

    synchronized List<Load> loads() {
        return List.copyOf(loads.values());
    }

    List<String> bodiesAt(String cluster) {
        return loads().stream()
                .filter(load -> load.cluster().equals(cluster))
                .map(Load::body)
                .toList();
    }

    @Override
    public <T> T call(PeerCall call, Reader<T> reader) {
        Mood mood = moods.getOrDefault(call.to(), Mood.WELL);
        boolean batch = call.path().equals(Forwarder.BATCH_PATH);
        attempts.addAndGet(batch ? 1 : 0);
        if (mood == Mood.DOWN || (batch && mood == Mood.VANISHING)) {
            throw new TarnException(ErrorCode.UNREACHABLE, "Cannot reach " + call.to(), new ConnectException());
        }
        if (batch && mood == Mood.REFUSING) {
            throw new TarnException(ErrorCode.BAD_DATA, "No row could be loaded.");
        }
        try {
            boolean duplicate = batch && (mood == Mood.SUPPLIED || !load(call));
            if (batch && mood == Mood.MUTE) {
                throw new TarnException(ErrorCode.UNREACHABLE, "Cannot reach " + call.to(), new EOFException());
            }
            Outcome outcome = mood == Mood.PICKY
                    ? new Outcome("0", 1, duplicate, 1, List.of("row 2: not a number"), 0)
                    : new Outcome("0", 1, duplicate, 0, List.of(), 0);
            return reader.read(Map.of(), new ByteArrayInputStream(Outcomes.reply(outcome)));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private synchronized boolean load(PeerCall call) throws IOException {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        call.content().writeTo(body);
        String cluster = Objects.requireNonNull(call.headers().get(Forwarder.CLUSTER));
        Load load = new Load(cluster, call.headers(), body.toString(UTF_8));
        return loads.putIfAbsent(
                        cluster + call.headers().get("table") + call.headers().get("key"), load)
                == null;
    }
}
