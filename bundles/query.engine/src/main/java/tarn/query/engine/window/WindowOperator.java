package tarn.query.engine.window;

import tarn.api.data.BlockSink;
import tarn.api.plan.WindowNode;
import tarn.query.engine.operator.Operator;
import tarn.query.engine.operator.OperatorContext;

/** Adds the columns of a window's calls, without a sort wherever it can. */
public record WindowOperator(WindowNode node, OperatorContext context) implements Operator {
    @Override
    public void run(BlockSink sink) {
        if (!node.keepsOrder() && WholePartitionWindow.supports(node)) {
            try (WholePartitionWindow window = new WholePartitionWindow(node, context)) {
                window.run(sink);
            }
        } else if (StreamingWindow.supports(node)) {
            try (StreamingWindow window = new StreamingWindow(node, context, sink)) {
                window.run();
            }
        } else {
            try (SortedWindow window = new SortedWindow(node, context, false)) {
                context.run(node.input(), window::add);
                window.finish(sink);
            }
        }
    }
}
