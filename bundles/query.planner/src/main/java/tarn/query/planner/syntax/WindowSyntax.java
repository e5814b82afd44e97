package tarn.query.planner.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A parsed {@code OVER (…)}. */
public record WindowSyntax(
        List<SyntaxNode> partition,
        List<QuerySyntax.OrderItem> order,
        @Nullable FrameSyntax frame) {
    /** {@code ROWS} or {@code RANGE}. A frame that is written with one bound ends at the current row. */
    public record FrameSyntax(boolean range, FrameBound start, FrameBound end) {}

    /** One end of a frame. Its distance is null for UNBOUNDED and for the current row. */
    public record FrameBound(BoundSide side, @Nullable SyntaxNode distance) {}

    /** Where a bound lies. */
    public enum BoundSide {
        PRECEDING,
        CURRENT_ROW,
        FOLLOWING
    }
}
