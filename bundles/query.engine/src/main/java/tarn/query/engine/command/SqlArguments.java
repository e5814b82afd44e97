package tarn.query.engine.command;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.Variables;
import tarn.kit.Options;
import tarn.kit.command.CommandTokenizer;
import tarn.kit.schema.IdentifierRules;

/** The arguments of {@code sql}: a database, options, and a statement with or without quotes. */
record SqlArguments(String dbms, Options options, String statement) {
    private static final Pattern STATEMENT_START = Pattern.compile(
            "(?i)(?:select|with|values|insert|update|delete|create|drop|alter|truncate|merge|explain|pragma)\\b(?!\\s*=)|[\"'(]|![\\w-]+\\s*$|--|/\\*");

    static SqlArguments parse(String arguments, Variables variables) {
        String text = arguments.strip();
        int afterDbms = text.isEmpty() ? 0 : CommandTokenizer.endOfWord(text, 0);
        int start = startOfStatement(text, afterDbms);
        if (start == text.length()) {
            throw new TarnException(
                    ErrorCode.BAD_SYNTAX,
                    "A database and a statement are needed. Write: sql <dbms> [option=value and …] \"select …\"");
        }
        return new SqlArguments(
                IdentifierRules.database(CommandTokenizer.value(text.substring(0, afterDbms), variables)),
                Options.parse(text.substring(afterDbms, start), variables),
                unquoteStatement(text.substring(start), variables));
    }

    /**
     * Skips the options one word at a time. The command tokenizer must not read the SQL, whose quoting rules differ.
     */
    private static int startOfStatement(String text, int from) {
        Matcher statement = STATEMENT_START.matcher(text);
        int position = from;
        boolean expectingValue = false;
        while (position < text.length()) {
            if (Character.isWhitespace(text.charAt(position))) {
                position++;
            } else if (!expectingValue
                    && statement.region(position, text.length()).lookingAt()) {
                break;
            } else {
                position = CommandTokenizer.endOfWord(text, position);
                expectingValue = text.charAt(position - 1) == '=';
            }
        }
        return position;
    }

    /** A backslash is ordinary text in SQL, so only one before the enclosing quote character is an escape. */
    private static String unquoteStatement(String text, Variables variables) {
        if (text.startsWith("!")) {
            return CommandTokenizer.value(text, variables);
        }
        String quote = text.substring(0, 1);
        if (!quote.equals("\"") && !quote.equals("'")) {
            return text;
        }
        int end = text.lastIndexOf(quote);
        String rest = text.substring(end + 1).strip();
        if (end == 0 || !(rest.isEmpty() || rest.equals(";"))) {
            throw new TarnException(
                    ErrorCode.BAD_SYNTAX,
                    "The statement must end with the quote that it begins with. Options go before it.");
        }
        return text.substring(1, end).replace("\\" + quote, quote);
    }
}
