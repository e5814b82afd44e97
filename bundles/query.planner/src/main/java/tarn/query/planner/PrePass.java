package tarn.query.planner;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.UnaryOperator;
import tarn.query.planner.Token.Kind;

/**
 * Reads Tarn's dialect, leaving clauses and operator precedence to JSQLParser. That parser knows neither casts nor
 * relative times, reserves hundreds of words, and backtracks over nested parentheses. So this pass lifts out every
 * operand, and has each level of nesting parsed on its own as a flat {@link Skeleton}.
 */
final class PrePass {
    private static final Set<String> CLAUSES = Set.of("from", "where", "group", "having", "order", "limit", "offset");

    private final Tokens tokens;
    private final Grammar grammar;
    private final Leaves leaves;
    private final Expressions expressions;

    PrePass(String sql, Grammar grammar, UnaryOperator<String> variables, int nestingLimit) {
        this.tokens = new Tokens(Lexer.read(sql));
        this.grammar = grammar;
        this.leaves = new Leaves(tokens, variables);
        this.expressions = new Expressions(tokens, grammar, leaves, nestingLimit);
    }

    Query query() {
        if (!tokens.peek(0).is("select")) {
            throw Refusals.unsupported("A statement that begins with "
                    + Refusals.quote(tokens.peek(0).source()));
        }
        Skeleton skeleton = new Skeleton();
        tokens.copy(skeleton);
        if (tokens.atPrefix("distinct")) {
            tokens.copy(skeleton);
        }
        List<Heading> headings = new ArrayList<>();
        do {
            headings.add(item(skeleton));
        } while (tokens.copyIf(skeleton, ","));
        while (tokens.peek(0).isAny(CLAUSES)) {
            clause(skeleton);
        }
        if (tokens.take(";") && tokens.peek(0).kind() != Kind.END) {
            throw Refusals.unsupported("A second statement");
        }
        if (tokens.peek(0).kind() != Kind.END) {
            throw tokens.unexpected();
        }
        return new Translation(skeleton).query(grammar.select(skeleton), headings);
    }

    private Heading item(Skeleton skeleton) {
        int start = tokens.position();
        expressions.copy(skeleton);
        skipCasts();
        alias(skeleton);
        skipCasts();
        if (tokens.peek(-1).kind() == Kind.CAST
                && tokens.peek(0).kind() == Kind.SYMBOL
                && !tokens.peek(0).is(",")) {
            throw Refusals.misplacedCast();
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
        boolean bare = word.isName()
                && !word.isAny(Tokens.INFIX)
                && !word.isAny(Tokens.POSTFIX)
                && !word.isAny(Tokens.UNSUPPORTED);
        if (tokens.take("as") || bare) {
            Token name = tokens.next();
            if (!name.isName() && name.kind() != Kind.STRING) {
                throw Refusals.unexpected(name.source());
            }
            skeleton.addKeyword("as", word);
            skeleton.addOperand(new Syntax.Name("", name.text().toLowerCase(Locale.ROOT)), name);
        }
    }

    private void clause(Skeleton skeleton) {
        Token clause = tokens.copy(skeleton);
        if (clause.is("from")) {
            Token first = tokens.peek(0);
            skeleton.addOperand(leaves.table(), first);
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
            expressions.copy(skeleton);
            if (clause.is("order")) {
                direction(skeleton);
            }
        } while (tokens.copyIf(skeleton, ","));
    }

    private void direction(Skeleton skeleton) {
        if (!tokens.copyIf(skeleton, "asc")) {
            tokens.copyIf(skeleton, "desc");
        }
        if (tokens.copyIf(skeleton, "nulls") && !tokens.copyIf(skeleton, "first") && !tokens.copyIf(skeleton, "last")) {
            throw tokens.unexpected();
        }
    }
}
