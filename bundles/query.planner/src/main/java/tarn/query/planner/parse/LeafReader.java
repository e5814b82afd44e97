package tarn.query.planner.parse;

import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import tarn.columns.vector.NumberSpelling;
import tarn.query.planner.parse.SqlToken.TokenKind;
import tarn.query.planner.syntax.SqlErrors;
import tarn.query.planner.syntax.SqlLiterals;
import tarn.query.planner.syntax.SyntaxNode;
import tarn.query.planner.syntax.TimeIntervals;

/** Reads the operands that contain no others: names, literals and intervals. */
final class LeafReader {
    private final TokenCursor cursor;
    private final UnaryOperator<String> variables;

    LeafReader(TokenCursor cursor, UnaryOperator<String> variables) {
        this.cursor = cursor;
        this.variables = variables;
    }

    SyntaxNode readLeaf() {
        if (cursor.peek(0).kind() == TokenKind.NUMBER) {
            return readNumber("");
        }
        SqlToken token = cursor.next();
        if (token.is("*")) {
            return new SyntaxNode.Star("");
        }
        return switch (token.kind()) {
            case STRING -> new SyntaxNode.Constant(SqlLiterals.text(token.text()));
            case VARIABLE -> {
                String value = variables.apply(token.text());
                // A value is a number only if it prints back unchanged, so 007 stays text.
                yield new SyntaxNode.Constant(SqlLiterals.number(value)
                        .filter(number -> String.valueOf(number.value()).equals(value))
                        .orElse(SqlLiterals.text(value)));
            }
            case WORD -> readWordOperand(token);
            case QUOTED_NAME -> readQualifiedName(token);
            default -> throw SqlErrors.unexpectedToken(token.source());
        };
    }

    /** Reads a number, or an interval if a unit follows it. */
    SyntaxNode readNumber(String sign) {
        boolean mayBeInterval = cursor.peek(-1).is("-")
                || cursor.peek(-1).is("+")
                || cursor.peek(-1).is("interval");
        String digits = sign + cursor.next().text();
        if (mayBeInterval
                && cursor.peek(0).kind() == TokenKind.WORD
                && TimeIntervals.isUnit(cursor.peek(0).text())) {
            return TimeIntervals.parse(digits + " " + cursor.next().text());
        }
        return new SyntaxNode.Constant(SqlLiterals.number(NumberSpelling.withSignedExponent(digits))
                .orElseThrow(() -> SqlErrors.syntaxError("The number " + SqlErrors.quote(digits) + " is too large.")));
    }

    /**
     * Reads {@code table} or {@code dbms.table}. Hyphens are accepted, because senders may spell table names with them.
     */
    SyntaxNode.Name readTableName() {
        if (cursor.peek(0).is("(")) {
            throw SqlErrors.unsupported("A subquery");
        }
        String first = readTableNamePart();
        return cursor.consumeIf(".") ? new SyntaxNode.Name(first, readTableNamePart()) : new SyntaxNode.Name("", first);
    }

    private String readTableNamePart() {
        SqlToken token = cursor.next();
        if (token.kind() == TokenKind.VARIABLE) {
            return variables.apply(token.text());
        }
        if (!token.isName() && token.kind() != TokenKind.NUMBER) {
            throw SqlErrors.unexpectedToken(token.source());
        }
        StringBuilder name = new StringBuilder(token.text());
        while (cursor.peek(0).is("-")
                && !cursor.peek(0).afterSpace()
                && !cursor.peek(1).afterSpace()) {
            name.append(cursor.next().text()).append(cursor.next().text());
        }
        return name.toString();
    }

    private SyntaxNode readWordOperand(SqlToken word) {
        SqlToken next = cursor.peek(0);
        if (word.is("interval") && next.kind() == TokenKind.NUMBER) {
            return readNumber("");
        }
        if (word.is("interval") && next.kind() == TokenKind.STRING) {
            String length = cursor.next().text();
            boolean unitFollows =
                    SqlLiterals.number(length).isPresent() && cursor.peek(0).kind() == TokenKind.WORD;
            return TimeIntervals.parse(
                    unitFollows ? length + " " + cursor.next().text() : length);
        }
        if ((word.is("timestamp") || word.is("date")) && next.kind() == TokenKind.STRING) {
            return new SyntaxNode.Call(word.text(), false, List.of(readLeaf()));
        }
        return switch (word.text()) {
            case "null" -> SyntaxNode.NULL;
            case "true" -> new SyntaxNode.Constant(SqlLiterals.TRUE);
            case "false" -> new SyntaxNode.Constant(SqlLiterals.FALSE);
            default -> readQualifiedName(word);
        };
    }

    private SyntaxNode readQualifiedName(SqlToken first) {
        String name = first.text().toLowerCase(Locale.ROOT);
        if (!cursor.consumeIf(".")) {
            return new SyntaxNode.Name("", name);
        }
        SqlToken second = cursor.next();
        if (second.is("*")) {
            return new SyntaxNode.Star(name);
        }
        if (!second.isName()) {
            throw SqlErrors.unexpectedToken(second.source());
        }
        return new SyntaxNode.Name(name, second.text().toLowerCase(Locale.ROOT));
    }
}
