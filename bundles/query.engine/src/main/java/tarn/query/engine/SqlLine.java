package tarn.query.engine;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.Variables;
import tarn.kit.Names;
import tarn.kit.Options;
import tarn.kit.Words;

/** The arguments of {@code sql}: a database, options, and a statement with or without quotes. */
record SqlLine(String dbms, Options options, String statement) {
    private static final Pattern STATEMENT = Pattern.compile(
            "(?i)(?:select|with|insert|update|delete|create|drop|alter|explain|pragma)\\b(?!\\s*=)|[\"'(]|![\\w-]+\\s*$|--|/\\*");

    static SqlLine parse(String arguments, Variables variables) {
        String text = arguments.strip();
        int afterDbms = text.isEmpty() ? 0 : Words.endOfWord(text, 0);
        int start = startOfStatement(text, afterDbms);
        if (start == text.length()) {
            throw new TarnException(
                    ErrorCode.BAD_SYNTAX,
                    "A database and a SELECT are needed. Write: sql <dbms> [option=value and …] \"select …\"");
        }
        return new SqlLine(
                Names.database(Words.value(text.substring(0, afterDbms), variables)),
                Options.parse(text.substring(afterDbms, start), variables),
                unquoted(text.substring(start), variables));
    }

    /** Words are taken one at a time, since SQL's quotes and brackets are not those of commands. */
    private static int startOfStatement(String text, int from) {
        Matcher statement = STATEMENT.matcher(text);
        int at = from;
        boolean valueDue = false;
        while (at < text.length()) {
            if (Character.isWhitespace(text.charAt(at))) {
                at++;
            } else if (!valueDue && statement.region(at, text.length()).lookingAt()) {
                break;
            } else {
                at = Words.endOfWord(text, at);
                valueDue = text.charAt(at - 1) == '=';
            }
        }
        return at;
    }

    /** Backslashes are text in SQL, so only an escaped outer quote is read as an escape. */
    private static String unquoted(String typed, Variables variables) {
        if (typed.startsWith("!")) {
            return Words.value(typed, variables);
        }
        String quote = typed.substring(0, 1);
        if (!quote.equals("\"") && !quote.equals("'")) {
            return typed;
        }
        int end = typed.lastIndexOf(quote);
        String rest = typed.substring(end + 1).strip();
        if (end == 0 || !(rest.isEmpty() || rest.equals(";"))) {
            throw new TarnException(
                    ErrorCode.BAD_SYNTAX,
                    "The statement must end with the quote that it begins with. Options go before it.");
        }
        return typed.substring(1, end).replace("\\" + quote, quote);
    }
}
