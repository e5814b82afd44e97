package tarn.query.engine.explain;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import tarn.api.data.BlockSink;
import tarn.api.plan.PlanNode;
import tarn.api.query.ScanReport;
import tarn.columns.vector.BlockOps;
import tarn.query.engine.fanout.NodeAttempt;

/**
 * What one step of a plan did, summed over its runs. Operators rewrite their inputs as they run, so this shows what
 * ran.
 */
public final class StepProfile {
    /** An operator may make up any number of nodes. Those beyond this many are run but not shown. */
    private static final int MAX_INPUTS = 200;

    private final PlanNode node;
    private final Map<List<?>, StepProfile> inputs = new LinkedHashMap<>();
    private final Map<String, Long> figures = new LinkedHashMap<>();
    private final Map<List<?>, NodeAttempt> attempts = new LinkedHashMap<>();
    private final LongAdder rows = new LongAdder();
    private final LongAdder bytes = new LongAdder();
    private final LongAdder nanos = new LongAdder();
    private final LongAdder runs = new LongAdder();

    public StepProfile(PlanNode node) {
        this.node = node;
    }

    /**
     * The profile of a node that this step runs. A node keeps its kind and its columns when constants are put into it.
     */
    public synchronized StepProfile input(PlanNode input) {
        List<?> key = List.of(input.getClass(), input.columns());
        StepProfile known = inputs.getOrDefault(key, new StepProfile(input));
        if (inputs.size() < MAX_INPUTS) {
            inputs.put(key, known);
        }
        return known;
    }

    /** Runs the step. Its time includes that of its inputs, but not that of the sink. */
    public boolean measure(BlockSink sink, Predicate<BlockSink> run) {
        runs.increment();
        nanos.add(-System.nanoTime());
        boolean wanted = run.test(block -> {
            nanos.add(System.nanoTime());
            rows.add(block.rows());
            bytes.add(BlockOps.heapBytes(block));
            boolean more = sink.accept(block);
            nanos.add(-System.nanoTime());
            return more;
        });
        nanos.add(System.nanoTime());
        return wanted;
    }

    public synchronized void count(String figure, long amount) {
        figures.merge(figure, amount, Long::sum);
    }

    public synchronized void recordAttempt(NodeAttempt attempt) {
        attempts.merge(List.of(attempt.node(), attempt.table(), attempt.error()), attempt, StepProfile::sum);
    }

    private static NodeAttempt sum(NodeAttempt one, NodeAttempt other) {
        ScanReport first = one.report();
        ScanReport second = other.report();
        ScanReport report = new ScanReport(
                first.chunksSkipped() + second.chunksSkipped(),
                first.chunksSummarised() + second.chunksSummarised(),
                first.chunksScanned() + second.chunksScanned(),
                first.statement());
        return new NodeAttempt(
                one.site(),
                one.node(),
                one.address(),
                one.table(),
                one.rows() + other.rows(),
                one.nanos() + other.nanos(),
                report,
                one.error());
    }

    PlanNode node() {
        return node;
    }

    synchronized List<StepProfile> inputs() {
        return List.copyOf(inputs.values());
    }

    synchronized List<NodeAttempt> attempts() {
        return List.copyOf(attempts.values());
    }

    long rows() {
        return rows.sum();
    }

    long bytes() {
        return bytes.sum();
    }

    long nanos() {
        return nanos.sum();
    }

    /** The operator's own figures, and the number of runs if there were several. */
    synchronized String figures() {
        List<String> texts = new ArrayList<>();
        if (runs.sum() > 1) {
            texts.add("runs: " + runs.sum());
        }
        figures.forEach((figure, amount) -> texts.add(figure + ": " + amount));
        return texts.isEmpty() ? "" : " [" + String.join(", ", texts) + "]";
    }
}
