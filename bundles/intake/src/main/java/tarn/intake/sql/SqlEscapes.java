package tarn.intake.sql;

import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Resolves the backslash escapes of dumps. */
final class SqlEscapes {
    private static final Pattern IN_COPY = Pattern.compile("(?s)\\\\([0-7]{1,3}|x\\p{XDigit}{1,2}|.)");
    private static final Pattern IN_STRING =
            Pattern.compile("(?s)\\\\([0-7]{1,3}|x\\p{XDigit}{1,2}|u\\p{XDigit}{4}|U\\p{XDigit}{8}|.)");
    private static final Pattern IN_UNISTR =
            Pattern.compile("\\\\(\\\\|u?\\p{XDigit}{4}|\\+\\p{XDigit}{6}|U\\p{XDigit}{8})");
    private static final int LAST_ASCII = 0x7F;

    private SqlEscapes() {}

    /** Those of a COPY's text, or of an {@code E'…'} string, which also has escapes for Unicode. */
    static String ofPostgres(String text, boolean inString, long line) {
        return resolve(text, inString ? IN_STRING : IN_COPY, escape -> {
            char first = escape.charAt(0);
            boolean octal = first >= '0' && first <= '7';
            if (!octal && escape.length() == 1) {
                int control = (inString ? "bfnrt" : "bfnrtv").indexOf(first);
                return control < 0 ? escape : "\b\f\n\r\t\u000B".substring(control, control + 1);
            }
            long code = octal ? Long.parseLong(escape, 8) : Long.parseLong(escape.substring(1), 16);
            if (code > LAST_ASCII && (octal || first == 'x')) {
                throw SqlFileScanner.invalid(
                        line, "'\\" + escape + "' is a byte of a character; write the character itself", null);
            }
            return character(code, line);
        });
    }

    /** Those of {@code unistr()}, in which newer versions of SQLite dump control characters. */
    static String ofUnistr(String text, long line) {
        return resolve(
                text,
                IN_UNISTR,
                escape -> escape.equals("\\")
                        ? escape
                        : character(Long.parseLong(escape.replaceFirst("[uU+]", ""), 16), line));
    }

    static String character(long code, long line) {
        if (code < 0 || code > Character.MAX_CODE_POINT) {
            throw SqlFileScanner.invalid(line, code + " is not the code of a character", null);
        }
        return Character.toString((int) code);
    }

    private static String resolve(String text, Pattern escapes, UnaryOperator<String> meaning) {
        return text.indexOf('\\') < 0
                ? text
                : escapes.matcher(text).replaceAll(escape -> Matcher.quoteReplacement(meaning.apply(escape.group(1))));
    }
}
