package tarn.query.engine.join.lateral;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.plan.FilterNode;
import tarn.api.plan.JoinNode;
import tarn.api.plan.JoinNode.JoinKind;
import tarn.api.plan.PlanNode;
import tarn.api.plan.ValuesNode;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Op;
import tarn.columns.expression.Expressions;
import tarn.columns.hash.KeyLookup;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.VectorOps;
import tarn.query.engine.join.JoinOperator;
import tarn.query.engine.join.ProbeSide;
import tarn.query.engine.join.side.ColumnSubset;
import tarn.query.engine.join.side.JoinBlocks;
import tarn.query.engine.join.side.RowSource;
import tarn.query.engine.operator.Operator;
import tarn.query.engine.operator.OperatorContext;

/**
 * Runs a lateral join. For each batch of left rows it runs the right side once for each distinct value of the columns
 * that it reads, numbers the results by that value, and joins them with the batch by that number.
 */
public final class LateralJoinOperator implements Operator {
    private static final Expr.Ref LEFT_NUMBER = new Expr.Ref("#left binding", ColumnType.INT);
    private static final Expr.Ref RIGHT_NUMBER = new Expr.Ref("#right binding", ColumnType.INT);

    private final JoinNode node;
    private final OperatorContext context;

    /** Batches begin small and grow, so that a query with a LIMIT runs the right side only a few times. */
    private int batchRows = 16;

    /** The first block, while it is not known whether its one row is the only one. */
    private @Nullable Block firstRow;

    private boolean hasSeveralRows;

    public LateralJoinOperator(JoinNode node, OperatorContext context) {
        this.node = node;
        this.context = context;
    }

    @Override
    public void run(BlockSink sink) {
        boolean allPairsMatch = node.keys().isEmpty() && node.condition() == null && !JoinOperator.hasTest(node);
        long limit = allPairsMatch ? node.kind().decidingRows() : Fragment.Select.ALL;
        try (CorrelatedPlan right = new CorrelatedPlan(node.right(), node.left().columns(), context);
                LateralResults results = new LateralResults(right, limit, context)) {
            if (node.kind().keepsUnmatchedRight()) {
                requireNoParameters(right);
                new JoinOperator(node, context).run(sink);
                return;
            }
            BlockSink batches = block -> joinInBatches(block, right.parameters(), results, sink);
            context.run(node.left(), block -> holdIfOnlyRow(block, batches));
            Block onlyRow = firstRow;
            if (onlyRow != null && (node.kind() == JoinKind.INNER || node.kind() == JoinKind.LEFT)) {
                streamRight(onlyRow, right, sink);
            } else if (onlyRow != null) {
                batches.accept(onlyRow);
            }
        }
    }

    private static void requireNoParameters(CorrelatedPlan right) {
        if (!right.parameters().isEmpty()) {
            throw new TarnException(
                    ErrorCode.SQL_FAILURE,
                    "The right side of a RIGHT or FULL join cannot read the columns of its left side. Use JOIN LATERAL"
                            + " or LEFT JOIN LATERAL.");
        }
    }

    private boolean holdIfOnlyRow(Block block, BlockSink sink) {
        Block held = firstRow;
        if (!hasSeveralRows && held == null && block.rows() == 1) {
            firstRow = block;
            return true;
        }
        hasSeveralRows = true;
        firstRow = null;
        return (held == null || sink.accept(held)) && sink.accept(block);
    }

    /** Joins one left row with the right rows as they come. */
    private void streamRight(Block left, CorrelatedPlan right, BlockSink sink) {
        Map<Expr.Ref, Expr> constants = CorrelatedPlan.constantsOf(node.left().columns(), left.vectors(), 0);
        List<Expr> conditions = new ArrayList<>(Expressions.conjuncts(node.condition()));
        for (JoinNode.JoinKey key : node.keys()) {
            Expr equal = Expr.test(Op.EQUAL, key.right(), key.left());
            Expr bothNull = Expr.test(Op.AND, Expr.test(Op.IS_NULL, key.right()), Expr.test(Op.IS_NULL, key.left()));
            conditions.add(key.nullsMatch() ? Expr.test(Op.OR, equal, bothNull) : equal);
        }
        Expr condition = Expressions.and(conditions);
        PlanNode rows = right.bind(constants);
        Block leftRow = ColumnSubset.without(node.left(), node.omitted()).of(left);
        ColumnSubset rightOutput = ColumnSubset.without(node.right(), node.omitted());
        boolean[] matched = {false};
        context.run(
                condition == null ? rows : new FilterNode(rows, CorrelatedPlan.bind(condition, constants)), block -> {
                    matched[0] = true;
                    Block copies = BlockOps.take(leftRow, new int[block.rows()], block.rows());
                    return sink.accept(JoinBlocks.sideBySide(copies, rightOutput.of(block)));
                });
        if (!matched[0] && node.kind() == JoinKind.LEFT) {
            sink.accept(JoinBlocks.sideBySide(leftRow, JoinBlocks.ofNulls(rightOutput.columns(), 1)));
        }
    }

    private boolean joinInBatches(Block left, List<Expr.Ref> parameters, LateralResults results, BlockSink sink) {
        int from = 0;
        while (from < left.rows()) {
            int to = Math.min(left.rows(), from + batchRows);
            if (!joinBatch(BlockOps.slice(left, from, to), parameters, results, sink)) {
                return false;
            }
            from = to;
            batchRows = Math.min(batchRows * 4, BlockOps.MAX_ROWS);
        }
        return true;
    }

    private boolean joinBatch(Block left, List<Expr.Ref> parameters, LateralResults results, BlockSink sink) {
        List<Vector> values = JoinBlocks.evaluate(List.copyOf(parameters), left);
        KeyLookup bindings = new KeyLookup(values, left.rows(), key -> true);
        int[] ids = bindings.rowIds();
        RowSource right = rows -> {
            boolean[] seen = new boolean[bindings.size()];
            for (int row = 0; row < ids.length; row++) {
                long id = ids[row];
                BlockSink numbered = block -> rows.accept(JoinBlocks.withColumn(
                        block, RIGHT_NUMBER, VectorOps.constant(ColumnType.INT, id, block.rows())));
                if (!seen[ids[row]] && !results.push(values, row, numbered)) {
                    return false;
                }
                seen[ids[row]] = true;
            }
            return true;
        };
        Vector numbers = new Vector.Longs(
                ColumnType.INT, Arrays.stream(ids).asLongStream().toArray(), null);
        RowSource batch = RowSource.of(List.of(JoinBlocks.withColumn(left, LEFT_NUMBER, numbers)));
        return JoinOperator.join(joinByNumber(), ProbeSide.of(batch), right, context, sink);
    }

    private JoinNode joinByNumber() {
        List<JoinNode.JoinKey> keys = new ArrayList<>(node.keys());
        keys.add(new JoinNode.JoinKey(LEFT_NUMBER, RIGHT_NUMBER, false));
        Set<Expr.Ref> omitted = new HashSet<>(node.omitted());
        omitted.addAll(List.of(LEFT_NUMBER, RIGHT_NUMBER));
        return new JoinNode(
                node.kind(),
                withNumber(node.left(), LEFT_NUMBER),
                withNumber(node.right(), RIGHT_NUMBER),
                keys,
                node.condition(),
                node.mark(),
                false,
                omitted);
    }

    /** A node that only names the columns of a side. */
    private static PlanNode withNumber(PlanNode side, Expr.Ref number) {
        return new ValuesNode(
                List.of(),
                Stream.concat(side.columns().stream(), Stream.of(number)).toList());
    }
}
