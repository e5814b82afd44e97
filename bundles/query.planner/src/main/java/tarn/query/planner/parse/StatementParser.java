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
 * Reads Tarn's dialect, leaving clauses and operator precedence to JSQLParser. That parser knows neither casts nor
 * relative times, reserves hundreds of words, and backtracks over nested parentheses. So this pass lifts out every
 * operand, and has each level of nesting parsed on its own as a flat {@link SqlSkeleton}.
 */
public final class StatementParser {
    private static final Set<String> CLAUSES = Set.of("from", "where", "group", "having", "order", "limit", "offset");

    private final TokenCursor tokenCursor;
    private final SkeletonParser parser;
    private final LeafReader leafReader;
    private final ExpressionReader expressionReader;

    public StatementParser(String sql, SkeletonParser parser, UnaryOperator<String> variables, int nestingLimit) {
        this.tokenCursor = new TokenCursor(SqlLexer.tokenize(sql));
        this.parser = parser;
        this.leafReader = new LeafReader(tokenCursor, variables);
        this.expressionReader = new ExpressionReader(tokenCursor, parser, leafReader, nestingLimit);
    }

    public SelectStatement parseSelect() {
        if (!tokenCursor.peek(0).is("select")) {
            throw SqlErrors.unsupported("A statement that begins with "
                    + SqlErrors.quote(tokenCursor.peek(0).source()));
        }
        SqlSkeleton skeleton = new SqlSkeleton();
        tokenCursor.copy(skeleton);
        if (tokenCursor.isAtPrefixKeyword("distinct")) {
            tokenCursor.copy(skeleton);
        }
        List<SelectItemHeading> headings = new ArrayList<>();
        do {
            headings.add(copySelectItem(skeleton));
        } while (tokenCursor.copyIf(skeleton, ","));
        while (tokenCursor.peek(0).isAny(CLAUSES)) {
            copyClause(skeleton);
        }
        if (tokenCursor.consumeIf(";") && tokenCursor.peek(0).kind() != TokenKind.END) {
            throw SqlErrors.unsupported("A second statement");
        }
        if (tokenCursor.peek(0).kind() != TokenKind.END) {
            throw tokenCursor.unexpectedToken();
        }
        return new SyntaxTreeBuilder(skeleton).buildSelect(parser.parseSelect(skeleton), headings);
    }

    private SelectItemHeading copySelectItem(SqlSkeleton skeleton) {
        int start = tokenCursor.position();
        expressionReader.copyExpression(skeleton);
        skipCasts();
        copyAlias(skeleton);
        skipCasts();
        if (tokenCursor.peek(-1).kind() == TokenKind.CAST
                && tokenCursor.peek(0).kind() == TokenKind.SYMBOL
                && !tokenCursor.peek(0).is(",")) {
            throw SqlErrors.misplacedCast();
        }
        return SelectItemHeading.of(tokenCursor.since(start));
    }

    private void skipCasts() {
        while (tokenCursor.peek(0).kind() == TokenKind.CAST) {
            tokenCursor.next();
        }
    }

    private void copyAlias(SqlSkeleton skeleton) {
        SqlToken word = tokenCursor.peek(0);
        boolean bare = word.isName()
                && !word.isAny(TokenCursor.INFIX_KEYWORDS)
                && !word.isAny(TokenCursor.POSTFIX_KEYWORDS)
                && !word.isAny(TokenCursor.UNSUPPORTED_KEYWORDS);
        if (tokenCursor.consumeIf("as") || bare) {
            SqlToken name = tokenCursor.next();
            if (!name.isName() && name.kind() != TokenKind.STRING) {
                throw SqlErrors.unexpectedToken(name.source());
            }
            skeleton.addKeyword("as", word);
            skeleton.addOperand(new SyntaxNode.Name("", name.text().toLowerCase(Locale.ROOT)), name);
        }
    }

    private void copyClause(SqlSkeleton skeleton) {
        SqlToken clause = tokenCursor.copy(skeleton);
        if (clause.is("from")) {
            SqlToken first = tokenCursor.peek(0);
            skeleton.addOperand(leafReader.readTableName(), first);
            copyAlias(skeleton);
            if (tokenCursor.peek(0).is(",")) {
                throw SqlErrors.unsupported("A join");
            }
            return;
        }
        if (clause.is("group") || clause.is("order")) {
            tokenCursor.expect("by");
            skeleton.addKeyword("by", clause);
        }
        do {
            expressionReader.copyExpression(skeleton);
            if (clause.is("order")) {
                copySortDirection(skeleton);
            }
        } while (tokenCursor.copyIf(skeleton, ","));
    }

    private void copySortDirection(SqlSkeleton skeleton) {
        if (!tokenCursor.copyIf(skeleton, "asc")) {
            tokenCursor.copyIf(skeleton, "desc");
        }
        if (tokenCursor.copyIf(skeleton, "nulls")
                && !tokenCursor.copyIf(skeleton, "first")
                && !tokenCursor.copyIf(skeleton, "last")) {
            throw tokenCursor.unexpectedToken();
        }
    }
}
