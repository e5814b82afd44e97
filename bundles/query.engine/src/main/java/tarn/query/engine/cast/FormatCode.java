package tarn.query.engine.cast;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tarn.columns.compute.Values;

/** A code of {@code ::format}, in Python's notation: {@code :[[fill]align][sign][#][0][width][,][.digits][type]}. */
record FormatCode(
        String fill,
        String align,
        String sign,
        boolean prefixed,
        int width,
        String separator,
        int digits,
        String type) {
    private static final Pattern FORM =
            Pattern.compile(":?(?:(.)?([<>^=]))?([-+ ]?)(#?)(0?)(\\d*)([,_]?)(?:\\.(\\d+))?([bdeEfFgGosxX%]?)");
    private static final int USUAL_DIGITS = 6;
    private static final int LONGEST_PLAIN_FLOAT = 16;
    private static final int SMALLEST_PLAIN_EXPONENT = -4;

    static FormatCode parse(String code) {
        boolean braced = code.startsWith("{") && code.endsWith("}");
        Matcher parts = FORM.matcher(braced ? code.substring(1, code.length() - 1) : code);
        if (code.isEmpty() || !parts.matches()) {
            throw new CastFailure(
                    CastValues.quote(code) + " is not a format code. Use one such as :, :b :x :o :e :.3f or :08.3f");
        }
        boolean zeros = !parts.group(5).isEmpty();
        return new FormatCode(
                Objects.requireNonNullElse(parts.group(1), zeros ? "0" : " "),
                Objects.requireNonNullElse(parts.group(2), zeros ? "=" : ""),
                parts.group(3).replace("-", ""),
                !parts.group(4).isEmpty(),
                parts.group(6).isEmpty() ? 0 : StandardCasts.count(parts.group(6), StandardCasts.WIDEST, "a width"),
                parts.group(7),
                parts.group(8) == null
                        ? -1
                        : StandardCasts.count(parts.group(8), StandardCasts.MOST_DIGITS, "a number of digits"),
                parts.group(9));
    }

    String apply(Object value) {
        boolean plain = type.isEmpty() && separator.isEmpty() && sign.isEmpty() && !(value instanceof Number);
        if (plain || type.equals("s")) {
            String text = CastValues.text(value);
            int kept = digits < 0 ? text.length() : text.offsetByCodePoints(0, Math.min(digits, length(text)));
            return pad("", text.substring(0, kept), "<");
        }
        Number number = CastValues.number(value);
        String prefix = prefixed && radix() != 10 ? "0" + type : "";
        String lead = (number.doubleValue() < 0 ? "-" : sign) + prefix;
        String magnitude = magnitude(number);
        if (prefixed && type.matches("[eEfF%]") && digits == 0) {
            magnitude = magnitude.replaceFirst("^\\d+", "$0.");
        }
        // Zeros in front are digits, so they are grouped too.
        boolean zeros = fill.equals("0") && align.equals("=") && !separator.isEmpty();
        while (zeros && lead.length() + grouped(magnitude).length() < width) {
            magnitude = "0" + magnitude;
        }
        return pad(lead, grouped(magnitude), ">");
    }

    private int radix() {
        return switch (type) {
            case "b" -> 2;
            case "o" -> 8;
            case "x", "X" -> 16;
            default -> 10;
        };
    }

    private String magnitude(Number number) {
        BigDecimal size = CastValues.exact(number).abs();
        int places = digits < 0 ? USUAL_DIGITS : digits;
        return switch (type) {
            case "f", "F" -> size.setScale(places, RoundingMode.HALF_EVEN).toPlainString();
            case "%" ->
                size.movePointRight(2).setScale(places, RoundingMode.HALF_EVEN).toPlainString() + "%";
            case "e", "E" -> scientific(size, places);
            case "g", "G" -> general(significant(size, places), Math.max(1, places), 0);
            case "" -> {
                if (digits >= 0) {
                    yield general(significant(size, digits), Math.max(0, digits - 1), 1);
                }
                yield number instanceof Double real
                        ? general(new BigDecimal(Values.text(Math.abs(real))), LONGEST_PLAIN_FLOAT, 1)
                        : size.toPlainString();
            }
            default -> {
                if (size.stripTrailingZeros().scale() > 0) {
                    throw new CastFailure(":" + type + " needs a whole number, not " + CastValues.quote(number)
                            + ". Put ::int first");
                }
                String text = size.toBigInteger().toString(radix());
                yield type.equals("X") ? text.toUpperCase(Locale.ROOT) : text;
            }
        };
    }

    private static BigDecimal significant(BigDecimal size, int count) {
        return size.round(new MathContext(Math.max(1, count), RoundingMode.HALF_EVEN));
    }

    private static int exponent(BigDecimal size) {
        return size.signum() == 0 ? 0 : size.precision() - size.scale() - 1;
    }

    /** Without trailing zeros, and with an exponent only if the number is tiny or has too many whole digits. */
    private String general(BigDecimal size, int mostWholeDigits, int fewestPlaces) {
        BigDecimal bare = size.stripTrailingZeros();
        int exponent = exponent(bare);
        if (exponent < SMALLEST_PLAIN_EXPONENT || exponent >= mostWholeDigits) {
            return scientific(bare, bare.precision() - 1);
        }
        BigDecimal plain = bare.setScale(Math.max(fewestPlaces, bare.scale()), RoundingMode.UNNECESSARY);
        return plain.toPlainString();
    }

    private String scientific(BigDecimal size, int places) {
        BigDecimal rounded = significant(size, places + 1);
        int exponent = exponent(rounded);
        return rounded.movePointLeft(exponent)
                        .setScale(places, RoundingMode.HALF_EVEN)
                        .toPlainString()
                + (type.matches("[EG]") ? "E" : "e")
                + String.format(Locale.ROOT, "%+03d", exponent);
    }

    private String grouped(String number) {
        int end = 0;
        while (end < number.length() && Character.digit(number.charAt(end), radix()) >= 0) {
            end++;
        }
        int size = radix() == 10 ? 3 : 4;
        StringBuilder text = new StringBuilder(number);
        for (int at = end - size; at > 0; at -= size) {
            text.insert(at, separator);
        }
        return text.toString();
    }

    private String pad(String lead, String body, String usualAlign) {
        int spare = Math.max(0, width - lead.length() - length(body));
        return switch (align.isEmpty() ? usualAlign : align) {
            case "<" -> lead + body + fill.repeat(spare);
            case "^" -> fill.repeat(spare / 2) + lead + body + fill.repeat(spare - spare / 2);
            case "=" -> lead + fill.repeat(spare) + body;
            default -> fill.repeat(spare) + lead + body;
        };
    }

    private static int length(String text) {
        return text.codePointCount(0, text.length());
    }
}
