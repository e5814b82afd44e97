package tarn.itests.faults.network;

import static org.junit.jupiter.api.Assertions.fail;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tarn.itests.harness.RequestLoop;
import tarn.itests.harness.TarnNode;

/** The writes, changes, queries and ledger changes that go on through the whole run. */
public final class FaultWorkload implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofSeconds(Integer.getInteger("patience", 90));
    private static final Duration POLL = Duration.ofMillis(60);
    private static final Duration BETWEEN_QUERIES = Duration.ofMillis(200);

    /** Enough for a chunk with columns and summaries of its own. */
    private static final int FIRST_ROWS = 1_500;

    private final FaultNetwork network;
    private final RowHistory history;
    private final QueryChecker queryChecker;
    private final LedgerChanges ledger;
    private final RowChanges changes;
    private final Map<TarnNode, RowWriter> writers = new LinkedHashMap<>();
    private final List<RequestLoop> traffic = new ArrayList<>();
    private final AtomicReference<@Nullable Throwable> violation = new AtomicReference<>();

    public FaultWorkload(FaultNetwork network, long seed) {
        this.network = network;
        history = new RowHistory(network.operators());
        queryChecker = new QueryChecker(network, history, seed);
        ledger = new LedgerChanges(network);
        changes = new RowChanges(network, history, seed);
        Stream.concat(network.operators().stream(), Stream.of(network.publisher()))
                .forEach(node -> writers.put(node, new RowWriter(network, history, node, seed + writers.size())));
    }

    public void start() {
        for (TarnNode operator : network.operators()) {
            await("the first rows load", () -> {
                writer(operator).write(FIRST_ROWS, false);
                return obstacleUnless(writer(operator).acknowledged() > 0, operator + " refuses them");
            });
        }
        writers.values().forEach(writer -> repeat(writer::write, RowWriter.REST));
        await("every operator knows the keyed table", changes::createTable);
        repeat(changes::change, RowChanges.REST);
        repeat(ledger::change, LedgerChanges.REST);
    }

    /** Starts the queries. Call it once every node knows of every other. */
    public void startQueries() {
        repeat(queryChecker::askAnyNode, BETWEEN_QUERIES);
    }

    private void repeat(Runnable step, Duration rest) {
        traffic.add(new RequestLoop(
                number -> {
                    try {
                        step.run();
                    } catch (AssertionError | RuntimeException broken) {
                        violation.compareAndSet(null, broken);
                    }
                },
                1,
                rest));
    }

    /** Waits until there is no obstacle. Unlike Awaitility, it fails at once on a wrong answer, in any thread. */
    public void await(String goal, Supplier<Optional<String>> obstacle) {
        long began = System.nanoTime();
        for (Optional<String> last = check(obstacle); last.isPresent(); last = check(obstacle)) {
            if (System.nanoTime() - began > PATIENCE.toNanos()) {
                fail("Waited " + PATIENCE.toSeconds() + " s until " + goal + ": " + last.get());
            }
            LockSupport.parkNanos(POLL.toNanos());
        }
    }

    private Optional<String> check(Supplier<Optional<String>> obstacle) {
        Throwable broken = violation.get();
        if (broken != null) {
            throw new AssertionError(broken.getMessage(), broken);
        }
        network.assertNoneHasDied();
        return obstacle.get();
    }

    public static Optional<String> obstacleUnless(boolean done, String obstacle) {
        return done ? Optional.empty() : Optional.of(obstacle);
    }

    public void awaitLaunched() {
        await("the launched nodes are ready", network::stillStarting);
    }

    /** Waits until a node has acknowledged a body that was sent after this call. */
    public void awaitWrite(TarnNode node) {
        int goal = writer(node).acknowledged() + 2;
        await(node + " takes rows", () -> obstacleUnless(writer(node).acknowledged() >= goal, "it has not"));
    }

    /** Runs an action while nothing is changed, and no rows are sent to some nodes, nor to the publisher, which would pass them on. */
    public void withoutWritesTo(Collection<TarnNode> nodes, Runnable action) {
        List<RowWriter> paused = writers.keySet().stream()
                .filter(node -> nodes.contains(node) || node.equals(network.publisher()))
                .map(this::writer)
                .toList();
        paused.forEach(RowWriter::pause);
        try {
            changes.whilePaused(action);
        } finally {
            paused.forEach(RowWriter::resume);
        }
    }

    public RowHistory history() {
        return history;
    }

    public QueryChecker queries() {
        return queryChecker;
    }

    RowChanges changes() {
        return changes;
    }

    /** How many pairs of rows have been loaded, replaced, updated and deleted. */
    public int changedPairs() {
        return changes.finishedPairs();
    }

    public LedgerChanges ledger() {
        return ledger;
    }

    private RowWriter writer(TarnNode node) {
        return Objects.requireNonNull(writers.get(node));
    }

    @Override
    public void close() {
        traffic.forEach(RequestLoop::close);
    }
}
