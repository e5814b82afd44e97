package tarn.query.engine.exec;

import tarn.api.data.BlockSink;
import tarn.api.plan.ScanNode;
import tarn.query.engine.fanout.QueryFanout;
import tarn.query.engine.operator.Operator;
import tarn.query.engine.operator.RowRangeSink;

/** Has the sites run a fragment. Each of them keeps to its limit, so that is applied again to their merged rows. */
record ScanOperator(ScanNode node, QueryFanout fanout) implements Operator {
    @Override
    public void run(BlockSink sink) {
        fanout.run(node.fragment(), new RowRangeSink(0, QueryFanout.rowLimit(node.fragment()), sink));
    }
}
