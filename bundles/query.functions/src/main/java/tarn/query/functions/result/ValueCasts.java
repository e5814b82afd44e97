package tarn.query.functions.result;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import tarn.api.data.ColumnType;
import tarn.api.error.TarnException;
import tarn.api.function.SqlFunction;
import tarn.columns.cast.CastException;
import tarn.columns.cast.CastValues;
import tarn.columns.cast.ResultCastFunction;
import tarn.columns.cast.Variants;
import tarn.columns.time.StrftimeFormat;
import tarn.columns.time.Timestamps;
import tarn.kit.command.CastArguments;
import tarn.kit.units.QuantityFormat;

/** The trailing casts that read a single value. Each is made from its argument as typed. */
public final class ValueCasts {
    static final int MAX_WIDTH = 1_000;
    static final int MAX_DIGITS = 100;

    private ValueCasts() {}

    public static List<SqlFunction> functions() {
        return List.of(
                new ResultCastFunction(
                        "float", ColumnType.FLOAT, (digits, zone) -> toFloat(CastArguments.unquote(digits))),
                plain("int", ColumnType.INT, CastValues::truncateToLong),
                plain("str", ColumnType.TEXT, CastValues::text),
                plain("lstrip", ColumnType.TEXT, value -> CastValues.text(value).stripLeading()),
                plain("rstrip", ColumnType.TEXT, value -> CastValues.text(value).stripTrailing()),
                toText("ljust", (width, zone) -> justify(parseCount(width, MAX_WIDTH, "a width"), true)),
                toText("rjust", (width, zone) -> justify(parseCount(width, MAX_WIDTH, "a width"), false)),
                toText("format", (code, zone) -> PythonFormatSpec.parse(code)::format),
                toText("datetime", ValueCasts::formatTime),
                toText("timediff", ValueCasts::timeUntil),
                new ResultCastFunction("replace", ColumnType.TEXT, (texts, zone) -> replace(texts)),
                // The planner builds other casts and formulas from the rest.
                toText("thousands", (digits, zone) -> PythonFormatSpec.parse(",." + parseDigits(digits) + "f")::format),
                new ResultCastFunction(
                        "instant",
                        ColumnType.TIMESTAMP,
                        (none, zone) -> value -> Timestamps.micros(
                                CastValues.requireTime(value, zone).toInstant())),
                plain("variant", ColumnType.TEXT, Variants::encode),
                plain("number key", ColumnType.TEXT, value -> Variants.encode(wholeIfPossible(value))));
    }

    private static SqlFunction toText(String name, BiFunction<String, ZoneId, UnaryOperator<Object>> compiler) {
        return new ResultCastFunction(
                name, ColumnType.TEXT, (argument, zone) -> compiler.apply(CastArguments.unquote(argument), zone));
    }

    private static SqlFunction plain(String name, ColumnType result, UnaryOperator<Object> cast) {
        return new ResultCastFunction(name, result, (argument, zone) -> withoutArgument(argument, cast));
    }

    private static Object wholeIfPossible(Object value) {
        return value instanceof Double real && Math.abs(real) < 0x1p63 && real == Math.rint(real)
                ? (Object) real.longValue()
                : value;
    }

    private static UnaryOperator<Object> withoutArgument(String argument, UnaryOperator<Object> cast) {
        if (!argument.isEmpty()) {
            throw new CastException("it takes no argument");
        }
        return cast;
    }

    static int parseCount(String text, int max, String what) {
        if (CastValues.asNumber(text).orElse(-1L) instanceof Long count && count >= 0 && count <= max) {
            return count.intValue();
        }
        throw new CastException("it takes " + what + " from 0 to " + max + ", not " + CastValues.quote(text));
    }

    private static UnaryOperator<Object> toFloat(String argument) {
        if (argument.isEmpty()) {
            return value -> CastValues.requireNumber(value).doubleValue();
        }
        int digits = parseDigits(argument);
        return value -> CastValues.round(value, digits);
    }

    private static int parseDigits(String text) {
        return parseCount(text, MAX_DIGITS, "a number of digits");
    }

    /** Pads or truncates to a width in code points, so that no character is split. */
    private static UnaryOperator<Object> justify(int width, boolean left) {
        return value -> {
            String text = CastValues.text(value);
            int padding = width - text.codePointCount(0, text.length());
            if (padding >= 0) {
                return left ? text + " ".repeat(padding) : " ".repeat(padding) + text;
            }
            return left
                    ? text.substring(0, text.offsetByCodePoints(0, width))
                    : text.substring(text.offsetByCodePoints(0, -padding));
        };
    }

    private static UnaryOperator<Object> timeUntil(String argument, ZoneId zone) {
        Instant end = CastValues.requireTime(argument, zone).toInstant();
        return value -> {
            Duration gap = Duration.between(CastValues.requireTime(value, zone).toInstant(), end);
            String fraction = String.format(Locale.ROOT, ".%05d", gap.abs().toNanosPart() / 10_000);
            return (gap.isNegative() ? "-" : "") + QuantityFormat.formatClock(gap.abs()) + fraction;
        };
    }

    private static UnaryOperator<Object> replace(String argument) {
        Map.Entry<String, String> texts =
                CastArguments.replacement(argument).orElseThrow(() -> new CastException("write replace(old by new)"));
        String old = texts.getKey();
        String replacement = texts.getValue();
        return value -> {
            String text = CastValues.text(value);
            int at = text.indexOf(old);
            return at < 0 ? text : text.substring(0, at) + replacement + text.substring(at + old.length());
        };
    }

    private static UnaryOperator<Object> formatTime(String code, ZoneId zone) {
        StrftimeFormat format = parseDateCode(code);
        return value -> format.format(CastValues.requireTime(value, zone));
    }

    private static StrftimeFormat parseDateCode(String code) {
        if (code.isEmpty()) {
            throw new CastException("it takes a code, as in datetime('%Y-%m-%d %H:%M')");
        }
        try {
            return new StrftimeFormat(code);
        } catch (TarnException unknownCode) {
            throw new CastException(unknownCode.getMessage());
        }
    }
}
