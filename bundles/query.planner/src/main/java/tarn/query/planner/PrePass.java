package tarn.query.planner;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.UnaryOperator;
import tarn.api.error.TarnException;
import tarn.api.query.Op;
import tarn.query.planner.Token.Kind;

/**
 * Reads Tarn's dialect, leaving clauses and operator precedence to JSQLParser. That parser knows neither casts nor
 * relative times, reserves hundreds of words, and backtracks over nested parentheses. So this pass lifts out every
 * operand, and has each level of nesting parsed on its own as a flat {@link Skeleton}.
 */
final class PrePass {
    /** In a row, with no comma or keyword between. Bounds the depth of a tree, which is walked by recursion. */
    private static final int MOST_OPERATORS = 200;

    private static final Set<String> CLAUSES = Set.of("from", "where", "group", "having", "order", "limit", "offset");
    private static final Set<String> AFTER_IS = Set.of("null", "true", "false");
    private static final Set<String> UNSUPPORTED = Set.of(
            "join",
            "inner",
            "left",
            "right",
            "full",
            "cross",
            "natural",
            "union",
            "intersect",
            "except",
            "over",
            "filter",
            "window",
            "collate",
            "glob",
            "regexp",
            "ilike",
            "similar",
            "fetch",
            "for",
            "into",
            "with");

    private final Tokens tokens;
    private final Grammar grammar;
    private final Leaves leaves;
    private final int nestingLimit;
    private int nesting;

    PrePass(String sql, Grammar grammar, UnaryOperator<String> variables, int nestingLimit) {
        this.tokens = new Tokens(Lexer.read(sql));
        this.grammar = grammar;
        this.leaves = new Leaves(tokens, variables);
        this.nestingLimit = nestingLimit;
    }

    Query query() {
        if (!tokens.peek(0).is("select")) {
            throw Refusals.unsupported("A statement that begins with "
                    + Refusals.quote(tokens.peek(0).source()));
        }
        Skeleton skeleton = new Skeleton();
        keyword(skeleton);
        if (tokens.atPrefix("distinct")) {
            keyword(skeleton);
        }
        List<Heading> headings = new ArrayList<>();
        do {
            headings.add(item(skeleton));
        } while (keywordIf(skeleton, ","));
        while (tokens.peek(0).isAny(CLAUSES)) {
            clause(skeleton);
        }
        if (tokens.take(";") && tokens.peek(0).kind() != Kind.END) {
            throw Refusals.unsupported("A second statement");
        }
        if (tokens.peek(0).kind() != Kind.END) {
            throw unexpected();
        }
        return new Translation(skeleton).query(grammar.select(skeleton), headings);
    }

    private Heading item(Skeleton skeleton) {
        int start = tokens.position();
        expression(skeleton);
        skipCasts();
        alias(skeleton);
        skipCasts();
        if (tokens.peek(-1).kind() == Kind.CAST
                && tokens.peek(0).kind() == Kind.SYMBOL
                && !tokens.peek(0).is(",")) {
            throw misplacedCast();
        }
        return Heading.of(tokens.since(start));
    }

    private void skipCasts() {
        while (tokens.peek(0).kind() == Kind.CAST) {
            tokens.next();
        }
    }

    private void alias(Skeleton skeleton) {
        Token word = tokens.peek(0);
        boolean bare =
                word.isName() && !word.isAny(Tokens.INFIX) && !word.isAny(Tokens.POSTFIX) && !word.isAny(UNSUPPORTED);
        if (tokens.take("as") || bare) {
            Token name = tokens.next();
            if (!name.isName() && name.kind() != Kind.STRING) {
                throw Refusals.unexpected(name.source());
            }
            skeleton.addKeyword("as", word);
            skeleton.addOperand(new Syntax.Name("", name.text().toLowerCase(Locale.ROOT)), name, false);
        }
    }

    private void clause(Skeleton skeleton) {
        Token clause = keyword(skeleton);
        if (clause.is("from")) {
            Token first = tokens.peek(0);
            skeleton.addOperand(leaves.table(), first, false);
            alias(skeleton);
            if (tokens.peek(0).is(",")) {
                throw Refusals.unsupported("A join");
            }
            return;
        }
        if (clause.is("group") || clause.is("order")) {
            tokens.expect("by");
            skeleton.addKeyword("by", clause);
        }
        do {
            expression(skeleton);
            if (clause.is("order")) {
                direction(skeleton);
            }
        } while (keywordIf(skeleton, ","));
    }

    private void direction(Skeleton skeleton) {
        if (!keywordIf(skeleton, "asc")) {
            keywordIf(skeleton, "desc");
        }
        if (keywordIf(skeleton, "nulls") && !keywordIf(skeleton, "first") && !keywordIf(skeleton, "last")) {
            throw unexpected();
        }
    }

    /** Copies operands and the operators between them. */
    private void expression(Skeleton skeleton) {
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
            keyword(skeleton);
        }
        Token first = tokens.peek(0);
        skeleton.addOperand(signedOperand(), first, false);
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
        if (keywordIf(skeleton, "is")) {
            keywordIf(skeleton, "not");
            if (!tokens.peek(0).isAny(AFTER_IS)) {
                throw Refusals.unparsed("IS must be followed by NULL, TRUE or FALSE. To compare values, use =.");
            }
            keyword(skeleton);
            return true;
        }
        if (negatable(skeleton, "in")) {
            Token open = tokens.peek(0);
            tokens.expect("(");
            skeleton.addOperand(new Syntax.Items(list()), open, true);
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
        return keywordIf(skeleton, "and")
                || keywordIf(skeleton, "or")
                || keywordIf(skeleton, "escape")
                || negatable(skeleton, "like")
                || negatable(skeleton, "between");
    }

    private boolean negatable(Skeleton skeleton, String keyword) {
        if (tokens.peek(1).is(keyword)) {
            keywordIf(skeleton, "not");
        }
        return keywordIf(skeleton, keyword);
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
            throw unexpected();
        }
        return items;
    }

    private Syntax nested() {
        Skeleton skeleton = new Skeleton();
        expression(skeleton);
        return grammar.expression(skeleton);
    }

    private Syntax choice() {
        Skeleton skeleton = new Skeleton();
        keyword(skeleton);
        do {
            if (!tokens.peek(0).is("when") || !tokens.peek(-1).is("case")) {
                Token first = tokens.peek(0);
                skeleton.addOperand(nested(), first, false);
            }
        } while (keywordIf(skeleton, "when") || keywordIf(skeleton, "then") || keywordIf(skeleton, "else"));
        tokens.expect("end");
        skeleton.addKeyword("end", tokens.peek(-1));
        return grammar.expression(skeleton);
    }

    private Token keyword(Skeleton skeleton) {
        Token token = tokens.next();
        skeleton.addKeyword(token.text(), token);
        return token;
    }

    private boolean keywordIf(Skeleton skeleton, String keyword) {
        boolean found = tokens.peek(0).is(keyword);
        if (found) {
            keyword(skeleton);
        }
        return found;
    }

    private void checkNesting(int depth) {
        if (depth > nestingLimit) {
            throw Refusals.unparsed("The SQL is nested more than " + nestingLimit + " levels deep. Simplify it.");
        }
    }

    private TarnException unexpected() {
        Token token = tokens.peek(0);
        if (token.kind() == Kind.CAST) {
            return misplacedCast();
        }
        return token.isAny(UNSUPPORTED)
                ? Refusals.unsupported(token.text().toUpperCase(Locale.ROOT))
                : Refusals.unexpected(token.source());
    }

    private static TarnException misplacedCast() {
        return Refusals.unparsed("A :: cast applies to a whole result column. Put it at the end of an entry of the"
                + " select list, as in avg(value)::float(2).");
    }
}
