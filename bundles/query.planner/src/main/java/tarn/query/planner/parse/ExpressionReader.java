package tarn.query.planner.parse;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import tarn.api.query.Op;
import tarn.query.planner.parse.SqlToken.TokenKind;
import tarn.query.planner.syntax.SqlErrors;
import tarn.query.planner.syntax.SyntaxNode;

/** Reads expressions for the {@link StatementParser}. Each nested expression is parsed as soon as it is complete. */
final class ExpressionReader {
    /** Limits a chain of operators with no comma, AND or OR in it, and so the depth of the recursion over its tree. */
    private static final int MAX_CHAINED_OPERATORS = 200;

    private static final Set<String> AFTER_IS = Set.of("null", "true", "false");

    private final TokenCursor cursor;
    private final SkeletonParser parser;
    private final LeafReader leafReader;
    private final int nestingLimit;
    private int nesting;

    ExpressionReader(TokenCursor cursor, SkeletonParser parser, LeafReader leafReader, int nestingLimit) {
        this.cursor = cursor;
        this.parser = parser;
        this.leafReader = leafReader;
        this.nestingLimit = nestingLimit;
    }

    /** Copies one expression's operands and operators from the cursor to the skeleton. */
    void copyExpression(SqlSkeleton skeleton) {
        int operators = 0;
        do {
            operators = cursor.peek(-1).is("and") || cursor.peek(-1).is("or") ? 0 : operators;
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
        while (cursor.isAtPrefixKeyword("not")) {
            checkNesting(nesting + ++prefixes);
            cursor.copy(skeleton);
        }
        SqlToken first = cursor.peek(0);
        skeleton.addOperand(readSignedOperand(), first);
    }

    private SyntaxNode readSignedOperand() {
        checkNesting(nesting++);
        SyntaxNode operand;
        if (cursor.consumeIf("+")) {
            operand = readSignedOperand();
        } else if (cursor.consumeIf("-")) {
            operand = cursor.peek(0).kind() == TokenKind.NUMBER
                    ? leafReader.readNumber("-")
                    : SyntaxNode.operation(Op.NEGATE, readSignedOperand());
        } else {
            operand = readOperand();
        }
        nesting--;
        return operand;
    }

    private boolean copyPostfixOperator(SqlSkeleton skeleton) {
        if (cursor.copyIf(skeleton, "is")) {
            cursor.copyIf(skeleton, "not");
            if (!cursor.peek(0).isAny(AFTER_IS)) {
                throw SqlErrors.syntaxError("IS must be followed by NULL, TRUE or FALSE. To compare values, use =.");
            }
            cursor.copy(skeleton);
            return true;
        }
        if (cursor.copyIf(skeleton, "escape")) {
            // The placeholder is quoted, or JSQLParser would take the rest of the condition as the escape character.
            SqlToken character = cursor.peek(0);
            skeleton.addOperand(readSignedOperand(), character, "'", "'");
            return true;
        }
        if (copyNegatableKeyword(skeleton, "in")) {
            SqlToken open = cursor.peek(0);
            cursor.expect("(");
            skeleton.addOperand(new SyntaxNode.ValueList(readList()), open, "(", ")");
            return true;
        }
        return false;
    }

    private boolean copyInfixOperator(SqlSkeleton skeleton) {
        SqlToken token = cursor.peek(0);
        if (token.kind() == TokenKind.SYMBOL && !"(),.;".contains(token.text())) {
            skeleton.addKeyword(token.is("==") ? "=" : token.text(), cursor.next());
            return true;
        }
        return cursor.copyIf(skeleton, "and")
                || cursor.copyIf(skeleton, "or")
                || copyNegatableKeyword(skeleton, "like")
                || copyNegatableKeyword(skeleton, "between");
    }

    private boolean copyNegatableKeyword(SqlSkeleton skeleton, String keyword) {
        if (cursor.peek(1).is(keyword)) {
            cursor.copyIf(skeleton, "not");
        }
        return cursor.copyIf(skeleton, keyword);
    }

    private SyntaxNode readOperand() {
        if (cursor.consumeIf("(")) {
            List<SyntaxNode> items = readList();
            if (items.size() != 1) {
                throw SqlErrors.syntaxError(
                        "Parentheses must hold one expression, unless they follow IN or a function's name.");
            }
            return items.get(0);
        }
        if (cursor.peek(0).is("case") && (cursor.peek(1).is("when") || cursor.isAtPrefixKeyword("case"))) {
            return readCase();
        }
        if (cursor.peek(0).kind() == TokenKind.WORD && cursor.peek(1).is("(")) {
            String name = cursor.next().text();
            cursor.next();
            boolean distinct = cursor.isAtPrefixKeyword("distinct") && cursor.consumeIf("distinct");
            if (name.equals("cast")) {
                throw SqlErrors.syntaxError("CAST is not supported. Cast a result column with ::, as in value::int.");
            }
            return new SyntaxNode.Call(name, distinct, readList());
        }
        return leafReader.readLeaf();
    }

    /** Reads expressions up to the closing parenthesis. */
    private List<SyntaxNode> readList() {
        if (cursor.isAtPrefixKeyword("select")) {
            throw SqlErrors.unsupported("A subquery");
        }
        List<SyntaxNode> items = new ArrayList<>();
        if (cursor.consumeIf(")")) {
            return items;
        }
        do {
            // The filter of period(), its fifth argument, may begin with "and".
            if (items.size() == 4 && cursor.isAtPrefixKeyword("and")) {
                cursor.next();
            }
            items.add(readNestedExpression());
        } while (cursor.consumeIf(","));
        if (!cursor.consumeIf(")")) {
            throw cursor.unexpectedToken();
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
        cursor.copy(skeleton);
        do {
            if (!cursor.peek(0).is("when") || !cursor.peek(-1).is("case")) {
                SqlToken first = cursor.peek(0);
                skeleton.addOperand(readNestedExpression(), first);
            }
        } while (cursor.copyIf(skeleton, "when") || cursor.copyIf(skeleton, "then") || cursor.copyIf(skeleton, "else"));
        cursor.expect("end");
        skeleton.addKeyword("end", cursor.peek(-1));
        return parser.parseExpression(skeleton);
    }

    private void checkNesting(int depth) {
        if (depth > nestingLimit) {
            throw SqlErrors.syntaxError("The SQL is nested more than " + nestingLimit + " levels deep. Simplify it.");
        }
    }
}
