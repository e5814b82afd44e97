package tarn.store.columnar.scan;

import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.ColumnType;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.columns.aggregate.HashAggregation;
import tarn.columns.expression.ExpressionEvaluator;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.RowSelection;
import tarn.columns.vector.VectorOps;
import tarn.kit.concurrent.ParallelRunner;
import tarn.store.columnar.chunk.Chunk;
import tarn.store.columnar.chunk.ChunkReader;
import tarn.store.columnar.rollup.Rollup;

/** Runs an aggregation over chunks. It uses rollups and summaries where it can, and reads rows elsewhere. */
final class AggregateScan {
    /** Merging this many bytes of aggregation state takes about as long as adding one row. */
    private static final int BYTES_MERGED_PER_ROW = 16;

    private final TableScan scan;
    private final @Nullable Expr filter;
    private final Fragment.Group group;
    private final Set<Expr.Ref> columns;

    /** The columns of both the aggregation and the filter. */
    private final Set<Expr.Ref> referencedColumns;

    private final @Nullable AggregateWorker[] workers = new AggregateWorker[ParallelRunner.MAX_WORKERS];

    private final BlockSink sink;
    private final boolean countStar;
    private final LongAdder counted = new LongAdder();
    private volatile boolean sinkWantsMore = true;

    /** The state of one worker thread. */
    private record AggregateWorker(ChunkPruner pruner, SummaryAggregator summaries, HashAggregation aggregation) {}

    AggregateScan(TableScan scan, @Nullable Expr filter, Fragment.Group group, BlockSink sink) {
        this.sink = sink;
        this.scan = scan;
        this.filter = filter;
        this.group = group;
        this.columns = ExpressionEvaluator.referencedColumns(new Fragment("", null, group));
        this.referencedColumns = ExpressionEvaluator.referencedColumns(new Fragment("", filter, group));
        this.countStar = isCountStar(group);
    }

    /** Whether this is an ungrouped {@code count(*)}, which needs neither column values nor row numbers. */
    static boolean isCountStar(Fragment.Group group) {
        return group.keys().isEmpty() && group.aggregates().equals(List.of(Aggregate.COUNT_ROWS));
    }

    /** Returns whether the sink wants more. */
    static boolean pushCount(long rows, BlockSink sink) {
        return rows == 0 || sink.accept(BlockOps.of(1, List.of(VectorOps.constant(ColumnType.INT, rows, 1))));
    }

    void run(List<Chunk> chunks) {
        try {
            List<Chunk> uncovered = scan.rollups().cover(chunks, rollup -> {
                boolean answered = add(worker(0), rollup);
                flushIfFull(0);
                return answered;
            });
            if (isWorthParallelising(uncovered)) {
                scan.visit(uncovered, this::addChunk);
            } else {
                uncovered.forEach(chunk -> addChunk(0, scan.reader(chunk)));
            }
            if (pushCount(counted.sum(), sink)) {
                IntStream.range(0, workers.length).forEach(this::flush);
            }
        } finally {
            for (int i = 0; i < workers.length; i++) {
                release(i);
            }
        }
    }

    /**
     * Each extra worker's groups must be merged afterwards, which does not pay if there are only a few rows for each
     * group.
     */
    private boolean isWorthParallelising(List<Chunk> chunks) {
        AggregateWorker first = workers[0];
        return first == null || rows(chunks) > first.aggregation().heapBytes() / BYTES_MERGED_PER_ROW;
    }

    private static long rows(List<Chunk> chunks) {
        long rows = 0;
        for (Chunk chunk : chunks) {
            rows += chunk.rows();
        }
        return rows;
    }

    /** Returns false if the rollup cannot answer, so that its chunks must be read. */
    private boolean add(AggregateWorker worker, Rollup rollup) {
        ChunkReader summary = scan.reader(rollup.summary());
        return RollupMemoryLimit.tryRead(summary, referencedColumns, () -> {
            ResidualFilter residual = worker.pruner().residualFilter(summary);
            return residual == null
                    || addSummary(worker, summary, residual, rollup.chunks().size());
        });
    }

    private boolean addSummary(AggregateWorker worker, ChunkReader chunk, ResidualFilter residual, int chunks) {
        if (countStar && residual.passesAll()) {
            counted.add(chunk.chunk().stats().size().rows());
        } else {
            Block partials = worker.summaries().partials(chunk, residual);
            if (partials == null) {
                return false;
            }
            worker.aggregation().merge(partials);
        }
        scan.countSummarised(chunks);
        return true;
    }

    private void add(AggregateWorker worker, ChunkReader chunk) {
        ResidualFilter residual = worker.pruner().residualFilter(chunk);
        if (residual == null || addSummary(worker, chunk, residual, 1)) {
            return;
        }
        scan.countScanned();
        if (countStar) {
            counted.add(residual.count(chunk));
            return;
        }
        RowSelection passing = residual.select(chunk);
        if (passing.count() == 0) {
            return;
        }
        if (chunk.isCheaperToTake(columns, passing.count())) {
            worker.aggregation().add(chunk.take(columns, passing.rows(), passing.count()));
        } else {
            worker.aggregation().add(chunk.columnsToGroup(columns), passing);
        }
    }

    private void addChunk(int worker, ChunkReader chunk) {
        if (sinkWantsMore) {
            add(worker(worker), chunk);
            flushIfFull(worker);
        }
    }

    /** A group may come any number of times, so a scan never needs the disk. */
    private void flushIfFull(int number) {
        if (!worker(number).aggregation().hasRoomToGrow()) {
            flush(number);
        }
    }

    private synchronized void flush(int number) {
        AggregateWorker worker = workers[number];
        if (worker != null && sinkWantsMore) {
            sinkWantsMore = worker.aggregation().pushPartials(sink);
        }
        release(number);
    }

    private AggregateWorker worker(int number) {
        AggregateWorker worker = workers[number];
        if (worker == null) {
            worker = new AggregateWorker(
                    new ChunkPruner(filter), new SummaryAggregator(group), new HashAggregation(group));
            workers[number] = worker;
        }
        return worker;
    }

    private void release(int number) {
        AggregateWorker worker = workers[number];
        workers[number] = null;
        if (worker != null) {
            worker.aggregation().close();
        }
    }
}
