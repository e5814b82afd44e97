package tarn.query.planner.analyze.bind;

import java.math.BigDecimal;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import tarn.api.query.Interval;
import tarn.api.query.Op;
import tarn.columns.time.IntervalParser;
import tarn.query.planner.analyze.scope.Scope;
import tarn.query.planner.analyze.typing.IntervalValues;
import tarn.query.planner.analyze.typing.TypeCoercion;
import tarn.query.planner.syntax.SyntaxNode;
import tarn.query.planner.syntax.TimeIntervals;

/** Works out the expressions that are constant lengths of time, such as {@code 2 * interval '1 hour'}. */
final class IntervalExpressions {
    private final Scope scope;
    private final SizeLimits limits;
    private final IdentityHashMap<SyntaxNode, Optional<Interval>> known = new IdentityHashMap<>();

    IntervalExpressions(Scope scope, SizeLimits limits) {
        this.limits = limits;
        this.scope = scope;
    }

    /** As {@link #evaluate}, for what is added to a time. There AnyLog's letters hold, so {@code 1m} is a month. */
    Optional<Interval> asOffset(SyntaxNode node) {
        Optional<SyntaxNode.Interval> lettered = Optional.empty();
        if (node instanceof SyntaxNode.IntervalText text) {
            lettered = TimeIntervals.tryParse(text.text());
        } else if (node instanceof SyntaxNode.Name name && name.table().isEmpty()) {
            lettered = TimeIntervals.tryParse(name.name())
                    .filter(length -> scope.findOwn(name).isEmpty());
        }
        return lettered.map(IntervalValues::of).or(() -> evaluate(node));
    }

    /** Empty if the expression is anything else. */
    Optional<Interval> evaluate(SyntaxNode node) {
        if (node instanceof SyntaxNode.Interval written) {
            return Optional.of(IntervalValues.of(written));
        }
        if (node instanceof SyntaxNode.IntervalText text) {
            return Optional.of(IntervalParser.parse(text.text()));
        }
        if (node instanceof SyntaxNode.Cast cast && cast.type().name().equals("interval")) {
            return cast.value() instanceof SyntaxNode.Constant constant
                    ? TypeCoercion.literalText(constant.value()).map(IntervalParser::parse)
                    : limits.nested(() -> evaluate(cast.value()));
        }
        if (!(node instanceof SyntaxNode.Operation operation)) {
            return Optional.empty();
        }
        Optional<Interval> result = known.get(node);
        if (result == null) {
            result = limits.nested(() -> evaluate(operation.op(), operation.operands()));
            known.put(node, result);
        }
        return result;
    }

    private Optional<Interval> evaluate(Op op, List<SyntaxNode> operands) {
        return switch (op) {
            case NEGATE -> evaluate(operands.get(0)).map(IntervalValues::negated);
            case ADD, SUBTRACT ->
                // The right side is not read unless the left is a length of time. After a time it may have AnyLog's
                // letters.
                evaluate(operands.get(0))
                        .flatMap(left -> evaluate(operands.get(1))
                                .map(right -> IntervalValues.sum(
                                        left, op == Op.ADD ? right : IntervalValues.negated(right))));
            case MULTIPLY ->
                product(operands.get(0), operands.get(1)).or(() -> product(operands.get(1), operands.get(0)));
            case DIVIDE ->
                number(operands.get(1))
                        .filter(divisor -> divisor.signum() != 0)
                        .flatMap(divisor -> evaluate(operands.get(0))
                                .map(length -> IntervalValues.scaled(length, BigDecimal.ONE, divisor)));
            default -> Optional.empty();
        };
    }

    private Optional<Interval> product(SyntaxNode length, SyntaxNode factor) {
        return number(factor)
                .flatMap(times -> evaluate(length).map(one -> IntervalValues.scaled(one, times, BigDecimal.ONE)));
    }

    private static Optional<BigDecimal> number(SyntaxNode node) {
        return node instanceof SyntaxNode.Constant constant && constant.value().value() instanceof Number number
                ? Optional.of(new BigDecimal(number.toString()))
                : Optional.empty();
    }
}
