package tarn.query.planner.parse;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import tarn.api.query.Op;
import tarn.query.planner.parse.SqlToken.TokenKind;
import tarn.query.planner.syntax.SqlErrors;
import tarn.query.planner.syntax.SyntaxNode;

/** The part of the {@link StatementParser} that reads expressions, and has each nested one parsed as soon as it is complete. */
final class ExpressionReader {
    /** In a row, with no comma or keyword between. Bounds the depth of a tree, which is walked by recursion. */
    private static final int MAX_CHAINED_OPERATORS = 200;

    private static final Set<String> AFTER_IS = Set.of("null", "true", "false");

    private final TokenCursor tokenCursor;
    private final SkeletonParser parser;
    private final LeafReader leafReader;
    private final int nestingLimit;
    private int nesting;

    ExpressionReader(TokenCursor tokenCursor, SkeletonParser parser, LeafReader leafReader, int nestingLimit) {
        this.tokenCursor = tokenCursor;
        this.parser = parser;
        this.leafReader = leafReader;
        this.nestingLimit = nestingLimit;
    }

    /** Copies operands and the operators between them. */
    void copyExpression(SqlSkeleton skeleton) {
        int operators = 0;
        do {
            operators = tokenCursor.peek(-1).is("and") || tokenCursor.peek(-1).is("or") ? 0 : operators;
            copyPrefixedOperand(skeleton);
            do {
                if (++operators > MAX_CHAINED_OPERATORS) {
                    throw SqlErrors.syntaxError(
                            "An expression chains more than " + MAX_CHAINED_OPERATORS + " operators. Shorten it.");
                }
            } while (copyPostfixOperator(skeleton));
        } while (copyInfixOperator(skeleton));
    }

    private void copyPrefixedOperand(SqlSkeleton skeleton) {
        int prefixes = 0;
        while (tokenCursor.isAtPrefixKeyword("not")) {
            checkNesting(nesting + ++prefixes);
            tokenCursor.copy(skeleton);
        }
        SqlToken first = tokenCursor.peek(0);
        skeleton.addOperand(readSignedOperand(), first);
    }

    private SyntaxNode readSignedOperand() {
        checkNesting(nesting++);
        SyntaxNode operand;
        if (tokenCursor.consumeIf("+")) {
            operand = readSignedOperand();
        } else if (tokenCursor.consumeIf("-")) {
            operand = tokenCursor.peek(0).kind() == TokenKind.NUMBER
                    ? leafReader.readNumber("-")
                    : SyntaxNode.operation(Op.NEGATE, readSignedOperand());
        } else {
            operand = readOperand();
        }
        nesting--;
        return operand;
    }

    private boolean copyPostfixOperator(SqlSkeleton skeleton) {
        if (tokenCursor.copyIf(skeleton, "is")) {
            tokenCursor.copyIf(skeleton, "not");
            if (!tokenCursor.peek(0).isAny(AFTER_IS)) {
                throw SqlErrors.syntaxError("IS must be followed by NULL, TRUE or FALSE. To compare values, use =.");
            }
            tokenCursor.copy(skeleton);
            return true;
        }
        if (tokenCursor.copyIf(skeleton, "escape")) {
            // Unless it sees a quoted character, the parser takes all of the condition that follows.
            SqlToken character = tokenCursor.peek(0);
            skeleton.addOperand(readSignedOperand(), character, "'", "'");
            return true;
        }
        if (copyNegatableKeyword(skeleton, "in")) {
            SqlToken open = tokenCursor.peek(0);
            tokenCursor.expect("(");
            skeleton.addOperand(new SyntaxNode.ValueList(readList()), open, "(", ")");
            return true;
        }
        return false;
    }

    private boolean copyInfixOperator(SqlSkeleton skeleton) {
        SqlToken token = tokenCursor.peek(0);
        if (token.kind() == TokenKind.SYMBOL && !"(),.;".contains(token.text())) {
            skeleton.addKeyword(token.is("==") ? "=" : token.text(), tokenCursor.next());
            return true;
        }
        return tokenCursor.copyIf(skeleton, "and")
                || tokenCursor.copyIf(skeleton, "or")
                || copyNegatableKeyword(skeleton, "like")
                || copyNegatableKeyword(skeleton, "between");
    }

    private boolean copyNegatableKeyword(SqlSkeleton skeleton, String keyword) {
        if (tokenCursor.peek(1).is(keyword)) {
            tokenCursor.copyIf(skeleton, "not");
        }
        return tokenCursor.copyIf(skeleton, keyword);
    }

    private SyntaxNode readOperand() {
        if (tokenCursor.consumeIf("(")) {
            List<SyntaxNode> items = readList();
            if (items.size() != 1) {
                throw SqlErrors.syntaxError(
                        "Parentheses must hold one expression, unless they follow IN or a function's name.");
            }
            return items.get(0);
        }
        if (tokenCursor.peek(0).is("case")
                && (tokenCursor.peek(1).is("when") || tokenCursor.isAtPrefixKeyword("case"))) {
            return readCase();
        }
        if (tokenCursor.peek(0).kind() == TokenKind.WORD && tokenCursor.peek(1).is("(")) {
            String name = tokenCursor.next().text();
            tokenCursor.next();
            boolean distinct = tokenCursor.isAtPrefixKeyword("distinct") && tokenCursor.consumeIf("distinct");
            if (name.equals("cast")) {
                throw SqlErrors.syntaxError("CAST is not supported. Cast a result column with ::, as in value::int.");
            }
            return new SyntaxNode.Call(name, distinct, readList());
        }
        return leafReader.readLeaf();
    }

    /** Reads expressions up to the closing parenthesis. */
    private List<SyntaxNode> readList() {
        if (tokenCursor.isAtPrefixKeyword("select")) {
            throw SqlErrors.unsupported("A subquery");
        }
        List<SyntaxNode> items = new ArrayList<>();
        if (tokenCursor.consumeIf(")")) {
            return items;
        }
        do {
            // The filter of period(), its fifth argument, may begin with "and".
            if (items.size() == 4 && tokenCursor.isAtPrefixKeyword("and")) {
                tokenCursor.next();
            }
            items.add(readNestedExpression());
        } while (tokenCursor.consumeIf(","));
        if (!tokenCursor.consumeIf(")")) {
            throw tokenCursor.unexpectedToken();
        }
        return items;
    }

    private SyntaxNode readNestedExpression() {
        SqlSkeleton skeleton = new SqlSkeleton();
        copyExpression(skeleton);
        return parser.parseExpression(skeleton);
    }

    private SyntaxNode readCase() {
        SqlSkeleton skeleton = new SqlSkeleton();
        tokenCursor.copy(skeleton);
        do {
            if (!tokenCursor.peek(0).is("when") || !tokenCursor.peek(-1).is("case")) {
                SqlToken first = tokenCursor.peek(0);
                skeleton.addOperand(readNestedExpression(), first);
            }
        } while (tokenCursor.copyIf(skeleton, "when")
                || tokenCursor.copyIf(skeleton, "then")
                || tokenCursor.copyIf(skeleton, "else"));
        tokenCursor.expect("end");
        skeleton.addKeyword("end", tokenCursor.peek(-1));
        return parser.parseExpression(skeleton);
    }

    private void checkNesting(int depth) {
        if (depth > nestingLimit) {
            throw SqlErrors.syntaxError("The SQL is nested more than " + nestingLimit + " levels deep. Simplify it.");
        }
    }
}
