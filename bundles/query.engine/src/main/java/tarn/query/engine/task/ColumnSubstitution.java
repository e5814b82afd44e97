package tarn.query.engine.task;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;

/** Puts expressions in place of the columns that a fragment reads. Time buckets and orders keep their columns. */
record ColumnSubstitution(Function<Expr.Ref, Expr> replacement) {
    Fragment applyTo(Fragment fragment) {
        Fragment.Shape shape = fragment.shape();
        if (shape instanceof Fragment.Select select) {
            shape = new Fragment.Select(applyTo(select.outputs()), select.order(), select.limit());
        } else if (shape instanceof Fragment.Group group) {
            List<Aggregate> aggregates = new ArrayList<>();
            for (Aggregate aggregate : group.aggregates()) {
                aggregates.add(new Aggregate(aggregate.kind(), applyTo(aggregate.argument()), aggregate.order()));
            }
            shape = new Fragment.Group(applyTo(group.keys()), aggregates);
        }
        return new Fragment(fragment.table(), fragment.filter() == null ? null : applyTo(fragment.filter()), shape);
    }

    private List<Expr> applyTo(List<Expr> expressions) {
        List<Expr> substituted = new ArrayList<>(expressions.size());
        for (Expr expr : expressions) {
            substituted.add(applyTo(expr));
        }
        return substituted;
    }

    private Expr applyTo(Expr expr) {
        if (expr instanceof Expr.Call call) {
            return new Expr.Call(call.op(), call.type(), applyTo(call.arguments()));
        }
        return expr instanceof Expr.Ref column ? replacement.apply(column) : expr;
    }
}
