package tarn.query.functions.format;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import tarn.columns.time.Timestamps;
import tarn.query.functions.support.FunctionErrors;

/** Prints a number of seconds by a pattern of {@code to_char}. The largest field takes all that is above it. */
final class DurationPattern {
    private static final Map<TimePatternField, Long> MICROS = Map.of(
            TimePatternField.DD,
            Timestamps.DAY,
            TimePatternField.HH24,
            Timestamps.HOUR,
            TimePatternField.MI,
            Timestamps.MINUTE,
            TimePatternField.SS,
            Timestamps.SECOND);

    private final List<TimePatternPart> parts;

    DurationPattern(String pattern) {
        parts = TimePatternPart.parse(pattern);
        for (TimePatternPart part : parts) {
            TimePatternField field = part.number();
            if (!part.keyword().isEmpty()
                    && (field == null
                            || !part.suffix().isEmpty()
                            || (!field.isFraction() && !MICROS.containsKey(field)))) {
                throw FunctionErrors.invalid("A length of time has no field "
                        + FunctionErrors.quote(part.text() + part.suffix()) + ". Use DD, HH24, MI, SS, MS or US.");
            }
        }
    }

    /** Whether a pattern is one for a length of time, rather than for a number. */
    static boolean fits(String pattern) {
        return TimePatternPart.parse(pattern).stream()
                .anyMatch(part ->
                        part.keyword().startsWith("HH") || part.keyword().equals("SS"));
    }

    String print(BigDecimal seconds) {
        BigInteger micros = seconds.abs()
                .movePointRight(6)
                .setScale(0, RoundingMode.HALF_UP)
                .toBigInteger();
        StringBuilder text = new StringBuilder(seconds.signum() < 0 ? "-" : "");
        for (TimePatternPart part : parts) {
            TimePatternField field = part.number();
            text.append(
                    field == null
                            ? part.text()
                            : TimePatternPrinter.digits(
                                    part, field, valueOf(field, micros).toString()));
        }
        return text.toString();
    }

    private BigInteger valueOf(TimePatternField field, BigInteger micros) {
        long unit = MICROS.getOrDefault(field, (long) Math.pow(10, 6 - field.digits()));
        return parts.stream()
                .map(TimePatternPart::number)
                .filter(Objects::nonNull)
                .map(other -> MICROS.getOrDefault(other, 0L))
                .filter(larger -> larger > unit)
                .min(Comparator.naturalOrder())
                .map(larger -> micros.mod(BigInteger.valueOf(larger)))
                .orElse(micros)
                .divide(BigInteger.valueOf(unit));
    }
}
