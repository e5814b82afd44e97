package tarn.query.planner.parse;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.UnaryOperator;
import tarn.query.planner.parse.SqlToken.TokenKind;
import tarn.query.planner.syntax.SelectStatement;
import tarn.query.planner.syntax.SqlErrors;
import tarn.query.planner.syntax.SyntaxNode;

/**
 * Parses a SELECT in Tarn's dialect. Clause order and operator precedence are left to JSQLParser. That parser knows
 * neither casts nor relative times, reserves hundreds of words, and backtracks over nested parentheses. So this class
 * replaces every operand with a placeholder, and has each nesting level parsed separately as a flat {@link
 * SqlSkeleton}.
 */
public final class StatementParser {
    private static final Set<String> CLAUSES = Set.of("from", "where", "group", "having", "order", "limit", "offset");

    private final TokenCursor cursor;
    private final SkeletonParser parser;
    private final LeafReader leafReader;
    private final ExpressionReader expressionReader;

    public StatementParser(String sql, SkeletonParser parser, UnaryOperator<String> variables, int nestingLimit) {
        this.cursor = new TokenCursor(SqlLexer.tokenize(sql));
        this.parser = parser;
        this.leafReader = new LeafReader(cursor, variables);
        this.expressionReader = new ExpressionReader(cursor, parser, leafReader, nestingLimit);
    }

    public SelectStatement parseSelect() {
        if (!cursor.peek(0).is("select")) {
            throw SqlErrors.unsupported("A statement that begins with "
                    + SqlErrors.quote(cursor.peek(0).source()));
        }
        SqlSkeleton skeleton = new SqlSkeleton();
        cursor.copy(skeleton);
        if (cursor.isAtPrefixKeyword("distinct")) {
            cursor.copy(skeleton);
        }
        List<SelectItemHeading> headings = new ArrayList<>();
        do {
            headings.add(copySelectItem(skeleton));
        } while (cursor.copyIf(skeleton, ","));
        while (cursor.peek(0).isAny(CLAUSES)) {
            copyClause(skeleton);
        }
        if (cursor.consumeIf(";") && cursor.peek(0).kind() != TokenKind.END) {
            throw SqlErrors.unsupported("A second statement");
        }
        if (cursor.peek(0).kind() != TokenKind.END) {
            throw cursor.unexpectedToken();
        }
        return new SyntaxTreeBuilder(skeleton).buildSelect(parser.parseSelect(skeleton), headings);
    }

    private SelectItemHeading copySelectItem(SqlSkeleton skeleton) {
        int start = cursor.position();
        expressionReader.copyExpression(skeleton);
        skipCasts();
        copyAlias(skeleton);
        skipCasts();
        if (cursor.peek(-1).kind() == TokenKind.CAST
                && cursor.peek(0).kind() == TokenKind.SYMBOL
                && !cursor.peek(0).is(",")) {
            throw SqlErrors.misplacedCast();
        }
        return SelectItemHeading.of(cursor.since(start));
    }

    private void skipCasts() {
        while (cursor.peek(0).kind() == TokenKind.CAST) {
            cursor.next();
        }
    }

    private void copyAlias(SqlSkeleton skeleton) {
        SqlToken word = cursor.peek(0);
        boolean bare = word.isName()
                && !word.isAny(TokenCursor.INFIX_KEYWORDS)
                && !word.isAny(TokenCursor.POSTFIX_KEYWORDS)
                && !word.isAny(TokenCursor.UNSUPPORTED_KEYWORDS);
        if (cursor.consumeIf("as") || bare) {
            SqlToken name = cursor.next();
            if (!name.isName() && name.kind() != TokenKind.STRING) {
                throw SqlErrors.unexpectedToken(name.source());
            }
            skeleton.addKeyword("as", word);
            skeleton.addOperand(new SyntaxNode.Name("", name.text().toLowerCase(Locale.ROOT)), name);
        }
    }

    private void copyClause(SqlSkeleton skeleton) {
        SqlToken clause = cursor.copy(skeleton);
        if (clause.is("from")) {
            SqlToken first = cursor.peek(0);
            skeleton.addOperand(leafReader.readTableName(), first);
            copyAlias(skeleton);
            if (cursor.peek(0).is(",")) {
                throw SqlErrors.unsupported("A join");
            }
            return;
        }
        if (clause.is("group") || clause.is("order")) {
            cursor.expect("by");
            skeleton.addKeyword("by", clause);
        }
        do {
            expressionReader.copyExpression(skeleton);
            if (clause.is("order")) {
                copySortDirection(skeleton);
            }
        } while (cursor.copyIf(skeleton, ","));
    }

    private void copySortDirection(SqlSkeleton skeleton) {
        if (!cursor.copyIf(skeleton, "asc")) {
            cursor.copyIf(skeleton, "desc");
        }
        if (cursor.copyIf(skeleton, "nulls") && !cursor.copyIf(skeleton, "first") && !cursor.copyIf(skeleton, "last")) {
            throw cursor.unexpectedToken();
        }
    }
}
