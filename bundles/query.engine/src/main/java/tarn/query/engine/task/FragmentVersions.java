package tarn.query.engine.task;

import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnHistory;
import tarn.api.data.ColumnType;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;
import tarn.api.query.Fragment;
import tarn.api.query.Interval;
import tarn.api.query.Op;
import tarn.columns.expression.VectorComparisons;

/**
 * Gives a task the oldest version of the protocol in which it has its meaning, so that most queries work while a
 * network is being upgraded and the others fail. Version 1, that of release 0.2.0, ordered text by code point, had
 * other rules for text as numbers and for FIRST and LAST, folded no companions, and had no library functions, bucket
 * offsets, limits per group or altered columns. Version 2 had no materialized views.
 */
final class FragmentVersions {
    static final int LATEST = 3;
    private static final int WITHOUT_VIEWS = 2;

    private static final int OLDEST = 1;

    private FragmentVersions() {}

    static int neededBy(FragmentTask task) {
        if (task.view() != null) {
            return LATEST;
        }
        Fragment fragment = task.fragment();
        boolean changed = fragment != null
                && (!task.foldedColumns().isEmpty()
                        || !task.history().equals(ColumnHistory.EMPTY)
                        || hasChanged(fragment.filter())
                        || hasChanged(fragment.shape()));
        return changed ? WITHOUT_VIEWS : OLDEST;
    }

    /** Refuses a task whose sender means something else by it, or would misread the reply. */
    static void checkSender(FragmentTask task, int version) {
        if (version < neededBy(task)) {
            throw new TarnException(
                    ErrorCode.NEWER_FORMAT,
                    "The node that sent this query has older rules for first(), last(), the order of text and text used"
                            + " as numbers. Update that node, or send the query to an updated one.");
        }
    }

    private static boolean hasChanged(Fragment.Shape shape) {
        if (shape instanceof Fragment.Select select) {
            return select.perGroup() != null
                    || anyHasChanged(select.outputs())
                    || select.order().stream()
                            .anyMatch(sort ->
                                    select.outputs().get(sort.column()).type().text());
        }
        Fragment.Group group = (Fragment.Group) shape;
        return anyHasChanged(group.keys()) || group.aggregates().stream().anyMatch(FragmentVersions::hasChanged);
    }

    private static boolean hasChanged(Aggregate aggregate) {
        boolean counts = aggregate.kind() == Aggregate.Kind.COUNT || aggregate.kind() == Aggregate.Kind.COUNT_DISTINCT;
        return aggregate.inputs().size() > 1
                || aggregate.kind().compareTo(Aggregate.Kind.LAST) > 0
                || (!counts && aggregate.argument().type().text())
                || hasChanged(aggregate.argument());
    }

    private static boolean anyHasChanged(List<Expr> expressions) {
        return expressions.stream().anyMatch(FragmentVersions::hasChanged);
    }

    private static boolean hasChanged(@Nullable Expr expr) {
        if (expr instanceof Expr.Bucket bucket) {
            return !bucket.offset().equals(Interval.ZERO)
                    || bucket.unit().compareTo(ChronoUnit.SECONDS) < 0
                    || hasChanged(bucket.time());
        }
        if (expr instanceof Expr.FunctionCall) {
            return true;
        }
        return expr instanceof Expr.Call call && (hasNewTextSemantics(call) || anyHasChanged(call.arguments()));
    }

    private static boolean hasNewTextSemantics(Expr.Call call) {
        long texts = call.arguments().stream()
                .filter(argument -> argument.type().text()
                        && !(argument instanceof Expr.Literal literal && literal.value() == null))
                .count();
        if (texts == 0) {
            return false;
        }
        if (call.op() == Op.IN || VectorComparisons.outcomeMask(call.op()) != 0) {
            return VectorComparisons.isOrdering(call.op())
                    || call.arguments().stream()
                            .anyMatch(argument -> !argument.type().text());
        }
        return call.type() == ColumnType.FLOAT;
    }
}
