package tarn.kit.command;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.node.Variables;

/** Splits a command's arguments at white space that is outside quotes and brackets. */
public final class CommandTokenizer {
    private static final Pattern VARIABLE = Pattern.compile("!!?([\\p{L}_][\\p{L}\\p{N}_]*)(.*)", Pattern.DOTALL);

    /** A quote after any other character is an apostrophe, as in O'Brien. */
    private static final String BEFORE_QUOTE = "=([{,:<>";

    private CommandTokenizer() {}

    /** A word as typed, and its position in the text. */
    public record CommandWord(String text, int start, int end) {
        public boolean is(String keyword) {
            return text.equalsIgnoreCase(keyword);
        }
    }

    public static List<CommandWord> split(String text) {
        List<CommandWord> words = new ArrayList<>();
        int at = 0;
        while (at < text.length()) {
            if (Character.isWhitespace(text.charAt(at))) {
                at++;
            } else {
                int end = endOfWord(text, at);
                words.add(new CommandWord(text.substring(at, end), at, end));
                at = end;
            }
        }
        return words;
    }

    /** The {@linkplain #value values} of all the words. */
    public static List<String> values(String text, Variables variables) {
        return split(text).stream().map(word -> value(word.text(), variables)).toList();
    }

    /** The value of a word: the text inside its quotes, or else the word with a leading {@code !name} looked up. */
    public static String value(String word, Variables variables) {
        return value(word, variables, false);
    }

    /**
     * The value of a word that may name a secret.
     *
     * @param secretExpected whether {@code !name} may be a secret, provided that it is the entire word
     */
    public static String value(String word, Variables variables, boolean secretExpected) {
        if (isQuoted(word)) {
            return unquote(word);
        }
        Matcher variable = word.startsWith("!") ? VARIABLE.matcher(word) : null;
        if (variable == null || !variable.matches()) {
            return word;
        }
        String name = variable.group(1);
        return (secretExpected && variable.group(2).isEmpty() ? variables.findSecret(name) : variables.find(name))
                        .orElseThrow(() -> new TarnException(
                                ErrorCode.BAD_OPTION,
                                "!" + name + " is not set."
                                        + SpellingSuggester.hint(
                                                name, variables.all().keySet()) + " Set it with: " + name
                                        + " = value"))
                + variable.group(2);
    }

    public static boolean isQuoted(String word) {
        return word.length() > 1 && isQuote(word.charAt(0)) && closingQuote(word, 0) == word.length() - 1;
    }

    /**
     * Removes the quotes of a quoted word. A backslash escapes that kind of quote or a backslash, and is otherwise
     * text.
     */
    public static String unquote(String word) {
        return isQuoted(word)
                ? word.substring(1, word.length() - 1).replaceAll("\\\\([\\\\" + word.charAt(0) + "])", "$1")
                : word;
    }

    /** Quotes any text as one word whose {@linkplain #value value} is that text. */
    public static String quote(String text) {
        return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }

    /** The index just past the word that begins at {@code start}. */
    public static int endOfWord(String text, int start) {
        int depth = 0;
        int at = start;
        while (at < text.length() && (depth > 0 || !Character.isWhitespace(text.charAt(at)))) {
            char c = text.charAt(at);
            if (isQuote(c) && (at == start || opensQuote(text.charAt(at - 1)))) {
                int closing = closingQuote(text, at);
                if (closing < 0) {
                    throw unclosed("A " + c + " quote");
                }
                at = closing;
            } else if (c == '(' || c == '[' || c == '{') {
                depth++;
            } else if (depth > 0 && (c == ')' || c == ']' || c == '}')) {
                depth--;
            }
            at++;
        }
        if (depth > 0) {
            throw unclosed("A bracket");
        }
        return at;
    }

    /** Does not repeat the text, which may hold a password. */
    private static TarnException unclosed(String what) {
        return new TarnException(
                ErrorCode.BAD_SYNTAX, what + " in the command is never closed. Close it, or put the value in quotes.");
    }

    /**
     * The index of the quote that closes the one at {@code at}; -1 if there is no quote there, or it is never closed.
     */
    public static int closingQuoteAt(String text, int at) {
        return at < text.length() && isQuote(text.charAt(at)) ? closingQuote(text, at) : -1;
    }

    private static boolean isQuote(char c) {
        return c == '"' || c == '\'';
    }

    static boolean opensQuote(char before) {
        return Character.isWhitespace(before) || BEFORE_QUOTE.indexOf(before) >= 0;
    }

    private static int closingQuote(String text, int opening) {
        int at = opening + 1;
        while (at < text.length() && text.charAt(at) != text.charAt(opening)) {
            at += text.charAt(at) == '\\' ? 2 : 1;
        }
        return at < text.length() ? at : -1;
    }
}
