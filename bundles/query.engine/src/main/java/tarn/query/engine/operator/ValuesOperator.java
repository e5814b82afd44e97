package tarn.query.engine.operator;

import java.util.ArrayList;
import java.util.List;
import tarn.api.data.BlockSink;
import tarn.api.data.Vector;
import tarn.api.plan.ValuesNode;
import tarn.api.query.Expr;
import tarn.columns.expression.ConstantFolder;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.VectorBuilder;

/** Evaluates the rows that a statement spells out. */
public record ValuesOperator(ValuesNode node, OperatorContext context) implements Operator {
    @Override
    public void run(BlockSink sink) {
        int step = BlockOps.maxRowsFor(node.columns().size());
        for (int from = 0; from < node.rows().size(); from += step) {
            List<List<Expr>> rows =
                    node.rows().subList(from, Math.min(node.rows().size(), from + step));
            List<Vector> vectors = new ArrayList<>();
            for (Expr.Ref column : node.columns()) {
                VectorBuilder values = new VectorBuilder(column.type(), rows.size());
                rows.forEach(row -> values.add(ConstantFolder.valueOf(row.get(vectors.size()))));
                vectors.add(values.build());
            }
            if (!sink.accept(BlockOps.of(rows.size(), vectors))) {
                return;
            }
        }
    }
}
