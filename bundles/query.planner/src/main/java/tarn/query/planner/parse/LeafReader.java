package tarn.query.planner.parse;

import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import tarn.query.planner.analyze.TypeCoercion;
import tarn.query.planner.parse.SqlToken.TokenKind;
import tarn.query.planner.syntax.SqlErrors;
import tarn.query.planner.syntax.SyntaxNode;
import tarn.query.planner.syntax.TimeIntervals;

/** Reads the operands that hold no others: names, literals and lengths of time. */
final class LeafReader {
    private final TokenCursor tokenCursor;
    private final UnaryOperator<String> variables;

    LeafReader(TokenCursor tokenCursor, UnaryOperator<String> variables) {
        this.tokenCursor = tokenCursor;
        this.variables = variables;
    }

    SyntaxNode readLeaf() {
        if (tokenCursor.peek(0).kind() == TokenKind.NUMBER) {
            return readNumber("");
        }
        SqlToken token = tokenCursor.next();
        if (token.is("*")) {
            return new SyntaxNode.Star("");
        }
        return switch (token.kind()) {
            case STRING -> new SyntaxNode.Constant(TypeCoercion.text(token.text()));
            case VARIABLE -> {
                String value = variables.apply(token.text());
                // Only a number that prints as it was set: 007 stays text.
                yield new SyntaxNode.Constant(TypeCoercion.number(value)
                        .filter(number -> String.valueOf(number.value()).equals(value))
                        .orElse(TypeCoercion.text(value)));
            }
            case WORD -> readWordOperand(token);
            case QUOTED_NAME -> readQualifiedName(token);
            default -> throw SqlErrors.unexpectedToken(token.source());
        };
    }

    /** Reads a number, or a length of time if a unit follows it. */
    SyntaxNode readNumber(String sign) {
        boolean mayBeInterval = tokenCursor.peek(-1).is("-")
                || tokenCursor.peek(-1).is("+")
                || tokenCursor.peek(-1).is("interval");
        String digits = sign + tokenCursor.next().text();
        if (mayBeInterval
                && tokenCursor.peek(0).kind() == TokenKind.WORD
                && TimeIntervals.isUnit(tokenCursor.peek(0).text())) {
            return TimeIntervals.parse(digits + " " + tokenCursor.next().text());
        }
        return new SyntaxNode.Constant(TypeCoercion.number(digits)
                .orElseThrow(() -> SqlErrors.syntaxError("The number " + SqlErrors.quote(digits) + " is too large.")));
    }

    /** Reads {@code table} or {@code dbms.table}, spelled as it may have been when its rows were sent. */
    SyntaxNode.Name readTableName() {
        if (tokenCursor.peek(0).is("(")) {
            throw SqlErrors.unsupported("A subquery");
        }
        String first = readTableNamePart();
        return tokenCursor.consumeIf(".")
                ? new SyntaxNode.Name(first, readTableNamePart())
                : new SyntaxNode.Name("", first);
    }

    private String readTableNamePart() {
        SqlToken token = tokenCursor.next();
        if (token.kind() == TokenKind.VARIABLE) {
            return variables.apply(token.text());
        }
        if (!token.isName() && token.kind() != TokenKind.NUMBER) {
            throw SqlErrors.unexpectedToken(token.source());
        }
        StringBuilder name = new StringBuilder(token.text());
        while (tokenCursor.peek(0).is("-")
                && !tokenCursor.peek(0).afterSpace()
                && !tokenCursor.peek(1).afterSpace()) {
            name.append(tokenCursor.next().text()).append(tokenCursor.next().text());
        }
        return name.toString();
    }

    private SyntaxNode readWordOperand(SqlToken word) {
        SqlToken next = tokenCursor.peek(0);
        if (word.is("interval") && next.kind() == TokenKind.NUMBER) {
            return readNumber("");
        }
        if (word.is("interval") && next.kind() == TokenKind.STRING) {
            String length = tokenCursor.next().text();
            boolean unitFollows = TypeCoercion.number(length).isPresent()
                    && tokenCursor.peek(0).kind() == TokenKind.WORD;
            return TimeIntervals.parse(
                    unitFollows ? length + " " + tokenCursor.next().text() : length);
        }
        if ((word.is("timestamp") || word.is("date")) && next.kind() == TokenKind.STRING) {
            return new SyntaxNode.Call(word.text(), false, List.of(readLeaf()));
        }
        return switch (word.text()) {
            case "null" -> SyntaxNode.NULL;
            case "true" -> new SyntaxNode.Constant(TypeCoercion.TRUE);
            case "false" -> new SyntaxNode.Constant(TypeCoercion.FALSE);
            default -> readQualifiedName(word);
        };
    }

    private SyntaxNode readQualifiedName(SqlToken first) {
        String name = first.text().toLowerCase(Locale.ROOT);
        if (!tokenCursor.consumeIf(".")) {
            return new SyntaxNode.Name("", name);
        }
        SqlToken second = tokenCursor.next();
        if (second.is("*")) {
            return new SyntaxNode.Star(name);
        }
        if (!second.isName()) {
            throw SqlErrors.unexpectedToken(second.source());
        }
        return new SyntaxNode.Name(name, second.text().toLowerCase(Locale.ROOT));
    }
}
