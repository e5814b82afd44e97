package tarn.kit.command;

import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads the text between the parentheses of a cast such as {@code ::replace(old by new)}. Quotes are optional there.
 */
public final class CastArguments {
    private static final Pattern BY = Pattern.compile("(?i)\\sby(?:\\s|$)");

    private CastArguments() {}

    public static String unquote(String argument) {
        return endOfQuote(argument, 0) == argument.length()
                ? argument.substring(1, argument.length() - 1)
                        .replace(argument.substring(0, 1).repeat(2), argument.substring(0, 1))
                : argument;
    }

    /** The index after the quoted text that starts here; -1 if none starts, or it is not closed. */
    public static int endOfQuote(String text, int start) {
        if (!text.startsWith("'", start) && !text.startsWith("\"", start)) {
            return -1;
        }
        char quote = text.charAt(start);
        int end = start;
        do {
            end = text.indexOf(quote, end + 1) + 1;
        } while (end > 0 && end < text.length() && text.charAt(end) == quote);
        return end == 0 ? -1 : end;
    }

    /** The two texts of {@code old by new}; empty if it has another form. */
    public static Optional<Map.Entry<String, String>> replacement(String rawArgument) {
        String argument = unquote(rawArgument);
        Matcher by = BY.matcher(argument);
        return by.find(Math.max(0, endOfQuote(argument, 0)))
                ? Optional.of(Map.entry(
                        unquote(argument.substring(0, by.start()).strip()),
                        unquote(argument.substring(by.end()).strip())))
                : Optional.empty();
    }
}
