package tarn.query.engine.join;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.plan.JoinNode;
import tarn.api.plan.JoinNode.JoinKind;
import tarn.query.engine.operator.OperatorContext;

/**
 * Joins right rows that neither fit in memory nor can be split by their keys. It takes as many at a time as fit, and
 * reads all left rows for each such chunk. One bit for each left row remembers whether it has matched.
 */
final class ChunkedJoin {
    private final JoinNode node;
    private final JoinCriteria criteria;
    private final OperatorContext context;
    private final BlockSink sink;

    /** For each left block, the rows that have matched. */
    private final List<BitSet> matchedRows = new ArrayList<>();

    ChunkedJoin(JoinNode node, JoinCriteria criteria, OperatorContext context, BlockSink sink) {
        this.node = node;
        this.criteria = criteria;
        this.context = context;
        this.sink = sink;
    }

    /** Returns whether the sink wanted all rows. */
    boolean run(Iterable<Block> left, Iterable<Block> right) {
        try (BuildCollector chunk = new BuildCollector(JoinIndex.bytesPerRow(criteria))) {
            for (Block block : right) {
                while (!chunk.tryAdd(block)) {
                    if (!joinChunk(left, chunk, false)) {
                        return false;
                    }
                }
            }
            return joinChunk(left, chunk, true);
        }
    }

    private boolean joinChunk(Iterable<Block> left, BuildCollector chunk, boolean last) {
        context.count("passes", 1);
        JoinProbe probe =
                new JoinProbe(node, criteria, chunk.build(node.right().columns()), context.cancellation(), sink);
        int position = 0;
        for (Block block : left) {
            context.cancellation().check();
            if (position == matchedRows.size()) {
                matchedRows.add(new BitSet(0));
            }
            BitSet remembered = matchedRows.get(position++);
            boolean[] matched = new boolean[block.rows()];
            remembered.stream().forEach(row -> matched[row] = true);
            if (!probe.probePart(block, matched) || (last && !probe.finishLeft(block, matched))) {
                return false;
            }
            if (node.kind() != JoinKind.INNER && node.kind() != JoinKind.RIGHT) {
                IntStream.range(0, matched.length).filter(row -> matched[row]).forEach(remembered::set);
            }
        }
        boolean wanted = probe.finishRight();
        chunk.close();
        return wanted;
    }
}
