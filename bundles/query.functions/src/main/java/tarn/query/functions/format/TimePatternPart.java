package tarn.query.functions.format;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tarn.query.functions.support.FunctionErrors;

/**
 * One piece of a pattern of {@code to_char} or {@code to_timestamp}.
 *
 * @param text the keyword as it is written, or the text to copy
 * @param keyword in upper case; empty for text to copy
 * @param number the keyword's field, if it is a number
 * @param padded false after {@code FM}, and after {@code TM}, whose language is always English
 * @param suffix {@code TH} or {@code th} for an ordinal number; otherwise empty
 */
record TimePatternPart(
        String text, String keyword, @Nullable TimePatternField number, boolean padded, String suffix) {
    private static final int MAX_PATTERN_LENGTH = 1_000;
    private static final List<String> WORDS = List.of(
            "MONTH", "MON", "DAY", "DY", "AM", "PM", "A.M.", "P.M.", "TZH", "TZM", "TZ", "OF", "AD", "BC", "A.D.",
            "B.C.", "RM", "Y,YYY");
    private static final Pattern PART = Pattern.compile(
            "(FM|fm|(?:TM|tm)(?=(?i:mon|day|dy)))?(?:(" + spellings(WORDS.stream()) + "|Month|Mon|Day|Dy)|("
                    + spellings(Arrays.stream(TimePatternField.values()).map(Enum::name))
                    + ")(TH|th)?)|\"([^\"]*)\"?|FX|fx|\\\\(\")|(.)",
            Pattern.DOTALL);

    static List<TimePatternPart> parse(String pattern) {
        if (pattern.length() > MAX_PATTERN_LENGTH) {
            throw FunctionErrors.invalid("A time's pattern may have at most 1,000 characters.");
        }
        return PART.matcher(pattern).results().map(TimePatternPart::of).toList();
    }

    private static TimePatternPart of(MatchResult part) {
        String text = IntStream.of(2, 3, 5, 6, 7)
                .mapToObj(part::group)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse("");
        String keyword = part.group(2) == null && part.group(3) == null ? "" : text.toUpperCase(Locale.ROOT);
        return new TimePatternPart(
                text,
                keyword,
                part.group(3) == null ? null : TimePatternField.valueOf(keyword),
                part.group(1) == null,
                Objects.requireNonNullElse(part.group(4), ""));
    }

    private static String spellings(Stream<String> keywords) {
        return keywords.map(word -> Pattern.quote(word) + "|" + Pattern.quote(word.toLowerCase(Locale.ROOT)))
                .collect(Collectors.joining("|"));
    }
}
