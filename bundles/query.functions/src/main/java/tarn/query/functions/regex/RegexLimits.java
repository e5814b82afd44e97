package tarn.query.functions.regex;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tarn.query.functions.support.FunctionErrors;

/**
 * Refuses a pattern before RE2/J compiles it. The library writes out every counted repeat, and recurses over the
 * result, so a short pattern could fill the heap or the stack.
 */
final class RegexLimits {
    private static final int MAX_SIZE = 1_000;
    private static final int MAX_GROUPS = 100;
    private static final Pattern COUNT = Pattern.compile("\\{(\\d{1,9})(?:,(\\d{0,9}))?}");
    private static final Pattern FLAGS = Pattern.compile("\\(\\?[a-zA-Z-]*\\)");
    private static final Pattern NAMED_CLASS = Pattern.compile("\\[:\\^?[a-z]+:]");
    private static final Pattern IGNORES_CASE = Pattern.compile("\\(\\?[a-zA-Z]*i");
    private static final Pattern HEX = Pattern.compile("\\\\x\\{0*([0-9a-fA-F]{1,6})}");

    /**
     * RE2/J never finishes looking for the other cases of these old Cyrillic letters.
     */
    private static final int FIRST_UNFOLDABLE = 0x1C80;

    private static final int LAST_UNFOLDABLE = 0x1C88;

    private RegexLimits() {}

    static void check(String pattern, boolean ignoresCase) {
        if (pattern.length() > 10 * MAX_SIZE || size(pattern) > MAX_SIZE) {
            throw FunctionErrors.invalid(
                    "The regular expression " + FunctionErrors.quote(pattern)
                            + " is too large: with its repeats written out, it may have 1,000 items and 100 groups. Use + or * in place of large counts.");
        }
        if ((ignoresCase || IGNORES_CASE.matcher(pattern).find()) && mayFoldForever(pattern)) {
            throw FunctionErrors.invalid(
                    "A regular expression that ignores case cannot have the characters U+1C80 to U+1C88, or a range that may hold them. Match lower(text) without the flag.");
        }
    }

    /** The number of items once repeats are written out, or more than the limit. */
    private static long size(String pattern) {
        Deque<Long> enclosing = new ArrayDeque<>();
        Matcher count = COUNT.matcher(pattern);
        Matcher flags = FLAGS.matcher(pattern);
        long size = 0;
        long lastItem = 0;
        int groups = 0;
        int at = 0;
        while (at < pattern.length() && size <= MAX_SIZE) {
            int end = endOfItem(pattern, at);
            if (flags.region(at, pattern.length()).lookingAt()) {
                // Flags are no item, so a count after them applies to the item before them.
                end = flags.end();
            } else if (pattern.charAt(at) == '(') {
                enclosing.push(size++);
                size += ++groups > MAX_GROUPS ? MAX_SIZE : 0;
            } else if (pattern.charAt(at) == ')' && !enclosing.isEmpty()) {
                lastItem = size - enclosing.pop();
            } else if (count.region(at, pattern.length()).lookingAt()) {
                String most = count.group(2) == null || count.group(2).isEmpty() ? count.group(1) : count.group(2);
                long extra = lastItem * Math.max(0, Long.parseLong(most) - 1);
                size += extra;
                lastItem += extra;
                end = count.end();
            } else {
                size += pattern.startsWith("\\Q", at) ? end - at : 1;
                lastItem = "*+?".indexOf(pattern.charAt(at)) >= 0 || pattern.startsWith("\\Q", at) ? lastItem + 1 : 1;
            }
            at = end;
        }
        return size;
    }

    private static int endOfItem(String pattern, int at) {
        if (pattern.startsWith("\\Q", at)) {
            return after(pattern, "\\E", at);
        }
        if (pattern.charAt(at) == '\\') {
            boolean braced = pattern.startsWith("{", at + 2) && "xpP".indexOf(pattern.charAt(at + 1)) >= 0;
            return braced ? after(pattern, "}", at) : at + 2;
        }
        if (pattern.charAt(at) != '[') {
            return at + 1;
        }
        Matcher named = NAMED_CLASS.matcher(pattern);
        int first = pattern.startsWith("[^", at) ? at + 2 : at + 1;
        int end = first;
        while (end < pattern.length() && (pattern.charAt(end) != ']' || end == first)) {
            end = named.region(end, pattern.length()).lookingAt()
                    ? named.end()
                    : end + (pattern.charAt(end) == '\\' ? 2 : 1);
        }
        return end + 1;
    }

    private static int after(String pattern, String closing, int from) {
        int found = pattern.indexOf(closing, from);
        return found < 0 ? pattern.length() : found + closing.length();
    }

    private static boolean mayFoldForever(String pattern) {
        for (int at = 0; at < pattern.length(); at = endOfItem(pattern, at)) {
            String item = pattern.substring(at, Math.min(endOfItem(pattern, at), pattern.length()));
            int[] characters = HEX.matcher(item)
                    .replaceAll(RegexLimits::unescape)
                    .codePoints()
                    .toArray();
            for (int i = 0; i < characters.length; i++) {
                int low =
                        item.startsWith("[") && i >= 2 && characters[i - 1] == '-' ? characters[i - 2] : characters[i];
                if (characters[i] >= FIRST_UNFOLDABLE && Math.min(low, characters[i]) <= LAST_UNFOLDABLE) {
                    return true;
                }
            }
        }
        return false;
    }

    private static String unescape(MatchResult hex) {
        return Matcher.quoteReplacement(
                Character.toString(Math.min(Integer.parseInt(hex.group(1), 16), Character.MAX_CODE_POINT)));
    }
}
