package tarn.api.query;

import java.util.List;
import org.osgi.annotation.versioning.ConsumerType;
import org.osgi.annotation.versioning.ProviderType;
import tarn.api.function.Signature;
import tarn.api.function.SqlFunction;

/**
 * A function that the planner replaces with an expression. Stores know {@link Op}, {@link Expr.Bucket} and the kinds of
 * {@link Aggregate}, so such a call can be answered from their summaries. A macro that is also a scalar function may
 * expand to a call of itself, which is not expanded again.
 */
@ConsumerType
public interface FunctionMacro extends SqlFunction {
    /** Whether it is an aggregate. */
    default boolean aggregates() {
        return false;
    }

    /** The expression for a call whose arguments have been converted to fit the signature. */
    Expr expand(Signature signature, List<Expr> arguments, MacroContext context);

    /** What the planner offers to a macro. */
    @ProviderType
    interface MacroContext {
        /** An operator applied as if it were written in the statement, with its operands checked and converted. */
        Expr operator(Op op, List<Expr> operands);

        /** Another function's call, as if it were written in the statement. */
        Expr call(String function, List<Expr> arguments);

        /** The value of an aggregate over the call's group or window. Only for a macro that {@link #aggregates()}. */
        Expr aggregate(Aggregate aggregate);
    }
}
