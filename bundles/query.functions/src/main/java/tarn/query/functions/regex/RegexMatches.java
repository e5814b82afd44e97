package tarn.query.functions.regex;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import org.jspecify.annotations.Nullable;
import tarn.query.functions.support.CodePoints;
import tarn.query.functions.support.FunctionErrors;

/** Steps through the matches of a pattern in a text. */
final class RegexMatches {
    private final Matcher matcher;
    private final String text;
    private int from;

    /** @param start the position of the character to start at, from 1 */
    RegexMatches(Pattern pattern, String text, long start) {
        if (start < 1) {
            throw FunctionErrors.invalid("The start of a search counts from 1.");
        }
        this.text = text;
        matcher = pattern.matcher(MeteredText.of(text));
        from = start - 1 > CodePoints.count(text) ? text.length() + 1 : CodePoints.offset(text, start - 1);
    }

    /** Moves to the next match. After an empty one it skips a whole code point, where RE2/J would skip half. */
    boolean next() {
        if (from > text.length() || !matcher.find(from)) {
            return false;
        }
        from = matcher.end();
        if (matcher.start() == from) {
            from += from == text.length() ? 1 : Character.charCount(text.codePointAt(from));
        }
        return true;
    }

    int start() {
        return matcher.start();
    }

    int end() {
        return matcher.end();
    }

    /** What a group matched, and for 0 the whole match. Null if it took no part, or the pattern has no such group. */
    @Nullable
    String group(long number) {
        return number > matcher.groupCount() ? null : matcher.group((int) number);
    }
}
