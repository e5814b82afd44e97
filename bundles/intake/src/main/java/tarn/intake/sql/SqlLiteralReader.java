package tarn.intake.sql;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import tarn.api.decode.DecoderInput;
import tarn.api.decode.ValueKind;
import tarn.intake.sql.SqlFileToken.SqlFileTokenKind;

/** Reads a literal, or one of the few expressions in which dumps write literals. */
final class SqlLiteralReader {
    private static final Pattern INTEGER = Pattern.compile("\\d+");
    private static final Pattern DECIMAL = Pattern.compile("(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?");
    private static final Set<String> TYPE_WORDS = Set.of("precision", "varying", "with", "without", "time", "zone");
    private static final int MAX_NESTING = 8;
    private static final int MAX_ARGUMENTS = 1_000;

    private final SqlFileScanner scanner;
    private final DecoderInput input;

    SqlLiteralReader(SqlFileScanner scanner, DecoderInput input) {
        this.scanner = scanner;
        this.input = input;
    }

    /** Stops at the first token that cannot belong to the value. Its parentheses are always read to their end. */
    SqlLiteral read() throws IOException {
        return read(0);
    }

    /**
     * Reads to the comma or the parenthesis that ends the current item of a list. Returns whether it passed anything.
     */
    boolean skipItem() throws IOException {
        boolean skipped = false;
        for (int depth = 0;
                depth > 0 || !(scanner.peek().is(",") || scanner.peek().is(")"));
                skipped = true) {
            if (scanner.peek().kind() == SqlFileTokenKind.END || scanner.peek().is(";")) {
                throw scanner.invalid("a parenthesis is never closed");
            }
            SqlFileToken token = scanner.next();
            depth += token.is("(") || token.is("[") ? 1 : token.is(")") || token.is("]") ? -1 : 0;
        }
        return skipped;
    }

    private SqlLiteral read(int depth) throws IOException {
        if (depth > MAX_NESTING) {
            throw scanner.invalid("a value is too deeply nested");
        }
        SqlLiteral value = readOperand(depth);
        if (!scanner.peek().is("||")) {
            return value;
        }
        StringBuilder joined = new StringBuilder(value.text());
        boolean allText = value.isText();
        while (scanner.accept("||")) {
            SqlLiteral part = readOperand(depth);
            allText &= part.isText();
            checkLength((long) joined.length() + part.text().length());
            joined.append(part.text());
        }
        return allText ? text(joined.toString()) : SqlLiteral.COMPUTED;
    }

    private SqlLiteral readOperand(int depth) throws IOException {
        SqlLiteral value = readUncast(depth);
        while (scanner.accept("::")) {
            skipType();
            // A cast may round a number, but only gives a type to a string.
            value = value.kind().isNumber() ? SqlLiteral.COMPUTED : value;
        }
        return value;
    }

    private SqlLiteral readUncast(int depth) throws IOException {
        SqlFileToken token = scanner.peek();
        if (token.is("(")) {
            List<SqlLiteral> inner = readArguments(depth);
            return inner.size() == 1 ? inner.get(0) : SqlLiteral.COMPUTED;
        } else if (token.is("-") || token.is("+")) {
            scanner.next();
            SqlFileToken number = scanner.peek();
            return number.kind() == SqlFileTokenKind.NUMBER || number.is("inf")
                    ? number(token.is("-") ? "-" : "", scanner.next())
                    : SqlLiteral.COMPUTED;
        }
        return switch (token.kind()) {
            case STRING -> text(scanner.next().text());
            case NUMBER -> number("", scanner.next());
            case WORD -> readWord(scanner.next(), depth);
            default -> SqlLiteral.COMPUTED;
        };
    }

    private SqlLiteral readWord(SqlFileToken word, int depth) throws IOException {
        String keyword = word.keyword();
        if (keyword.equals("cast") && scanner.accept("(")) {
            SqlLiteral value = read(depth + 1);
            boolean plain = scanner.accept("as") && !value.kind().isNumber();
            skipItem();
            scanner.expect(")");
            return plain ? value : SqlLiteral.COMPUTED;
        } else if (scanner.peek().is("(") && !keyword.equals("null")) {
            return call(keyword, readArguments(depth));
        }
        return switch (keyword) {
            case "null" -> SqlLiteral.NULL;
            case "default" -> SqlLiteral.DEFAULT;
            case "true", "false" -> SqlLiteral.of(ValueKind.BOOL, keyword);
            case "inf" -> number("", word);
            case "current_timestamp" -> SqlLiteral.NOW;
            case "timestamp", "timestamptz", "date", "time" ->
                scanner.peek().kind() == SqlFileTokenKind.STRING
                        ? text(scanner.next().text())
                        : SqlLiteral.COMPUTED;
            default -> SqlLiteral.COMPUTED;
        };
    }

    private List<SqlLiteral> readArguments(int depth) throws IOException {
        List<SqlLiteral> arguments = new ArrayList<>();
        scanner.expect("(");
        long length = 0;
        while (!scanner.peek().is(")") && arguments.size() < MAX_ARGUMENTS) {
            SqlLiteral argument = read(depth + 1);
            length += argument.text().length();
            checkLength(length);
            arguments.add(skipItem() ? SqlLiteral.COMPUTED : argument);
            scanner.accept(",");
        }
        scanner.expect(")");
        return arguments;
    }

    private SqlLiteral call(String function, List<SqlLiteral> arguments) {
        boolean allText = arguments.stream().allMatch(SqlLiteral::isText);
        if ((function.equals("now") || function.equals("current_timestamp")) && arguments.isEmpty()) {
            return SqlLiteral.NOW;
        } else if (function.equals("unistr") && allText && arguments.size() == 1) {
            return text(SqlEscapes.ofUnistr(arguments.get(0).text(), scanner.line()));
        } else if (function.equals("replace") && allText && arguments.size() == 3) {
            String text = arguments.get(0).text();
            String from = arguments.get(1).text();
            String to = arguments.get(2).text();
            checkLength((long) text.length() / Math.max(1, from.length()) * to.length());
            return text(from.isEmpty() ? text : text.replace(from, to));
        } else if (function.equals("char") || function.equals("chr")) {
            StringBuilder text = new StringBuilder();
            for (SqlLiteral code : arguments) {
                if (code.kind() != ValueKind.INTEGER || code.text().length() > 9) {
                    return SqlLiteral.COMPUTED;
                }
                text.append(SqlEscapes.character(Long.parseLong(code.text()), scanner.line()));
            }
            return text(text.toString());
        }
        return SqlLiteral.COMPUTED;
    }

    private void skipType() throws IOException {
        do {
            scanner.next();
        } while (scanner.accept("."));
        while (true) {
            if (scanner.peek().is("(")) {
                readArguments(MAX_NESTING - 1);
            } else if (TYPE_WORDS.contains(scanner.peek().keyword())) {
                scanner.next();
            } else if (!scanner.accept("[") && !scanner.accept("]")) {
                return;
            }
        }
    }

    private void checkLength(long length) {
        if (length > input.maxRowLength()) {
            throw input.rowTooLong(scanner.line());
        }
    }

    private static SqlLiteral number(String sign, SqlFileToken token) {
        if (INTEGER.matcher(token.text()).matches()) {
            return SqlLiteral.of(ValueKind.INTEGER, sign + token.text());
        }
        return token.is("inf")
                        || (token.text().length() < 1_000
                                && DECIMAL.matcher(token.text()).matches())
                ? SqlLiteral.of(ValueKind.DECIMAL, sign + token.text())
                : SqlLiteral.COMPUTED;
    }

    private static SqlLiteral text(String text) {
        return SqlLiteral.of(ValueKind.TEXT, text);
    }
}
