package tarn.query.planner.parse;

import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.parser.CCJSqlParser;
import net.sf.jsqlparser.parser.CCJSqlParserConstants;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.parser.ParseException;
import net.sf.jsqlparser.statement.select.PlainSelect;
import tarn.kit.concurrent.BoundedCache;
import tarn.query.planner.syntax.SqlErrors;
import tarn.query.planner.syntax.SyntaxNode;

/**
 * Parses skeletons with JSQLParser. The trees of short skeletons are cached and shared, so they must not be modified.
 */
public final class SkeletonParser {
    private static final int CACHE_SIZE = 256;
    private static final int MAX_CACHED_LENGTH = 400;

    private final BoundedCache<String, Object> treeCache = new BoundedCache<>(CACHE_SIZE);

    PlainSelect parseSelect(SqlSkeleton skeleton) {
        return parse(skeleton, PlainSelect.class, CCJSqlParser::Select);
    }

    SyntaxNode parseExpression(SqlSkeleton skeleton) {
        return skeleton.soleOperand()
                .orElseGet(() -> new SyntaxTreeBuilder(skeleton)
                        .buildExpression(parse(skeleton, Expression.class, CCJSqlParser::Expression)));
    }

    private <T> T parse(SqlSkeleton skeleton, Class<T> type, GrammarProduction production) {
        String text = skeleton.text();
        Object tree = treeCache.get(text);
        if (tree == null) {
            tree = parse(skeleton, production);
            if (text.length() <= MAX_CACHED_LENGTH) {
                treeCache.put(text, tree);
            }
        }
        if (!type.isInstance(tree)) {
            throw SqlErrors.unsupported("This form of statement");
        }
        return type.cast(tree);
    }

    private static Object parse(SqlSkeleton skeleton, GrammarProduction production) {
        CCJSqlParser parser = CCJSqlParserUtil.newParser(skeleton.text());
        try {
            Object tree = production.apply(parser);
            if (parser.getToken(1).kind == CCJSqlParserConstants.EOF) {
                return tree;
            }
        } catch (ParseException unreadable) {
            // JSQLParser's message lists the tokens of every dialect that it knows, so only the position is reported.
        }
        var offendingToken = parser.getToken(1);
        throw SqlErrors.unexpectedToken(
                offendingToken.kind == CCJSqlParserConstants.EOF
                        ? SqlToken.END.source()
                        : skeleton.sourceAt(offendingToken.beginColumn));
    }

    /** The rule of JSQLParser's grammar at which parsing starts. */
    private interface GrammarProduction {
        Object apply(CCJSqlParser parser) throws ParseException;
    }
}
