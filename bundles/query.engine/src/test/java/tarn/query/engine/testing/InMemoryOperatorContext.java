package tarn.query.engine.testing;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.Column;
import tarn.api.data.Vector;
import tarn.api.plan.PlanNode;
import tarn.api.plan.ScanNode;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.columns.fragment.FragmentRunner;
import tarn.columns.vector.BlockOps;
import tarn.kit.concurrent.ParallelRunner;
import tarn.query.engine.exec.OperatorFactory;
import tarn.query.engine.operator.OperatorContext;

/** Runs hand-built plans over tables of blocks, for the tests of one operator. */
public final class InMemoryOperatorContext implements OperatorContext {
    private static final ParallelRunner PARALLEL = new ParallelRunner("test");

    /** What the operators have counted. */
    public final Map<String, Long> figures = new ConcurrentHashMap<>();

    /** Scans return their rows in blocks of at most this many. */
    public int maxScanBlockRows = Integer.MAX_VALUE;

    private final Map<String, List<Block>> tables = new HashMap<>();
    private final Cancellation cancellation = new Cancellation();

    /** Adds a table, and returns a scan of it in which each column's id is {@code #table.column}. */
    public ScanNode table(String name, List<Column> columns, List<Block> blocks) {
        tables.put(name, blocks);
        return new ScanNode(
                new ScanNode.TableSource("plant", name, false),
                new Fragment(
                        name,
                        null,
                        new Fragment.Select(
                                columns.stream().map(Expr::column).toList(), List.of(), Fragment.Select.ALL)),
                columns.stream()
                        .map(column -> new Expr.Ref("#" + name + "." + column.name(), column.type()))
                        .toList());
    }

    /** A plan's result, with boxed values. */
    public List<List<@Nullable Object>> rows(PlanNode plan) {
        List<List<@Nullable Object>> rows = new ArrayList<>();
        run(plan, block -> {
            for (int row = 0; row < block.rows(); row++) {
                List<@Nullable Object> values = new ArrayList<>();
                for (Vector vector : block.vectors()) {
                    values.add(vector.get(row));
                }
                rows.add(values);
            }
            return true;
        });
        return rows;
    }

    @Override
    public boolean run(PlanNode node, BlockSink sink) {
        List<String> names = node.columns().stream().map(Expr.Ref::name).toList();
        boolean[] wanted = {true};
        BlockSink named = block -> {
            cancellation.check();
            wanted[0] =
                    wanted[0] && (block.rows() == 0 || sink.accept(new Block(block.rows(), names, block.vectors())));
            return wanted[0];
        };
        if (node instanceof ScanNode scan) {
            try (FragmentRunner runner = new FragmentRunner(scan.fragment(), block -> pushInParts(block, named))) {
                tables.get(scan.source().table()).forEach(runner::accept);
                runner.finish();
            }
        } else {
            OperatorFactory.operatorFor(node, this).run(named);
        }
        return wanted[0];
    }

    private boolean pushInParts(Block block, BlockSink sink) {
        int step = Math.min(maxScanBlockRows, block.rows());
        for (int from = 0; from < block.rows(); from += step) {
            if (!sink.accept(BlockOps.slice(block, from, Math.min(block.rows(), from + step)))) {
                return false;
            }
        }
        return true;
    }

    @Override
    public BlockCursor open(PlanNode node) {
        Deque<Block> blocks = new ArrayDeque<>();
        run(node, blocks::add);
        return new BlockCursor() {
            @Override
            public boolean hasNext() {
                return !blocks.isEmpty();
            }

            @Override
            public Block next() {
                return blocks.remove();
            }

            @Override
            public void close() {
                blocks.clear();
            }
        };
    }

    @Override
    public Cancellation cancellation() {
        return cancellation;
    }

    @Override
    public ParallelRunner parallel() {
        return PARALLEL;
    }

    @Override
    public void count(String figure, long amount) {
        figures.merge(figure, amount, Long::sum);
    }
}
