package tarn.query.planner.parse;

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
import tarn.query.planner.syntax.SelectStatement;
import tarn.query.planner.syntax.SelectStatement.OrderByItem;
import tarn.query.planner.syntax.SelectStatement.SelectListItem;
import tarn.query.planner.syntax.SqlErrors;
import tarn.query.planner.syntax.SqlLiterals;
import tarn.query.planner.syntax.SyntaxNode;

/** Converts JSQLParser's tree of a skeleton to syntax nodes, and replaces the placeholders with their operands. */
final class SyntaxTreeBuilder {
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

    private final SqlSkeleton skeleton;

    SyntaxTreeBuilder(SqlSkeleton skeleton) {
        this.skeleton = skeleton;
    }

    /** @param headings one for each item of the select list, in order */
    SelectStatement buildSelect(PlainSelect select, List<SelectItemHeading> headings) {
        if (!(select.getFromItem() instanceof net.sf.jsqlparser.schema.Table from)) {
            throw SqlErrors.syntaxError(
                    "The SELECT names no table, or lacks a column before FROM. Write: select <columns> from <table>.");
        }
        if (select.getJoins() != null && !select.getJoins().isEmpty()) {
            throw SqlErrors.unsupported("A join");
        }
        SyntaxNode.Name table = nameOf(from.getName());
        List<SelectListItem> items = new ArrayList<>();
        for (SelectItem<?> item : select.getSelectItems()) {
            SelectItemHeading heading = headings.get(items.size());
            boolean aliased = item.getAlias() != null;
            String name = aliased ? nameOf(item.getAlias().getName()).name() : heading.text();
            items.add(new SelectListItem(buildExpression(item.getExpression()), name, aliased, heading.casts()));
        }
        List<SyntaxNode> groupBy = new ArrayList<>();
        if (select.getGroupBy() != null) {
            for (Object key : select.getGroupBy().getGroupByExpressionList()) {
                groupBy.add(buildExpression((Expression) key));
            }
        }
        List<OrderByElement> order = Objects.requireNonNullElse(select.getOrderByElements(), List.of());
        Limit limit = Objects.requireNonNullElseGet(select.getLimit(), Limit::new);
        if (select.getOffset() != null && limit.getOffset() != null) {
            throw SqlErrors.syntaxError("The offset is given twice. Write: limit <rows> offset <rows>.");
        }
        return new SelectStatement(
                select.getDistinct() != null,
                items,
                table.table(),
                table.name(),
                from.getAlias() == null
                        ? table.name()
                        : nameOf(from.getAlias().getName()).name(),
                select.getWhere() == null ? null : buildExpression(select.getWhere()),
                groupBy,
                select.getHaving() == null ? null : buildExpression(select.getHaving()),
                order.stream().map(this::buildOrderByItem).toList(),
                rowCount(limit.getRowCount(), Fragment.Select.ALL),
                rowCount(
                        select.getOffset() == null
                                ? limit.getOffset()
                                : select.getOffset().getOffset(),
                        0));
    }

    private SyntaxNode.Name nameOf(String placeholder) {
        if (skeleton.operand(placeholder) instanceof SyntaxNode.Name name) {
            return name;
        }
        throw SqlErrors.syntaxError(
                "A value was found where a name was expected. Check for a missing comma or operator.");
    }

    private OrderByItem buildOrderByItem(OrderByElement element) {
        boolean nullsFirst = element.getNullOrdering() == null
                ? element.isAsc()
                : element.getNullOrdering() == OrderByElement.NullOrdering.NULLS_FIRST;
        return new OrderByItem(buildExpression(element.getExpression()), !element.isAsc(), nullsFirst);
    }

    private long rowCount(@Nullable Expression count, long fallback) {
        if (count == null) {
            return fallback;
        }
        if (buildExpression(count) instanceof SyntaxNode.Constant constant
                && constant.value().value() instanceof Long rows
                && rows >= 0) {
            return rows;
        }
        throw SqlErrors.syntaxError("LIMIT and OFFSET take a whole number of rows, zero or more.");
    }

    SyntaxNode buildExpression(Expression tree) {
        if (tree instanceof Column placeholder) {
            return skeleton.operand(placeholder.getColumnName());
        }
        if (tree instanceof StringValue placeholder) {
            return skeleton.operand(placeholder.getValue());
        }
        if (tree instanceof NotExpression not) {
            return SyntaxNode.operation(Op.NOT, buildExpression(not.getExpression()));
        }
        if (tree instanceof CaseExpression caseExpression) {
            return buildCase(caseExpression);
        }
        if (tree instanceof BinaryExpression binary && !(tree instanceof LikeExpression)) {
            return buildBinary(binary);
        }
        return buildPredicate(tree);
    }

    private SyntaxNode buildPredicate(Expression tree) {
        if (tree instanceof IsNullExpression test) {
            return negatedIf(test.isNot(), SyntaxNode.operation(Op.IS_NULL, buildExpression(test.getLeftExpression())));
        }
        if (tree instanceof IsBooleanExpression test) {
            SyntaxNode matches =
                    SyntaxNode.operation(Op.NOT, negatedIf(test.isTrue(), buildExpression(test.getLeftExpression())));
            return negatedIf(
                    test.isNot(),
                    SyntaxNode.operation(Op.COALESCE, matches, new SyntaxNode.Constant(SqlLiterals.FALSE)));
        }
        if (tree instanceof Between range) {
            SyntaxNode value = buildExpression(range.getLeftExpression());
            SyntaxNode above =
                    SyntaxNode.operation(Op.GREATER_OR_EQUAL, value, buildOperand(range.getBetweenExpressionStart()));
            SyntaxNode below =
                    SyntaxNode.operation(Op.LESS_OR_EQUAL, value, buildOperand(range.getBetweenExpressionEnd()));
            return negatedIf(range.isNot(), SyntaxNode.operation(Op.AND, above, below));
        }
        if (tree instanceof LikeExpression like) {
            List<SyntaxNode> operands = Stream.of(like.getLeftExpression(), like.getRightExpression(), like.getEscape())
                    .filter(Objects::nonNull)
                    .map(this::buildOperand)
                    .toList();
            return negatedIf(like.isNot(), new SyntaxNode.Operation(Op.LIKE, operands));
        }
        if (tree instanceof InExpression in
                && in.getRightExpression() instanceof ParenthesedExpressionList<?> list
                && buildExpression(list.get(0)) instanceof SyntaxNode.ValueList candidates) {
            List<SyntaxNode> operands = new ArrayList<>(candidates.items());
            operands.add(0, buildExpression(in.getLeftExpression()));
            return negatedIf(in.isNot(), new SyntaxNode.Operation(Op.IN, operands));
        }
        throw unreadableExpression();
    }

    private SyntaxNode buildBinary(BinaryExpression binary) {
        Op op = OPERATORS.get(binary.getStringExpression());
        if (op == null) {
            throw unreadableExpression();
        }
        if (op != Op.AND && op != Op.OR) {
            return SyntaxNode.operation(
                    op, buildOperand(binary.getLeftExpression()), buildOperand(binary.getRightExpression()));
        }
        // A long chain of AND or OR is a deep tree, so it is flattened without recursion.
        Deque<SyntaxNode> operands = new ArrayDeque<>(List.of(buildExpression(binary.getRightExpression())));
        Expression left = binary.getLeftExpression();
        while (left instanceof BinaryExpression next && next.getClass() == binary.getClass()) {
            operands.addFirst(buildExpression(next.getRightExpression()));
            left = next.getLeftExpression();
        }
        operands.addFirst(buildExpression(left));
        return new SyntaxNode.Operation(op, List.copyOf(operands));
    }

    /** Databases disagree on how {@code a = not b < c} groups, so a condition within a comparison needs parentheses. */
    private SyntaxNode buildOperand(Expression tree) {
        if (tree instanceof NotExpression || tree instanceof ComparisonOperator) {
            throw unreadableExpression();
        }
        return buildExpression(tree);
    }

    private SyntaxNode buildCase(CaseExpression caseExpression) {
        List<SyntaxNode> operands = new ArrayList<>();
        Expression subject = caseExpression.getSwitchExpression();
        for (WhenClause clause : caseExpression.getWhenClauses()) {
            SyntaxNode when = buildExpression(clause.getWhenExpression());
            operands.add(subject == null ? when : SyntaxNode.operation(Op.EQUAL, buildExpression(subject), when));
            operands.add(buildExpression(clause.getThenExpression()));
        }
        operands.add(
                caseExpression.getElseExpression() == null
                        ? SyntaxNode.NULL
                        : buildExpression(caseExpression.getElseExpression()));
        return new SyntaxNode.Operation(Op.CASE, operands);
    }

    private static SyntaxNode negatedIf(boolean negated, SyntaxNode condition) {
        return negated ? SyntaxNode.operation(Op.NOT, condition) : condition;
    }

    private static TarnException unreadableExpression() {
        return SqlErrors.syntaxError(
                "An expression cannot be read. Check its operators, and group it with parentheses.");
    }
}
