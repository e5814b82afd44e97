package tarn.itests.faults.network;

import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import tarn.itests.harness.RestResponse;
import tarn.itests.harness.TarnNode;

/** Sends rows to one node as a careful client does: again after a refusal, and a file again after a lost reply too. */
final class RowWriter {
    static final Duration REST = Duration.ofMillis(120);

    private static final int MOST_ROWS = 4;

    private final FaultNetwork network;
    private final RowHistory history;
    private final TarnNode node;
    private final Random random;
    private final Lock sending = new ReentrantLock(true);
    private final AtomicInteger acknowledged = new AtomicInteger();
    private @Nullable Body unsent;

    private record Body(BitSet rows, boolean streaming) {}

    RowWriter(FaultNetwork network, RowHistory history, TarnNode node, long seed) {
        this.network = network;
        this.history = history;
        this.node = node;
        this.random = new Random(seed);
    }

    void write() {
        write(1 + random.nextInt(MOST_ROWS), random.nextBoolean());
    }

    void write(int rows, boolean streaming) {
        sending.lock();
        try {
            Body body = unsent != null ? unsent : new Body(history.allocateNumbers(rows, possibleHolders()), streaming);
            unsent = send(body) ? null : body;
        } finally {
            sending.unlock();
        }
    }

    /** Returns whether the body is done with. */
    private boolean send(Body body) {
        if (!node.isAlive()) {
            return false;
        }
        boolean operator = !node.equals(network.publisher());
        List<TarnNode> holders = operator ? List.of(node, network.replicaOf(node)) : List.of();
        List<Integer> losses = holders.stream().map(history::losses).toList();
        int guests = network.guests().size();
        RestResponse reply;
        try {
            reply = node.put(
                    NumberedReading.TABLE,
                    body.rows().stream().mapToObj(RowWriter::json).toList(),
                    "mode",
                    body.streaming() ? "streaming" : "file");
        } catch (UncheckedIOException noReply) {
            return body.streaming() && !(noReply.getCause() instanceof ConnectException);
        }
        if (reply.status() != 200) {
            AnswerChecks.checkRefusal(reply);
            return false;
        }
        history.acknowledge(body.rows());
        // A guest may be one of the copies.
        int copies = reply.json().path("copies").asInt()
                - Math.max(guests, network.guests().size());
        for (int i = 0; i < Math.min(holders.size(), Math.max(1, copies)); i++) {
            history.stored(body.rows(), holders.get(i), losses.get(i));
        }
        acknowledged.incrementAndGet();
        return true;
    }

    /** In a fixed order, so that a body that is sent again has the same bytes. */
    private static Object json(int n) {
        return new TreeMap<>(new NumberedReading(n).fields());
    }

    private List<TarnNode> possibleHolders() {
        return node.equals(network.publisher()) ? network.operators() : network.groupOf(node);
    }

    /** How many bodies have got a 200. */
    int acknowledged() {
        return acknowledged.get();
    }

    /** Waits for the request that is under way, and holds later ones. */
    void pause() {
        sending.lock();
    }

    void resume() {
        sending.unlock();
    }
}
