package tarn.query.engine.join.asof;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.plan.AsOfJoinNode;
import tarn.api.plan.JoinNode;
import tarn.api.plan.ValuesNode;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Sort;
import tarn.columns.sort.BlockSorter;
import tarn.query.engine.join.side.JoinBlocks;
import tarn.query.engine.join.side.KeyPartitions;
import tarn.query.engine.join.side.RowSource;
import tarn.query.engine.operator.OperatorContext;

/**
 * An as-of join with more keys than fit in memory. Both sides are split by their keys into files, which keeps each in
 * time order. The left rows are numbered, so that the results can be put back in their order.
 */
final class PartitionedAsOfJoin implements AutoCloseable {
    private final AsOfJoinNode node;
    private final int depth;
    private final OperatorContext context;
    private final Expr.Ref number;
    private final KeyPartitions left;
    private final KeyPartitions right;

    PartitionedAsOfJoin(AsOfJoinNode node, int depth, OperatorContext context) {
        this.node = node;
        this.depth = depth;
        this.context = context;
        number = new Expr.Ref("#row number " + depth, ColumnType.INT);
        left = new KeyPartitions(
                node.keys().stream().map(JoinNode.JoinKey::left).toList(), depth);
        right = new KeyPartitions(
                node.keys().stream().map(JoinNode.JoinKey::right).toList(), depth);
    }

    boolean addRight(Block block) {
        context.cancellation().check();
        right.add(block);
        return true;
    }

    void addLeft(Block block) {
        long[] numbers =
                LongStream.range(left.rows(), left.rows() + block.rows()).toArray();
        left.add(JoinBlocks.withColumn(block, number, new Vector.Longs(ColumnType.INT, numbers, null)));
    }

    /** Joins the partitions, and returns whether the sink wanted all rows. */
    boolean finish(BlockSink sink) {
        left.finish(context);
        right.finish(context);
        List<Expr.Ref> columns = new ArrayList<>(node.left().columns());
        columns.add(number);
        AsOfJoinNode numbered = node.withInputs(List.of(new ValuesNode(List.of(), columns), node.right()));
        int position = numbered.columns().indexOf(number);
        try (BlockSorter results =
                new BlockSorter(List.of(new Sort(position, false, true)), Fragment.Select.ALL, context.parallel())) {
            for (int part = 0; part < right.count(); part++) {
                try (AsOfMerge merge =
                        new AsOfMerge(numbered, right.blocks(part).iterator(), depth + 1, context, block -> {
                            results.add(block);
                            return true;
                        })) {
                    RowSource.of(left.blocks(part)).pushTo(merge);
                    merge.finish();
                }
                left.delete(part);
                right.delete(part);
            }
            List<String> names = JoinBlocks.namesOf(node.columns());
            return results.finish(block -> {
                List<Vector> vectors = new ArrayList<>(block.vectors());
                vectors.remove(position);
                return sink.accept(new Block(block.rows(), names, vectors));
            });
        }
    }

    @Override
    public void close() {
        left.close();
        right.close();
    }
}
