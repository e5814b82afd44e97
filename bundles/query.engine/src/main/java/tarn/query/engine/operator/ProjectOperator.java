package tarn.query.engine.operator;

import tarn.api.data.BlockSink;
import tarn.api.plan.ProjectNode;
import tarn.columns.expression.ExpressionEvaluator;

/** Evaluates a node's expressions for each block. */
public record ProjectOperator(ProjectNode node, OperatorContext context) implements Operator {
    @Override
    public void run(BlockSink sink) {
        context.run(node.input(), block -> sink.accept(ExpressionEvaluator.project(node.values(), block)));
    }
}
