package tarn.query.engine.window;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.plan.SortNode;
import tarn.api.plan.WindowNode;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Sort;
import tarn.columns.sort.BlockSorter;
import tarn.columns.sort.KeyRuns;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.VectorOps;
import tarn.query.engine.operator.OperatorContext;
import tarn.query.engine.operator.SortOperator;
import tarn.query.engine.window.call.WindowEvaluator;
import tarn.query.engine.window.frame.WindowBlock;

/**
 * Computes any window: it sorts the rows by partition and order, and evaluates a batch of whole partitions at a time.
 */
final class SortedWindow implements AutoCloseable {
    private static final int MIN_BATCH_ROWS = 16_384;

    private final WindowNode node;
    private final OperatorContext context;
    private final KeyColumns columns;
    private final List<Sort> order = new ArrayList<>();
    private final @Nullable BlockSorter sorter;
    private final boolean hasHistory;
    private final boolean needsPeers;
    private final KeyRuns partitionRuns = new KeyRuns();
    private final KeyRuns peerRuns = new KeyRuns();
    private PartitionBatch batch;

    /** With {@code hasHistory}, it also takes rows that count in the frames but have been passed on already. */
    SortedWindow(WindowNode node, OperatorContext context, boolean hasHistory) {
        this.node = node;
        this.context = context;
        this.hasHistory = hasHistory;
        needsPeers = node.calls().stream().anyMatch(WindowEvaluator::needsPeers);
        columns = new KeyColumns(node.input(), node.partition(), node.order());
        columns.partition().forEach(key -> order.add(new Sort(key, false, true)));
        order.addAll(columns.order());
        // The sort is stable, so it keeps an order that the input has.
        List<Sort> lacking = node.inputOrdered() && !hasHistory
                ? order.subList(0, node.partition().size())
                : order;
        sorter = lacking.isEmpty() ? null : new BlockSorter(lacking, Fragment.Select.ALL, context.parallel());
        batch = new PartitionBatch(node.input().columns(), context.cancellation());
    }

    boolean add(Block block) {
        return add(block, false);
    }

    void addHistory(Block block) {
        add(block, true);
    }

    private boolean add(Block block, boolean history) {
        if (block.rows() == 0) {
            return true;
        }
        List<Vector> vectors = new ArrayList<>(columns.extend(block).vectors());
        if (hasHistory) {
            vectors.add(VectorOps.constant(ColumnType.BOOL, history, block.rows()));
        }
        Block keyed = BlockOps.of(block.rows(), vectors);
        if (sorter == null) {
            // There is one partition, so no batch ends early.
            return collect(keyed, unused -> true);
        }
        sorter.add(keyed);
        return true;
    }

    void finish(BlockSink sink) {
        if (!node.keepsOrder() || node.partition().isEmpty()) {
            pushByPartition(sink);
            return;
        }
        List<String> names = node.columns().stream().map(Expr.Ref::name).toList();
        new SortOperator(new SortNode(node, node.order(), Fragment.Select.ALL), context)
                .sort(
                        unsorted -> pushByPartition(
                                block -> unsorted.accept(new Block(block.rows(), names, block.vectors()))),
                        sink);
    }

    private void pushByPartition(BlockSink sink) {
        if (sorter == null || sorter.finish(block -> collect(block, sink))) {
            evaluateBatch(sink);
        }
        context.count("spilled bytes", sorter == null ? 0 : sorter.spilledBytes());
    }

    private boolean collect(Block block, BlockSink sink) {
        context.cancellation().check();
        int rows = block.rows();
        List<Vector> keys =
                order.stream().map(sort -> block.vectors().get(sort.column())).toList();
        long[] partitions =
                partitionRuns.number(keys.subList(0, node.partition().size()), rows);
        List<Vector> vectors = new ArrayList<>(
                block.vectors().subList(0, node.input().columns().size()));
        if (hasHistory) {
            vectors.add(block.vectors().get(block.vectors().size() - 1));
        }
        Block rowsOnly = BlockOps.of(rows, vectors);
        long[] peers = needsPeers ? peerRuns.number(keys, rows) : new long[rows];
        int cut = batch.rows() < MIN_BATCH_ROWS ? rows : batch.endOfLastPartition(partitions);
        batch.add(rowsOnly, partitions, peers, 0, cut);
        if (cut < rows) {
            if (!evaluateBatch(sink)) {
                return false;
            }
            batch.add(rowsOnly, partitions, peers, cut, rows);
        }
        return true;
    }

    private boolean evaluateBatch(BlockSink sink) {
        try (PartitionBatch full = batch;
                WindowEvaluator evaluator = new WindowEvaluator(node, full)) {
            batch = new PartitionBatch(node.input().columns(), context.cancellation());
            context.count("spilled bytes", full.spilledBytes());
            evaluator.start();
            for (Iterator<WindowBlock> blocks = full.read(); blocks.hasNext(); ) {
                context.cancellation().check();
                WindowBlock block = blocks.next();
                Block result = evaluator.evaluate(block);
                if (!sink.accept(hasHistory ? withoutHistory(result, block) : result)) {
                    return false;
                }
            }
        }
        return true;
    }

    private Block withoutHistory(Block result, WindowBlock block) {
        long[] history = VectorOps.longs(
                block.columns().vectors().get(node.input().columns().size()));
        int[] kept = IntStream.range(0, block.rows())
                .filter(row -> history[row] == 0)
                .toArray();
        return kept.length == block.rows() ? result : BlockOps.take(result, kept, kept.length);
    }

    @Override
    public void close() {
        batch.close();
        if (sorter != null) {
            sorter.close();
        }
    }
}
