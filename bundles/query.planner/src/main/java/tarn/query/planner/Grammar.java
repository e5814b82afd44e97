package tarn.query.planner;

import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.parser.CCJSqlParser;
import net.sf.jsqlparser.parser.CCJSqlParserConstants;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.parser.ParseException;
import net.sf.jsqlparser.statement.select.PlainSelect;
import tarn.kit.Memo;

/** Parses skeletons with JSQLParser, and keeps the trees of the short ones, which are only ever read. */
final class Grammar {
    private static final int MOST_KEPT = 256;
    private static final int LONGEST_KEPT = 400;

    private final Memo<String, Object> trees = new Memo<>(MOST_KEPT);

    PlainSelect select(Skeleton skeleton) {
        return parse(skeleton, PlainSelect.class, CCJSqlParser::Select);
    }

    Syntax expression(Skeleton skeleton) {
        return skeleton.soleOperand()
                .orElseGet(() ->
                        new Translation(skeleton).of(parse(skeleton, Expression.class, CCJSqlParser::Expression)));
    }

    private <T> T parse(Skeleton skeleton, Class<T> type, Rule rule) {
        String text = skeleton.text();
        Object tree = trees.recall(text);
        if (tree == null) {
            tree = parse(skeleton, rule);
            if (text.length() <= LONGEST_KEPT) {
                trees.remember(text, tree);
            }
        }
        if (!type.isInstance(tree)) {
            throw Refusals.unsupported("This form of statement");
        }
        return type.cast(tree);
    }

    private static Object parse(Skeleton skeleton, Rule rule) {
        CCJSqlParser parser = CCJSqlParserUtil.newParser(skeleton.text());
        try {
            Object tree = rule.apply(parser);
            if (parser.getToken(1).kind == CCJSqlParserConstants.EOF) {
                return tree;
            }
        } catch (ParseException unreadable) {
            // Its message lists the tokens of a hundred dialects; the position is what helps.
        }
        var stop = parser.getToken(1);
        throw Refusals.unexpected(
                stop.kind == CCJSqlParserConstants.EOF ? Token.END.source() : skeleton.sourceAt(stop.beginColumn));
    }

    /** A production of the parser. */
    private interface Rule {
        Object apply(CCJSqlParser parser) throws ParseException;
    }
}
