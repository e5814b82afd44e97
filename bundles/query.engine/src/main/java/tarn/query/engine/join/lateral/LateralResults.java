package tarn.query.engine.join.lateral;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.Vector;
import tarn.api.plan.LimitNode;
import tarn.api.plan.PlanNode;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.columns.memory.MemoryBudget;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.ScalarValues;
import tarn.query.engine.join.side.BuildRows;
import tarn.query.engine.join.side.RowSource;
import tarn.query.engine.operator.OperatorContext;

/** The rows of a lateral join's right side for given left values. They are remembered while the budget allows. */
final class LateralResults implements AutoCloseable {
    private static final int BYTES_PER_ENTRY = 256;

    /** Leaves most of the budget to the operators that cannot do without it. */
    private static final int SHARE_OF_BUDGET = 8;

    private final CorrelatedPlan plan;
    private final long limit;
    private final OperatorContext context;
    private final MemoryBudget.Reservation memory = MemoryBudget.reserve();
    private final Map<List<Expr>, List<Block>> remembered = new HashMap<>();

    /** @param limit the most rows that are needed of each result */
    LateralResults(CorrelatedPlan plan, long limit, OperatorContext context) {
        this.plan = plan;
        this.limit = limit;
        this.context = context;
    }

    /** Pushes the rows for one row of the parameters' vectors, and returns whether the sink wanted all of them. */
    boolean push(List<Vector> parameters, int row, BlockSink sink) {
        Map<Expr.Ref, Expr> constants = CorrelatedPlan.constantsOf(plan.parameters(), parameters, row);
        List<Expr> key = List.copyOf(constants.values());
        List<Block> known = remembered.get(key);
        if (known != null) {
            return RowSource.of(known).pushTo(sink);
        }
        if (memory.bytes() > MemoryBudget.limit() / SHARE_OF_BUDGET) {
            // Rows mostly come in time order, so older values are the least likely to return.
            close();
        }
        long reserved = memory.bytes();
        List<Block> blocks = new ArrayList<>();
        boolean[] fits = {memory.tryGrow(BYTES_PER_ENTRY + textBytes(key))};
        context.count("runs of the right side", 1);
        PlanNode bound = plan.bind(constants);
        boolean wanted = context.run(limit == Fragment.Select.ALL ? bound : new LimitNode(bound, 0, limit), block -> {
            // A few rows may hold on to long arrays and a large dictionary, so they are copied.
            Block rows = new BuildRows(bound.columns(), List.of(block))
                    .take(IntStream.range(0, block.rows()).toArray(), block.rows());
            fits[0] = fits[0]
                    && memory.bytes() - reserved <= MemoryBudget.limit() / SHARE_OF_BUDGET
                    && memory.tryGrow(BlockOps.heapBytes(rows));
            if (fits[0]) {
                blocks.add(rows);
            }
            return sink.accept(rows);
        });
        if (wanted && fits[0]) {
            remembered.put(key, blocks);
        } else {
            memory.shrink(memory.bytes() - reserved);
        }
        return wanted;
    }

    private static long textBytes(List<Expr> constants) {
        return constants.stream()
                .mapToLong(constant ->
                        ((Expr.Literal) constant).value() instanceof String text ? ScalarValues.heapBytes(text) : 0)
                .sum();
    }

    /** Forgets all results. */
    @Override
    public void close() {
        remembered.clear();
        memory.shrink(memory.bytes());
    }
}
