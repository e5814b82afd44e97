package tarn.query.engine.exec;

import java.util.List;
import tarn.api.command.Cancellation;
import tarn.api.data.Block;
import tarn.api.data.BlockSink;
import tarn.api.plan.PlanNode;
import tarn.api.plan.ScanNode;
import tarn.api.query.Expr;
import tarn.kit.concurrent.ParallelRunner;
import tarn.query.engine.fanout.QueryFanout;
import tarn.query.engine.operator.Operator;
import tarn.query.engine.operator.OperatorContext;

/** Runs a plan's nodes, each with its operator. */
final class PlanExecutor implements OperatorContext {
    private final QueryFanout fanout;
    private final Cancellation cancellation;
    private final EngineServices services;

    PlanExecutor(QueryFanout fanout, Cancellation cancellation, EngineServices services) {
        this.fanout = fanout;
        this.cancellation = cancellation;
        this.services = services;
    }

    @Override
    public boolean run(PlanNode node, BlockSink sink) {
        List<String> names = node.columns().stream().map(Expr.Ref::name).toList();
        boolean[] wanted = {true};
        Operator operator = node instanceof ScanNode scan
                ? new ScanOperator(scan, fanout)
                : OperatorFactory.operatorFor(node, this);
        operator.run(block -> {
            cancellation.check();
            wanted[0] =
                    wanted[0] && (block.rows() == 0 || sink.accept(new Block(block.rows(), names, block.vectors())));
            return wanted[0];
        });
        return wanted[0];
    }

    @Override
    public BlockCursor open(PlanNode node) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Cancellation cancellation() {
        return cancellation;
    }

    @Override
    public ParallelRunner parallel() {
        return services.printRunner();
    }

    @Override
    public void count(String figure, long amount) {}
}
