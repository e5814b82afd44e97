package tarn.query.planner.parse;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tarn.api.error.TarnException;
import tarn.query.planner.parse.SqlToken.TokenKind;

/** Splits SQL into tokens. A {@code ::} cast is one token, because its argument is not SQL. */
final class SqlLexer {
    /** A symbol comes before the shorter ones that it begins with. */
    private static final List<String> SYMBOLS =
            List.of("( ) , . * <= >= <> != == => || ->> -> #>> #> !~* !~ ~* ~ ; / % + - < > = ^ [ ]".split(" "));

    private static final Pattern NUMBER = Pattern.compile("(?:\\d++\\.?+\\d*+|\\.\\d++)(?:[eE][+-]?\\d++)?+");

    private final String sql;
    private final List<SqlToken> tokens = new ArrayList<>();
    private int position;
    private boolean afterSpace;

    private SqlLexer(String sql) {
        this.sql = sql;
    }

    static List<SqlToken> tokenize(String sql) {
        SqlLexer lexer = new SqlLexer(sql);
        while (lexer.skipBlanks()) {
            lexer.tokens.add(lexer.readToken());
        }
        return lexer.tokens;
    }

    private boolean skipBlanks() {
        int start = position;
        while (position < sql.length()) {
            if (Character.isWhitespace(sql.charAt(position)) || Character.isSpaceChar(sql.charAt(position))) {
                position++;
            } else if (sql.startsWith("--", position)) {
                int end = sql.indexOf('\n', position);
                position = end < 0 ? sql.length() : end;
            } else if (sql.startsWith("/*", position)) {
                int end = sql.indexOf("*/", position + 2);
                if (end < 0) {
                    throw errorAt(position, 2, "A comment is not closed. End it with */.");
                }
                position = end + 2;
            } else {
                break;
            }
        }
        afterSpace = position > start;
        return position < sql.length();
    }

    private SqlToken readToken() {
        int start = position;
        char first = sql.charAt(position);
        if (first == '\'' || first == '"' || first == '`') {
            String text = readQuoted();
            return newToken(first == '\'' ? TokenKind.STRING : TokenKind.QUOTED_NAME, text, start);
        }
        if (sql.startsWith("::", position)) {
            return readCast();
        }
        if (first == '!' && endOfWord(position + 1) > position + 1) {
            position = endOfWord(position + 1);
            return newToken(TokenKind.VARIABLE, sql.substring(start + 1, position), start);
        }
        if (startsNumber(first)) {
            Matcher number = NUMBER.matcher(sql).region(position, sql.length());
            // Digits that run into letters are a name, such as 1st or 3d.
            if (number.lookingAt() && endOfWord(number.end()) == number.end()) {
                position = number.end();
                return newToken(TokenKind.NUMBER, number.group(), start);
            }
        }
        position = endOfWord(start);
        if (position > start) {
            String word = sql.substring(start, position);
            return new SqlToken(TokenKind.WORD, word.toLowerCase(Locale.ROOT), word, afterSpace, start, position);
        }
        for (String symbol : SYMBOLS) {
            if (symbol.charAt(0) == first && sql.startsWith(symbol, position)) {
                position += symbol.length();
                return new SqlToken(TokenKind.SYMBOL, symbol, symbol, afterSpace, start, position);
            }
        }
        throw errorAt(
                position,
                Character.charCount(sql.codePointAt(position)),
                "This character has no meaning outside quotes. Remove it, or quote the text or name.");
    }

    private boolean startsNumber(char first) {
        boolean followsName = !afterSpace
                && !tokens.isEmpty()
                && tokens.get(tokens.size() - 1).isName();
        return (first >= '0' && first <= '9') || (first == '.' && !followsName);
    }

    private SqlToken newToken(TokenKind kind, String text, int start) {
        return new SqlToken(kind, text, sql.substring(start, position), afterSpace, start, position);
    }

    private TarnException errorAt(int start, int length, String problem) {
        return SyntaxErrors.at(sql, start, start + length, problem);
    }

    private String readWord() {
        int start = position;
        position = endOfWord(position);
        return sql.substring(start, position).toLowerCase(Locale.ROOT);
    }

    private int endOfWord(int from) {
        int end = from;
        while (end < sql.length() && isWordPart(sql.codePointAt(end))) {
            end += Character.charCount(sql.codePointAt(end));
        }
        return end;
    }

    private static boolean isWordPart(int codePoint) {
        if (codePoint == '_' || Character.isLetterOrDigit(codePoint)) {
            return true;
        }
        int type = Character.getType(codePoint);
        return type == Character.NON_SPACING_MARK || type == Character.COMBINING_SPACING_MARK;
    }

    /** Reads to the closing quote. A doubled quote stands for one. */
    private String readQuoted() {
        int start = position;
        char quote = sql.charAt(position);
        do {
            position = sql.indexOf(quote, position + 1) + 1;
            if (position == 0) {
                throw errorAt(start, 1, "A quote is not closed. Write a quote inside text twice, as in 'O''Brien'.");
            }
        } while (position < sql.length() && sql.charAt(position) == quote);
        String text = sql.substring(start + 1, position - 1);
        return text.indexOf(quote) < 0
                ? text
                : text.replace(String.valueOf(quote).repeat(2), String.valueOf(quote));
    }

    private SqlToken readCast() {
        int colons = position;
        position += 2;
        skipBlanks();
        String name = readWord();
        if (name.isEmpty()) {
            throw errorAt(colons, 2, "'::' must be followed by the name of a type or cast, as in value::float(2).");
        }
        int afterName = position;
        if (!skipBlanks() || sql.charAt(position) != '(') {
            position = afterName;
            return new SqlToken(TokenKind.CAST, name, "", false, colons, position);
        }
        int start = ++position;
        for (int depth = 1; depth > 0; ) {
            if (position == sql.length()) {
                throw errorAt(start - 1, 1, "The parenthesis of ::" + name + " is not closed.");
            }
            char c = sql.charAt(position);
            if (c == '\'' || c == '"') {
                readQuoted();
            } else {
                depth += c == '(' ? 1 : c == ')' ? -1 : 0;
                position++;
            }
        }
        return new SqlToken(
                TokenKind.CAST, name, sql.substring(start, position - 1).strip(), false, colons, position);
    }
}
