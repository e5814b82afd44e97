package tarn.query.functions.format;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tarn.query.functions.support.FunctionErrors;

/** Prints numbers by the common patterns of PostgreSQL's {@code to_char}. */
final class NumberPattern {
    private static final int MAX_LENGTH = 1_000;
    private static final Pattern SHAPE =
            Pattern.compile("(FM)?(S|MI)?([90][90,]*)?(?:(\\.)([90]*))?(S|MI)?((?:[ %°]|\"[^\"]*\"){0,20})");

    private final boolean padded;
    private final String leadingSign;
    private final String whole;
    private final boolean hasPoint;
    private final String fraction;
    private final String trailingSign;
    private final String suffix;

    NumberPattern(String pattern) {
        int quote = pattern.contains("\"") ? pattern.indexOf('"') : pattern.length();
        Matcher parts = SHAPE.matcher(pattern.substring(0, quote)
                        .toUpperCase(Locale.ROOT)
                        .replace('D', '.')
                        .replace('G', ',')
                + pattern.substring(quote));
        if (pattern.length() > MAX_LENGTH || !parts.matches() || (group(parts, 3) + group(parts, 5)).isEmpty()) {
            throw FunctionErrors.invalid(FunctionErrors.quote(pattern)
                    + " is not a pattern for a number. Use FM, S, MI, 9, 0, commas and a point, as in 'FM9,990.00'.");
        }
        padded = parts.group(1) == null;
        leadingSign = group(parts, 2);
        whole = group(parts, 3);
        hasPoint = parts.group(4) != null;
        fraction = group(parts, 5);
        trailingSign = group(parts, 6);
        suffix = group(parts, 7).replace("\"", "");
    }

    String print(BigDecimal number) {
        BigDecimal rounded = number.setScale(fraction.length(), RoundingMode.HALF_UP);
        String plain = rounded.abs().toPlainString();
        int point = fraction.isEmpty() ? plain.length() : plain.indexOf('.');
        String digits = plain.startsWith("0.") ? "" : plain.substring(0, point);
        boolean fits = digits.length() <= whole.replace(",", "").length();
        String body = fits ? wholePart(digits) : whole.replaceAll("[90]", "#");
        String padding = padded ? " ".repeat(whole.length() - body.length()) : "";
        if (hasPoint) {
            body += (fraction.isEmpty() && padded ? "" : ".")
                    + (fits
                            ? fractionPart(plain.substring(Math.min(point + 1, plain.length())))
                            : "#".repeat(fraction.length()));
        }
        body = body.equals(".") ? "0." : body;
        boolean negative = rounded.signum() < 0;
        String before = leadingSign.isEmpty() && !trailingSign.isEmpty() ? "" : sign(leadingSign, negative);
        return (leadingSign.equals("MI") ? before + padding : padding + before)
                + body
                + (trailingSign.isEmpty() ? "" : sign(trailingSign, negative))
                + suffix;
    }

    /** Fills the pattern from the right, for as long as there are digits or zeros to show. */
    private String wholePart(String digits) {
        StringBuilder text = new StringBuilder();
        int firstZero = whole.contains("0") ? whole.indexOf('0') : whole.length();
        int left = digits.length();
        for (int at = whole.length() - 1; at >= 0 && (left > 0 || at >= firstZero); at--) {
            text.append(whole.charAt(at) == ',' ? ',' : left > 0 ? digits.charAt(--left) : '0');
        }
        return text.reverse().toString();
    }

    private String fractionPart(String digits) {
        int end = digits.length();
        while (!padded && end > fraction.lastIndexOf('0') + 1 && digits.charAt(end - 1) == '0') {
            end--;
        }
        return digits.substring(0, end);
    }

    private String sign(String keyword, boolean negative) {
        if (negative) {
            return "-";
        }
        return keyword.equals("S") ? "+" : padded ? " " : "";
    }

    private static String group(Matcher parts, int number) {
        return Objects.requireNonNullElse(parts.group(number), "");
    }
}
