package tarn.query.functions.result;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tarn.columns.cast.CastException;
import tarn.columns.cast.CastValues;
import tarn.columns.vector.ScalarValues;

/**
 * The argument of {@code ::format}, in Python's notation: {@code :[[fill]align][sign][#][0][width][,][.digits][type]}.
 */
record PythonFormatSpec(
        String fill,
        String align,
        String sign,
        boolean alternateForm,
        int width,
        String separator,
        int precision,
        String type) {
    private static final Pattern SPEC =
            Pattern.compile(":?(?:(.)?([<>^=]))?([-+ ]?)(#?)(0?)(\\d*)([,_]?)(?:\\.(\\d+))?([bdeEfFgGosxX%]?)");
    private static final int DEFAULT_PRECISION = 6;
    private static final int MAX_PLAIN_DIGITS = 16;
    private static final int MIN_PLAIN_EXPONENT = -4;

    static PythonFormatSpec parse(String code) {
        boolean braced = code.startsWith("{") && code.endsWith("}");
        Matcher parts = SPEC.matcher(braced ? code.substring(1, code.length() - 1) : code);
        if (code.isEmpty() || !parts.matches()) {
            throw new CastException(
                    CastValues.quote(code) + " is not a format code. Use one such as :, :b :x :o :e :.3f or :08.3f");
        }
        boolean zeros = !parts.group(5).isEmpty();
        return new PythonFormatSpec(
                Objects.requireNonNullElse(parts.group(1), zeros ? "0" : " "),
                Objects.requireNonNullElse(parts.group(2), zeros ? "=" : ""),
                parts.group(3).replace("-", ""),
                !parts.group(4).isEmpty(),
                parts.group(6).isEmpty() ? 0 : ValueCasts.parseCount(parts.group(6), ValueCasts.MAX_WIDTH, "a width"),
                parts.group(7),
                parts.group(8) == null
                        ? -1
                        : ValueCasts.parseCount(parts.group(8), ValueCasts.MAX_DIGITS, "a number of digits"),
                parts.group(9));
    }

    String format(Object value) {
        boolean asText = type.isEmpty() && separator.isEmpty() && sign.isEmpty() && !(value instanceof Number);
        if (asText || type.equals("s")) {
            String text = CastValues.text(value);
            int kept = precision < 0 ? text.length() : text.offsetByCodePoints(0, Math.min(precision, length(text)));
            return pad("", text.substring(0, kept), "<");
        }
        Number number = CastValues.requireNumber(value);
        String prefix = alternateForm && radix() != 10 ? "0" + type : "";
        String signAndPrefix = (number.doubleValue() < 0 ? "-" : sign) + prefix;
        String magnitude = formatMagnitude(number);
        if (alternateForm && type.matches("[eEfF%]") && precision == 0) {
            magnitude = magnitude.replaceFirst("^\\d+", "$0.");
        }
        // Leading zeros count as digits, so they are grouped too.
        boolean zeros = fill.equals("0") && align.equals("=") && !separator.isEmpty();
        while (zeros && signAndPrefix.length() + groupDigits(magnitude).length() < width) {
            magnitude = "0" + magnitude;
        }
        return pad(signAndPrefix, groupDigits(magnitude), ">");
    }

    private int radix() {
        return switch (type) {
            case "b" -> 2;
            case "o" -> 8;
            case "x", "X" -> 16;
            default -> 10;
        };
    }

    private String formatMagnitude(Number number) {
        BigDecimal size = CastValues.exactDecimal(number).abs();
        int places = precision < 0 ? DEFAULT_PRECISION : precision;
        return switch (type) {
            case "f", "F" -> size.setScale(places, RoundingMode.HALF_EVEN).toPlainString();
            case "%" ->
                size.movePointRight(2).setScale(places, RoundingMode.HALF_EVEN).toPlainString() + "%";
            case "e", "E" -> formatScientific(size, places);
            case "g", "G" -> formatGeneral(roundToSignificant(size, places), Math.max(1, places), 0);
            case "" -> {
                if (precision >= 0) {
                    yield formatGeneral(roundToSignificant(size, precision), Math.max(0, precision - 1), 1);
                }
                yield number instanceof Double real
                        ? formatGeneral(new BigDecimal(ScalarValues.formatDouble(Math.abs(real))), MAX_PLAIN_DIGITS, 1)
                        : size.toPlainString();
            }
            default -> {
                if (size.stripTrailingZeros().scale() > 0) {
                    throw new CastException(":" + type + " needs a whole number, not " + CastValues.quote(number)
                            + ". Put ::int first");
                }
                String text = size.toBigInteger().toString(radix());
                yield type.equals("X") ? text.toUpperCase(Locale.ROOT) : text;
            }
        };
    }

    private static BigDecimal roundToSignificant(BigDecimal size, int count) {
        return size.round(new MathContext(Math.max(1, count), RoundingMode.HALF_EVEN));
    }

    private static int exponent(BigDecimal size) {
        return size.signum() == 0 ? 0 : size.precision() - size.scale() - 1;
    }

    /**
     * Formats without trailing zeros, and with an exponent only if the number is tiny or has too many integer digits.
     */
    private String formatGeneral(BigDecimal size, int maxIntegerDigits, int minPlaces) {
        BigDecimal stripped = size.stripTrailingZeros();
        int exponent = exponent(stripped);
        if (exponent < MIN_PLAIN_EXPONENT || exponent >= maxIntegerDigits) {
            return formatScientific(stripped, stripped.precision() - 1);
        }
        BigDecimal plain = stripped.setScale(Math.max(minPlaces, stripped.scale()), RoundingMode.UNNECESSARY);
        return plain.toPlainString();
    }

    private String formatScientific(BigDecimal size, int places) {
        BigDecimal rounded = roundToSignificant(size, places + 1);
        int exponent = exponent(rounded);
        return rounded.movePointLeft(exponent)
                        .setScale(places, RoundingMode.HALF_EVEN)
                        .toPlainString()
                + (type.matches("[EG]") ? "E" : "e")
                + String.format(Locale.ROOT, "%+03d", exponent);
    }

    private String groupDigits(String number) {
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

    private String pad(String signAndPrefix, String body, String defaultAlign) {
        int padding = Math.max(0, width - signAndPrefix.length() - length(body));
        return switch (align.isEmpty() ? defaultAlign : align) {
            case "<" -> signAndPrefix + body + fill.repeat(padding);
            case "^" -> fill.repeat(padding / 2) + signAndPrefix + body + fill.repeat(padding - padding / 2);
            case "=" -> signAndPrefix + fill.repeat(padding) + body;
            default -> fill.repeat(padding) + signAndPrefix + body;
        };
    }

    private static int length(String text) {
        return text.codePointCount(0, text.length());
    }
}
