package tarn.query.planner;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import tarn.api.query.Op;
import tarn.query.planner.Token.Kind;

/** The part of the {@link PrePass} that reads expressions, and has each nested one parsed as soon as it is complete. */
final class Expressions {
    /** In a row, with no comma or keyword between. Bounds the depth of a tree, which is walked by recursion. */
    private static final int MOST_OPERATORS = 200;

    private static final Set<String> AFTER_IS = Set.of("null", "true", "false");

    private final Tokens tokens;
    private final Grammar grammar;
    private final Leaves leaves;
    private final int nestingLimit;
    private int nesting;

    Expressions(Tokens tokens, Grammar grammar, Leaves leaves, int nestingLimit) {
        this.tokens = tokens;
        this.grammar = grammar;
        this.leaves = leaves;
        this.nestingLimit = nestingLimit;
    }

    /** Copies operands and the operators between them. */
    void copy(Skeleton skeleton) {
        int operators = 0;
        do {
            operators = tokens.peek(-1).is("and") || tokens.peek(-1).is("or") ? 0 : operators;
            prefixedOperand(skeleton);
            do {
                if (++operators > MOST_OPERATORS) {
                    throw Refusals.unparsed(
                            "An expression chains more than " + MOST_OPERATORS + " operators. Shorten it.");
                }
            } while (postfix(skeleton));
        } while (infix(skeleton));
    }

    private void prefixedOperand(Skeleton skeleton) {
        int prefixes = 0;
        while (tokens.atPrefix("not")) {
            checkNesting(nesting + ++prefixes);
            tokens.copy(skeleton);
        }
        Token first = tokens.peek(0);
        skeleton.addOperand(signedOperand(), first);
    }

    private Syntax signedOperand() {
        checkNesting(nesting++);
        Syntax operand;
        if (tokens.take("+")) {
            operand = signedOperand();
        } else if (tokens.take("-")) {
            operand = tokens.peek(0).kind() == Kind.NUMBER ? leaves.number("-") : Syntax.of(Op.NEGATE, signedOperand());
        } else {
            operand = operand();
        }
        nesting--;
        return operand;
    }

    private boolean postfix(Skeleton skeleton) {
        if (tokens.copyIf(skeleton, "is")) {
            tokens.copyIf(skeleton, "not");
            if (!tokens.peek(0).isAny(AFTER_IS)) {
                throw Refusals.unparsed("IS must be followed by NULL, TRUE or FALSE. To compare values, use =.");
            }
            tokens.copy(skeleton);
            return true;
        }
        if (tokens.copyIf(skeleton, "escape")) {
            // Unless it sees a quoted character, the parser takes all of the condition that follows.
            Token character = tokens.peek(0);
            skeleton.addOperand(signedOperand(), character, "'", "'");
            return true;
        }
        if (negatable(skeleton, "in")) {
            Token open = tokens.peek(0);
            tokens.expect("(");
            skeleton.addOperand(new Syntax.Items(list()), open, "(", ")");
            return true;
        }
        return false;
    }

    private boolean infix(Skeleton skeleton) {
        Token token = tokens.peek(0);
        if (token.kind() == Kind.SYMBOL && !"(),.;".contains(token.text())) {
            skeleton.addKeyword(token.is("==") ? "=" : token.text(), tokens.next());
            return true;
        }
        return tokens.copyIf(skeleton, "and")
                || tokens.copyIf(skeleton, "or")
                || negatable(skeleton, "like")
                || negatable(skeleton, "between");
    }

    private boolean negatable(Skeleton skeleton, String keyword) {
        if (tokens.peek(1).is(keyword)) {
            tokens.copyIf(skeleton, "not");
        }
        return tokens.copyIf(skeleton, keyword);
    }

    private Syntax operand() {
        if (tokens.take("(")) {
            List<Syntax> items = list();
            if (items.size() != 1) {
                throw Refusals.unparsed(
                        "Parentheses must hold one expression, unless they follow IN or a function's name.");
            }
            return items.get(0);
        }
        if (tokens.peek(0).is("case") && (tokens.peek(1).is("when") || tokens.atPrefix("case"))) {
            return choice();
        }
        if (tokens.peek(0).kind() == Kind.WORD && tokens.peek(1).is("(")) {
            String name = tokens.next().text();
            tokens.next();
            boolean distinct = tokens.atPrefix("distinct") && tokens.take("distinct");
            if (name.equals("cast")) {
                throw Refusals.unparsed("CAST is not supported. Cast a result column with ::, as in value::int.");
            }
            return new Syntax.Call(name, distinct, list());
        }
        return leaves.leaf();
    }

    /** Reads expressions up to the closing parenthesis. */
    private List<Syntax> list() {
        if (tokens.atPrefix("select")) {
            throw Refusals.unsupported("A subquery");
        }
        List<Syntax> items = new ArrayList<>();
        if (tokens.take(")")) {
            return items;
        }
        do {
            // The filter of period(), its fifth argument, may begin with "and".
            if (items.size() == 4 && tokens.atPrefix("and")) {
                tokens.next();
            }
            items.add(nested());
        } while (tokens.take(","));
        if (!tokens.take(")")) {
            throw tokens.unexpected();
        }
        return items;
    }

    private Syntax nested() {
        Skeleton skeleton = new Skeleton();
        copy(skeleton);
        return grammar.expression(skeleton);
    }

    private Syntax choice() {
        Skeleton skeleton = new Skeleton();
        tokens.copy(skeleton);
        do {
            if (!tokens.peek(0).is("when") || !tokens.peek(-1).is("case")) {
                Token first = tokens.peek(0);
                skeleton.addOperand(nested(), first);
            }
        } while (tokens.copyIf(skeleton, "when") || tokens.copyIf(skeleton, "then") || tokens.copyIf(skeleton, "else"));
        tokens.expect("end");
        skeleton.addKeyword("end", tokens.peek(-1));
        return grammar.expression(skeleton);
    }

    private void checkNesting(int depth) {
        if (depth > nestingLimit) {
            throw Refusals.unparsed("The SQL is nested more than " + nestingLimit + " levels deep. Simplify it.");
        }
    }
}
