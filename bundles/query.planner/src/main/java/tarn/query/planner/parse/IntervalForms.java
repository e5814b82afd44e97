package tarn.query.planner.parse;

import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import tarn.api.query.Op;
import tarn.api.sql.QueryPlan;
import tarn.columns.time.IntervalParser;
import tarn.query.planner.syntax.SyntaxNode;

/** Rewrites PostgreSQL's ways to compute an interval as a number times a unit. */
final class IntervalForms {
    static final String MAKE_INTERVAL = "make_interval";

    private static final List<String> UNITS = List.of("years", "months", "weeks", "days", "hours", "mins", "secs");

    private IntervalForms() {}

    /** @param labels for each argument the name before its {@code =>}, or else empty */
    static SyntaxNode make(List<String> labels, List<SyntaxNode> arguments) {
        SyntaxNode sum = new SyntaxNode.IntervalText("0");
        Set<Integer> given = new HashSet<>();
        for (int i = 0; i < arguments.size(); i++) {
            int unit = labels.get(i).isEmpty() ? i : UNITS.indexOf(labels.get(i));
            if (unit < 0 || unit >= UNITS.size() || !given.add(unit)) {
                throw new IllegalArgumentException(
                        "The arguments of make_interval() are " + String.join(", ", UNITS) + ". Give each once.");
            }
            SyntaxNode part = times(arguments.get(i), UNITS.get(unit));
            sum = i == 0 ? part : SyntaxNode.operation(Op.ADD, sum, part);
        }
        return sum;
    }

    /** A cast, which may be {@code (n || ' days')::interval}. */
    static SyntaxNode cast(SyntaxNode value, QueryPlan.ColumnCast type, boolean nullOnFailure) {
        if (type.name().equals("interval")
                && value instanceof SyntaxNode.Operation joined
                && joined.op() == Op.CONCAT
                && CallForms.constant(joined.operands().get(1)) instanceof String unit
                && IntervalParser.findUnit(unit.strip().toLowerCase(Locale.ROOT))
                        .isPresent()) {
            SyntaxNode count = joined.operands().get(0);
            return times(
                    CallForms.constant(count) instanceof Number
                            ? count
                            : new SyntaxNode.Cast(count, new QueryPlan.ColumnCast("float8", ""), nullOnFailure),
                    unit);
        }
        return new SyntaxNode.Cast(value, type, nullOnFailure);
    }

    private static SyntaxNode times(SyntaxNode count, String unit) {
        return SyntaxNode.operation(Op.MULTIPLY, count, new SyntaxNode.IntervalText("1 " + unit));
    }
}
