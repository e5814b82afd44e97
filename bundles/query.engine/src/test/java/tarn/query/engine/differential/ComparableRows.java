package tarn.query.engine.differential;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A result in which each value is spelled the same, whichever database gave it. */
record ComparableRows(List<String> rows) {
    private static final Pattern TIME = Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)[T ](\\d\\d:\\d\\d:\\d\\d)(\\.0+)?Z?");

    static ComparableRows of(List<List<@Nullable Object>> rows) {
        return new ComparableRows(rows.stream()
                .map(row -> row.stream().map(ComparableRows::spell).collect(Collectors.joining("|")))
                .toList());
    }

    static ComparableRows of(JsonNode records) {
        return of(records.valueStream()
                .map(row -> row.valueStream().map(ComparableRows::valueOf).toList())
                .toList());
    }

    private static @Nullable Object valueOf(JsonNode value) {
        return value.isNumber()
                ? value.numberValue()
                : value.isBoolean() ? (Object) value.asBoolean() : value.textValue();
    }

    /** Numbers are cut to six decimals. The nudge keeps exact values away from where the last digit would turn. */
    private static String spell(@Nullable Object value) {
        if (value instanceof Boolean truth) {
            return spell(truth ? 1 : 0);
        }
        if (value instanceof Number number) {
            double real = number.doubleValue();
            return Double.isNaN(real)
                    ? "null"
                    : BigDecimal.valueOf(real + 1.234_567e-7)
                            .setScale(6, RoundingMode.HALF_UP)
                            .stripTrailingZeros()
                            .toPlainString();
        }
        return value == null ? "null" : "'" + TIME.matcher(value.toString()).replaceAll("$1 $2") + "'";
    }

    /** How another result differs from this one; empty if it does not. */
    Optional<String> difference(ComparableRows other, boolean ordered) {
        List<String> wanted = ordered ? rows : rows.stream().sorted().toList();
        List<String> got = ordered ? other.rows : other.rows.stream().sorted().toList();
        int row = Arrays.mismatch(wanted.toArray(), got.toArray());
        return row < 0
                ? Optional.empty()
                : Optional.of("%d rows for %d; row %d is %s, not %s"
                        .formatted(
                                got.size(),
                                wanted.size(),
                                row,
                                row < got.size() ? got.get(row) : "absent",
                                row < wanted.size() ? wanted.get(row) : "absent"));
    }
}
