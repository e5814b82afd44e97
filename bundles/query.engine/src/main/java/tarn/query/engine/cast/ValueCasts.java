package tarn.query.engine.cast;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import tarn.api.error.TarnException;
import tarn.api.query.CastProvider;
import tarn.columns.time.StrftimeFormat;
import tarn.columns.time.Timestamps;
import tarn.kit.command.CastArguments;
import tarn.kit.command.SpellingSuggester;
import tarn.kit.units.QuantityFormat;

/** Compiles the casts that read a single value: the built-in ones, and those that other bundles provide. */
final class ValueCasts {
    static final int MAX_WIDTH = 1_000;
    static final int MAX_DIGITS = 100;

    private static final List<String> NAMES = List.of(
            "float",
            "int",
            "str",
            "ljust",
            "rjust",
            "format",
            "datetime",
            "function",
            "lstrip",
            "rstrip",
            "timediff",
            "timezone",
            "replace");

    private final ZoneId zone;
    private final long now;
    private final List<CastProvider> providers;

    ValueCasts(ZoneId zone, long now, List<CastProvider> providers) {
        this.zone = zone;
        this.now = now;
        this.providers = providers;
    }

    UnaryOperator<Object> compile(String name, String rawArgument) {
        String argument = CastArguments.unquote(rawArgument);
        return switch (name) {
            case "float" -> toFloat(argument);
            case "int" -> withoutArgument(rawArgument, CastValues::truncateToLong);
            case "str" -> withoutArgument(rawArgument, CastValues::text);
            case "lstrip" ->
                withoutArgument(rawArgument, value -> CastValues.text(value).stripLeading());
            case "rstrip" ->
                withoutArgument(rawArgument, value -> CastValues.text(value).stripTrailing());
            case "ljust", "rjust" -> justify(parseCount(argument, MAX_WIDTH, "a width"), name.equals("ljust"));
            case "format" -> PythonFormatSpec.parse(argument)::format;
            case "datetime" -> {
                StrftimeFormat code = parseDateCode(argument);
                yield value -> code.format(CastValues.requireTime(value, zone));
            }
            case "timezone" -> {
                ZoneId other = CastValues.parseZone(argument.isEmpty() ? "local" : argument);
                yield value -> CastValues.requireTime(value, zone).withZoneSameInstant(other);
            }
            case "timediff" -> timeUntil(argument);
            case "replace" -> replace(rawArgument);
            default -> fromProvider(name, argument);
        };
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
        boolean thousands = argument.startsWith("%");
        int digits = parseCount(argument.substring(thousands ? 1 : 0), MAX_DIGITS, "a number of digits");
        return thousands
                ? PythonFormatSpec.parse(",." + digits + "f")::format
                : value -> CastValues.round(value, digits);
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

    private UnaryOperator<Object> timeUntil(String argument) {
        boolean untilNow = Set.of("", "now", "now()").contains(argument.toLowerCase(Locale.ROOT));
        Instant end = untilNow
                ? Timestamps.instant(now)
                : CastValues.requireTime(argument, zone).toInstant();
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

    private UnaryOperator<Object> fromProvider(String name, String argument) {
        List<String> known = new ArrayList<>(NAMES);
        for (CastProvider provider : providers) {
            if (provider.name().equalsIgnoreCase(name)) {
                return value -> requireFinite(provider.apply(value, argument));
            }
            known.add(provider.name());
        }
        throw new CastException("there is no such cast." + SpellingSuggester.hint(name, known) + " The casts are "
                + String.join(", ", known));
    }

    private static Object requireFinite(Object value) {
        if (value instanceof Double number && !Double.isFinite(number)) {
            throw new CastException("its provider returned " + number + ", which JSON cannot hold");
        }
        return value;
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
