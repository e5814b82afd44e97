package tarn.query.planner;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tarn.query.planner.Token.Kind;

/** Cuts SQL text into tokens. A cast is one token, because its argument is not SQL. */
final class Lexer {
    private static final List<String> SYMBOLS = List.of(
            "<=", ">=", "<>", "!=", "==", "||", "(", ")", ",", ".", ";", "*", "/", "%", "+", "-", "<", ">", "=");
    private static final Pattern NUMBER = Pattern.compile("(?:\\d++\\.?+\\d*+|\\.\\d++)(?:[eE][+-]?\\d++)?+");

    private final String sql;
    private final List<Token> tokens = new ArrayList<>();
    private int at;
    private boolean spaced;

    private Lexer(String sql) {
        this.sql = sql;
    }

    static List<Token> read(String sql) {
        Lexer lexer = new Lexer(sql);
        while (lexer.skipBlanks()) {
            lexer.tokens.add(lexer.next());
        }
        return lexer.tokens;
    }

    private boolean skipBlanks() {
        int start = at;
        while (at < sql.length()) {
            if (Character.isWhitespace(sql.charAt(at)) || Character.isSpaceChar(sql.charAt(at))) {
                at++;
            } else if (sql.startsWith("--", at)) {
                int end = sql.indexOf('\n', at);
                at = end < 0 ? sql.length() : end;
            } else if (sql.startsWith("/*", at)) {
                int end = sql.indexOf("*/", at + 2);
                if (end < 0) {
                    throw Refusals.unparsed("A comment in the SQL is not closed. End it with */.");
                }
                at = end + 2;
            } else {
                break;
            }
        }
        spaced = at > start;
        return at < sql.length();
    }

    private Token next() {
        int start = at;
        char first = sql.charAt(at);
        if (first == '\'' || first == '"' || first == '`') {
            String text = quoted();
            return token(first == '\'' ? Kind.STRING : Kind.QUOTED_NAME, text, start);
        }
        if (sql.startsWith("::", at)) {
            return cast();
        }
        if (first == '!' && endOfWord(at + 1) > at + 1) {
            at = endOfWord(at + 1);
            return token(Kind.VARIABLE, sql.substring(start + 1, at), start);
        }
        if (startsNumber(first)) {
            Matcher number = NUMBER.matcher(sql).region(at, sql.length());
            // Digits that run into letters are a name, such as 1st or 3d.
            if (number.lookingAt() && endOfWord(number.end()) == number.end()) {
                at = number.end();
                return token(Kind.NUMBER, number.group(), start);
            }
        }
        if (endOfWord(at) > at) {
            return token(Kind.WORD, word(), start);
        }
        for (String symbol : SYMBOLS) {
            if (sql.startsWith(symbol, at)) {
                at += symbol.length();
                return token(Kind.SYMBOL, symbol, start);
            }
        }
        throw Refusals.unexpected(sql.substring(at));
    }

    private boolean startsNumber(char first) {
        boolean qualifies =
                !spaced && !tokens.isEmpty() && tokens.get(tokens.size() - 1).isName();
        return (first >= '0' && first <= '9') || (first == '.' && !qualifies);
    }

    private Token token(Kind kind, String text, int start) {
        return new Token(kind, text, sql.substring(start, at), spaced);
    }

    private String word() {
        int start = at;
        at = endOfWord(at);
        return sql.substring(start, at).toLowerCase(Locale.ROOT);
    }

    private int endOfWord(int from) {
        int end = from;
        while (end < sql.length() && inWord(sql.codePointAt(end))) {
            end += Character.charCount(sql.codePointAt(end));
        }
        return end;
    }

    private static boolean inWord(int codePoint) {
        int type = Character.getType(codePoint);
        return codePoint == '_'
                || Character.isLetterOrDigit(codePoint)
                || type == Character.NON_SPACING_MARK
                || type == Character.COMBINING_SPACING_MARK;
    }

    /** Reads to the closing quote. A doubled quote stands for one. */
    private String quoted() {
        int start = at;
        String quote = sql.substring(at, at + 1);
        do {
            at = sql.indexOf(quote, at + 1) + 1;
            if (at == 0) {
                throw Refusals.unparsed("The quote at " + Refusals.quote(sql.substring(start))
                        + " is not closed. Write a quote inside text twice, as in 'O''Brien'.");
            }
        } while (sql.startsWith(quote, at));
        return sql.substring(start + 1, at - 1).replace(quote + quote, quote);
    }

    private Token cast() {
        at += 2;
        skipBlanks();
        String name = word();
        if (name.isEmpty()) {
            throw Refusals.unparsed("'::' must be followed by the name of a cast, as in value::float(2).");
        }
        int afterName = at;
        if (!skipBlanks() || sql.charAt(at) != '(') {
            at = afterName;
            return new Token(Kind.CAST, name, "", false);
        }
        int start = ++at;
        for (int depth = 1; depth > 0; ) {
            if (at == sql.length()) {
                throw Refusals.unparsed("The parenthesis of ::" + name + " is not closed.");
            }
            char c = sql.charAt(at);
            if (c == '\'' || c == '"') {
                quoted();
            } else {
                depth += c == '(' ? 1 : c == ')' ? -1 : 0;
                at++;
            }
        }
        return new Token(Kind.CAST, name, sql.substring(start, at - 1).strip(), false);
    }
}
