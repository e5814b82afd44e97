package tarn.query.planner;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import net.sf.jsqlparser.expression.BinaryExpression;
import net.sf.jsqlparser.expression.CaseExpression;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.NotExpression;
import net.sf.jsqlparser.expression.StringValue;
import net.sf.jsqlparser.expression.WhenClause;
import net.sf.jsqlparser.expression.operators.relational.Between;
import net.sf.jsqlparser.expression.operators.relational.ComparisonOperator;
import net.sf.jsqlparser.expression.operators.relational.InExpression;
import net.sf.jsqlparser.expression.operators.relational.IsBooleanExpression;
import net.sf.jsqlparser.expression.operators.relational.IsNullExpression;
import net.sf.jsqlparser.expression.operators.relational.LikeExpression;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.schema.Column;
import net.sf.jsqlparser.statement.select.Limit;
import net.sf.jsqlparser.statement.select.OrderByElement;
import net.sf.jsqlparser.statement.select.PlainSelect;
import net.sf.jsqlparser.statement.select.SelectItem;
import org.jspecify.annotations.Nullable;
import tarn.api.error.TarnException;
import tarn.api.query.Fragment;
import tarn.api.query.Op;

/** Reads JSQLParser's tree of a skeleton, putting the operands back. */
final class Translation {
    private static final Map<String, Op> OPERATORS = Map.ofEntries(
            Map.entry("AND", Op.AND),
            Map.entry("OR", Op.OR),
            Map.entry("=", Op.EQUAL),
            Map.entry("<>", Op.NOT_EQUAL),
            Map.entry("!=", Op.NOT_EQUAL),
            Map.entry("<", Op.LESS),
            Map.entry("<=", Op.LESS_OR_EQUAL),
            Map.entry(">", Op.GREATER),
            Map.entry(">=", Op.GREATER_OR_EQUAL),
            Map.entry("+", Op.ADD),
            Map.entry("-", Op.SUBTRACT),
            Map.entry("*", Op.MULTIPLY),
            Map.entry("/", Op.DIVIDE),
            Map.entry("%", Op.REMAINDER),
            Map.entry("||", Op.CONCAT));

    private final Skeleton skeleton;

    Translation(Skeleton skeleton) {
        this.skeleton = skeleton;
    }

    /** The headings are those of the select list's entries, in order. */
    Query query(PlainSelect select, List<Heading> headings) {
        if (!(select.getFromItem() instanceof net.sf.jsqlparser.schema.Table from)) {
            throw Refusals.unparsed(
                    "The SELECT names no table, or lacks a column before FROM. Write: select <columns> from <table>.");
        }
        if (select.getJoins() != null && !select.getJoins().isEmpty()) {
            throw Refusals.unsupported("A join");
        }
        Syntax.Name table = name(from.getName());
        List<Query.Item> items = new ArrayList<>();
        for (SelectItem<?> item : select.getSelectItems()) {
            Heading heading = headings.get(items.size());
            boolean aliased = item.getAlias() != null;
            String key = aliased ? name(item.getAlias().getName()).name() : heading.text();
            items.add(new Query.Item(of(item.getExpression()), key, aliased, heading.casts()));
        }
        List<Syntax> groupBy = new ArrayList<>();
        if (select.getGroupBy() != null) {
            for (Object key : select.getGroupBy().getGroupByExpressionList()) {
                groupBy.add(of((Expression) key));
            }
        }
        List<OrderByElement> order = Objects.requireNonNullElse(select.getOrderByElements(), List.of());
        Limit limit = Objects.requireNonNullElseGet(select.getLimit(), Limit::new);
        if (select.getOffset() != null && limit.getOffset() != null) {
            throw Refusals.unparsed("The offset is given twice. Write: limit <rows> offset <rows>.");
        }
        return new Query(
                select.getDistinct() != null,
                items,
                table.table(),
                table.name(),
                from.getAlias() == null
                        ? table.name()
                        : name(from.getAlias().getName()).name(),
                select.getWhere() == null ? null : of(select.getWhere()),
                groupBy,
                select.getHaving() == null ? null : of(select.getHaving()),
                order.stream().map(this::order).toList(),
                rows(limit.getRowCount(), Fragment.Select.ALL),
                rows(
                        select.getOffset() == null
                                ? limit.getOffset()
                                : select.getOffset().getOffset(),
                        0));
    }

    private Syntax.Name name(String placeholder) {
        if (skeleton.operand(placeholder) instanceof Syntax.Name name) {
            return name;
        }
        throw Refusals.unparsed("A value stands where a name should. Check for a missing comma or operator.");
    }

    private Query.Order order(OrderByElement element) {
        boolean nullsFirst = element.getNullOrdering() == null
                ? element.isAsc()
                : element.getNullOrdering() == OrderByElement.NullOrdering.NULLS_FIRST;
        return new Query.Order(of(element.getExpression()), !element.isAsc(), nullsFirst);
    }

    private long rows(@Nullable Expression count, long fallback) {
        if (count == null) {
            return fallback;
        }
        if (of(count) instanceof Syntax.Constant constant
                && constant.value().value() instanceof Long rows
                && rows >= 0) {
            return rows;
        }
        throw Refusals.unparsed("LIMIT and OFFSET take a whole number of rows, zero or more.");
    }

    Syntax of(Expression tree) {
        if (tree instanceof Column placeholder) {
            return skeleton.operand(placeholder.getColumnName());
        }
        if (tree instanceof StringValue placeholder) {
            return skeleton.operand(placeholder.getValue());
        }
        if (tree instanceof NotExpression not) {
            return Syntax.of(Op.NOT, of(not.getExpression()));
        }
        if (tree instanceof CaseExpression choice) {
            return choice(choice);
        }
        if (tree instanceof BinaryExpression binary && !(tree instanceof LikeExpression)) {
            return binary(binary);
        }
        return predicate(tree);
    }

    private Syntax predicate(Expression tree) {
        if (tree instanceof IsNullExpression test) {
            return negatedIf(test.isNot(), Syntax.of(Op.IS_NULL, of(test.getLeftExpression())));
        }
        if (tree instanceof IsBooleanExpression test) {
            Syntax holds = Syntax.of(Op.NOT, negatedIf(test.isTrue(), of(test.getLeftExpression())));
            return negatedIf(test.isNot(), Syntax.of(Op.COALESCE, holds, new Syntax.Constant(Types.FALSE)));
        }
        if (tree instanceof Between range) {
            Syntax value = of(range.getLeftExpression());
            Syntax above = Syntax.of(Op.GREATER_OR_EQUAL, value, value(range.getBetweenExpressionStart()));
            Syntax below = Syntax.of(Op.LESS_OR_EQUAL, value, value(range.getBetweenExpressionEnd()));
            return negatedIf(range.isNot(), Syntax.of(Op.AND, above, below));
        }
        if (tree instanceof LikeExpression like) {
            List<Syntax> operands = Stream.of(like.getLeftExpression(), like.getRightExpression(), like.getEscape())
                    .filter(Objects::nonNull)
                    .map(this::value)
                    .toList();
            return negatedIf(like.isNot(), new Syntax.Operation(Op.LIKE, operands));
        }
        if (tree instanceof InExpression in
                && in.getRightExpression() instanceof ParenthesedExpressionList<?> list
                && of(list.get(0)) instanceof Syntax.Items candidates) {
            List<Syntax> operands = new ArrayList<>(candidates.items());
            operands.add(0, of(in.getLeftExpression()));
            return negatedIf(in.isNot(), new Syntax.Operation(Op.IN, operands));
        }
        throw unreadable();
    }

    private Syntax binary(BinaryExpression binary) {
        Op op = OPERATORS.get(binary.getStringExpression());
        if (op == null) {
            throw unreadable();
        }
        if (op != Op.AND && op != Op.OR) {
            return Syntax.of(op, value(binary.getLeftExpression()), value(binary.getRightExpression()));
        }
        // A long run of AND or OR is a deep tree, so it is walked without recursion and made flat.
        Deque<Syntax> operands = new ArrayDeque<>(List.of(of(binary.getRightExpression())));
        Expression left = binary.getLeftExpression();
        while (left instanceof BinaryExpression next && next.getClass() == binary.getClass()) {
            operands.addFirst(of(next.getRightExpression()));
            left = next.getLeftExpression();
        }
        operands.addFirst(of(left));
        return new Syntax.Operation(op, List.copyOf(operands));
    }

    /** Databases disagree on how {@code a = not b < c} groups, so a condition within a comparison needs parentheses. */
    private Syntax value(Expression tree) {
        if (tree instanceof NotExpression || tree instanceof ComparisonOperator) {
            throw unreadable();
        }
        return of(tree);
    }

    private Syntax choice(CaseExpression choice) {
        List<Syntax> operands = new ArrayList<>();
        Expression subject = choice.getSwitchExpression();
        for (WhenClause clause : choice.getWhenClauses()) {
            Syntax when = of(clause.getWhenExpression());
            operands.add(subject == null ? when : Syntax.of(Op.EQUAL, of(subject), when));
            operands.add(of(clause.getThenExpression()));
        }
        operands.add(choice.getElseExpression() == null ? Syntax.NULL : of(choice.getElseExpression()));
        return new Syntax.Operation(Op.CASE, operands);
    }

    private static Syntax negatedIf(boolean negated, Syntax condition) {
        return negated ? Syntax.of(Op.NOT, condition) : condition;
    }

    private static TarnException unreadable() {
        return Refusals.unparsed("An expression cannot be read. Check its operators, and group it with parentheses.");
    }
}
