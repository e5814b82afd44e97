package tarn.query.planner.analyze.typing;

import java.util.List;
import org.jspecify.annotations.Nullable;
import tarn.api.query.Expr;
import tarn.api.query.Interval;

/**
 * An argument of a function.
 *
 * @param interval the constant length of time that it was written as, if any; its value is then the seconds
 */
public record CallArgument(Expr value, @Nullable Interval interval) {
    public static CallArgument of(Expr value) {
        return new CallArgument(value, null);
    }

    public static List<CallArgument> allOf(List<Expr> values) {
        return values.stream().map(CallArgument::of).toList();
    }
}
