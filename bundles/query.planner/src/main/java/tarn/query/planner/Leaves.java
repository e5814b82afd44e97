package tarn.query.planner;

import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import tarn.query.planner.Token.Kind;

/** Reads the operands that hold no others: names, literals and lengths of time. */
final class Leaves {
    private final Tokens tokens;
    private final UnaryOperator<String> variables;

    Leaves(Tokens tokens, UnaryOperator<String> variables) {
        this.tokens = tokens;
        this.variables = variables;
    }

    Syntax leaf() {
        if (tokens.peek(0).kind() == Kind.NUMBER) {
            return number("");
        }
        Token token = tokens.next();
        if (token.is("*")) {
            return new Syntax.Star("");
        }
        return switch (token.kind()) {
            case STRING -> new Syntax.Constant(Types.text(token.text()));
            case VARIABLE -> {
                String value = variables.apply(token.text());
                // Only a number that prints as it was set: 007 stays text.
                yield new Syntax.Constant(Types.number(value)
                        .filter(number -> String.valueOf(number.value()).equals(value))
                        .orElse(Types.text(value)));
            }
            case WORD -> word(token);
            case QUOTED_NAME -> name(token);
            default -> throw Refusals.unexpected(token.source());
        };
    }

    /** Reads a number, or a length of time if a unit follows it. */
    Syntax number(String sign) {
        boolean offset = tokens.peek(-1).is("-")
                || tokens.peek(-1).is("+")
                || tokens.peek(-1).is("interval");
        String digits = sign + tokens.next().text();
        if (offset
                && tokens.peek(0).kind() == Kind.WORD
                && Spans.isUnit(tokens.peek(0).text())) {
            return Spans.parse(digits + " " + tokens.next().text());
        }
        return new Syntax.Constant(Types.number(digits)
                .orElseThrow(() -> Refusals.unparsed("The number " + Refusals.quote(digits) + " is too large.")));
    }

    /** Reads {@code table} or {@code dbms.table}, spelled as it may have been when its rows were sent. */
    Syntax.Name table() {
        if (tokens.peek(0).is("(")) {
            throw Refusals.unsupported("A subquery");
        }
        String first = tablePart();
        return tokens.take(".") ? new Syntax.Name(first, tablePart()) : new Syntax.Name("", first);
    }

    private String tablePart() {
        Token token = tokens.next();
        if (token.kind() == Kind.VARIABLE) {
            return variables.apply(token.text());
        }
        if (!token.isName() && token.kind() != Kind.NUMBER) {
            throw Refusals.unexpected(token.source());
        }
        StringBuilder name = new StringBuilder(token.text());
        while (tokens.peek(0).is("-")
                && !tokens.peek(0).spaced()
                && !tokens.peek(1).spaced()) {
            name.append(tokens.next().text()).append(tokens.next().text());
        }
        return name.toString();
    }

    private Syntax word(Token word) {
        Token next = tokens.peek(0);
        if (word.is("interval") && next.kind() == Kind.NUMBER) {
            return number("");
        }
        if (word.is("interval") && next.kind() == Kind.STRING) {
            String length = tokens.next().text();
            boolean unitFollows =
                    Types.number(length).isPresent() && tokens.peek(0).kind() == Kind.WORD;
            return Spans.parse(unitFollows ? length + " " + tokens.next().text() : length);
        }
        if ((word.is("timestamp") || word.is("date")) && next.kind() == Kind.STRING) {
            return new Syntax.Call(word.text(), false, List.of(leaf()));
        }
        return switch (word.text()) {
            case "null" -> Syntax.NULL;
            case "true" -> new Syntax.Constant(Types.TRUE);
            case "false" -> new Syntax.Constant(Types.FALSE);
            default -> name(word);
        };
    }

    private Syntax name(Token first) {
        String name = first.text().toLowerCase(Locale.ROOT);
        if (!tokens.take(".")) {
            return new Syntax.Name("", name);
        }
        Token second = tokens.next();
        if (second.is("*")) {
            return new Syntax.Star(name);
        }
        if (!second.isName()) {
            throw Refusals.unexpected(second.source());
        }
        return new Syntax.Name(name, second.text().toLowerCase(Locale.ROOT));
    }
}
