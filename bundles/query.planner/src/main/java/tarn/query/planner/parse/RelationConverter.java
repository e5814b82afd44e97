package tarn.query.planner.parse;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.schema.Table;
import net.sf.jsqlparser.statement.select.FromItem;
import net.sf.jsqlparser.statement.select.Join;
import net.sf.jsqlparser.statement.select.LateralSubSelect;
import net.sf.jsqlparser.statement.select.ParenthesedFromItem;
import net.sf.jsqlparser.statement.select.Select;
import net.sf.jsqlparser.statement.select.TableFunction;
import org.jspecify.annotations.Nullable;
import tarn.api.plan.JoinNode.JoinKind;
import tarn.query.planner.syntax.QuerySyntax;
import tarn.query.planner.syntax.RelationSyntax;
import tarn.query.planner.syntax.RelationSyntax.DerivedRelation;
import tarn.query.planner.syntax.RelationSyntax.JoinedRelation;
import tarn.query.planner.syntax.RelationSyntax.RelationAlias;
import tarn.query.planner.syntax.SyntaxNode;

/** Converts JSQLParser's FROM, which is a flat list of joins, to a tree of relations. */
final class RelationConverter {
    private final MaskedSql masked;
    private final QueryConverter queries;
    private final ExpressionConverter expressions;

    /** The joins of the FROM clauses that are being converted. They bound the depth of the tree. */
    private int openJoins;

    /** A join whose right side is not complete, since its condition has not come yet. */
    private record OpenJoin(RelationSyntax left, Join join) {}

    RelationConverter(MaskedSql masked, QueryConverter queries, ExpressionConverter expressions) {
        this.masked = masked;
        this.queries = queries;
        this.expressions = expressions;
    }

    /**
     * A comma binds less tightly than JOIN, and in {@code a JOIN b JOIN c ON x ON y} the last join has the first ON.
     */
    RelationSyntax convert(FromItem first, @Nullable List<Join> joinsIfAny) {
        List<Join> joins = Objects.requireNonNullElse(joinsIfAny, List.of());
        openJoins += joins.size();
        RelationSyntax current = convertItem(first);
        if (openJoins > TokenStream.MAX_CHAIN) {
            throw masked.error("A query has more than " + TokenStream.MAX_CHAIN + " joins. Split it up.");
        }
        RelationSyntax beforeComma = null;
        Deque<OpenJoin> open = new ArrayDeque<>();
        for (Join join : joins) {
            if (join.isSimple()) {
                requireNoneOpen(open);
                beforeComma = crossJoin(beforeComma, current);
                current = convertItem(join.getFromItem());
            } else {
                open.push(new OpenJoin(current, join));
                current = convertItem(join.getFromItem());
                if (join.isCross() || join.isNatural()) {
                    current = close(open, current, null, List.of());
                }
            }
            for (Expression on : join.getOnExpressions()) {
                current = masked.readIfPlaceholder(on) instanceof RelationRewriter.UsingColumns using
                        ? close(open, current, null, using.names())
                        : close(open, current, expressions.convert(on), List.of());
            }
        }
        requireNoneOpen(open);
        openJoins -= joins.size();
        return crossJoin(beforeComma, current);
    }

    private void requireNoneOpen(Deque<OpenJoin> open) {
        if (!open.isEmpty()) {
            throw masked.error("A JOIN lacks its ON or USING. Add one, or write CROSS JOIN.");
        }
    }

    private RelationSyntax close(
            Deque<OpenJoin> open, RelationSyntax right, @Nullable SyntaxNode on, List<String> using) {
        if (open.isEmpty()) {
            throw masked.error(
                    "This condition belongs to no JOIN. A comma, CROSS JOIN and NATURAL JOIN take no ON or USING.");
        }
        OpenJoin top = open.pop();
        return new JoinedRelation(
                kindOf(top.join), top.join.isAsOf(), top.join.isNatural(), top.left, right, on, using);
    }

    private static JoinKind kindOf(Join join) {
        if (join.isFull()) {
            return JoinKind.FULL;
        }
        if (join.isRight()) {
            return JoinKind.RIGHT;
        }
        return join.isLeft() ? JoinKind.LEFT : JoinKind.INNER;
    }

    private static RelationSyntax crossJoin(@Nullable RelationSyntax left, RelationSyntax right) {
        return left == null ? right : new JoinedRelation(JoinKind.INNER, false, false, left, right, null, List.of());
    }

    private RelationSyntax convertItem(FromItem item) {
        RelationAlias alias = item.getAlias() == null
                ? RelationAlias.NONE
                : masked.read(item.getAlias().getName(), RelationAlias.class);
        if (item instanceof Table table) {
            SyntaxNode.Name name = masked.read(table.getName(), SyntaxNode.Name.class);
            return new RelationSyntax.NamedRelation(name.table(), name.name(), alias);
        }
        if (item instanceof TableFunction function
                && expressions.convert(function.getFunction()) instanceof SyntaxNode.Call call) {
            return new RelationSyntax.FunctionRelation(call, alias);
        }
        if (item instanceof Select query) {
            return new DerivedRelation(queries.convert(query), item instanceof LateralSubSelect, alias);
        }
        if (item instanceof ParenthesedFromItem nested) {
            return aliased(convert(nested.getFromItem(), nested.getJoins()), alias);
        }
        throw masked.unreadable();
    }

    /** An alias after parentheses hides the names inside them, as that of a subquery does. */
    private static RelationSyntax aliased(RelationSyntax relation, RelationAlias alias) {
        if (alias.equals(RelationAlias.NONE)) {
            return relation;
        }
        if (relation instanceof DerivedRelation derived && derived.alias().equals(RelationAlias.NONE)) {
            return new DerivedRelation(derived.query(), derived.lateral(), alias);
        }
        List<QuerySyntax.SelectItem> star =
                List.of(new QuerySyntax.SelectItem(new SyntaxNode.Star(""), "*", false, List.of()));
        return new DerivedRelation(
                QueryConverter.queryOf(
                        new QuerySyntax.SelectBody(false, List.of(), star, relation, null, List.of(), null)),
                false,
                alias);
    }
}
