package tarn.query.engine.cast;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tarn.api.query.CastProvider;
import tarn.columns.time.Timestamps;
import tarn.kit.Quantities;
import tarn.kit.Suggestions;

/** The casts that take one value: Tarn's own, and those that other bundles provide. */
final class StandardCasts {
    static final int WIDEST = 1_000;
    static final int MOST_DIGITS = 100;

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
    private static final Pattern BY = Pattern.compile("(?i)\\sby(?:\\s|$)");

    private final ZoneId zone;
    private final long now;
    private final List<CastProvider> providers;

    StandardCasts(ZoneId zone, long now, List<CastProvider> providers) {
        this.zone = zone;
        this.now = now;
        this.providers = providers;
    }

    UnaryOperator<Object> of(String name, String typed) {
        String argument = CastValues.unquote(typed);
        return switch (name) {
            case "float" -> toFloat(argument);
            case "int" -> bare(typed, CastValues::whole);
            case "str" -> bare(typed, CastValues::text);
            case "lstrip" -> bare(typed, value -> CastValues.text(value).stripLeading());
            case "rstrip" -> bare(typed, value -> CastValues.text(value).stripTrailing());
            case "ljust", "rjust" -> justify(count(argument, WIDEST, "a width"), name.equals("ljust"));
            case "format" -> FormatCode.parse(argument)::apply;
            case "datetime" -> {
                DateCode code = new DateCode(argument);
                yield value -> code.apply(CastValues.time(value, zone));
            }
            case "timezone" -> {
                ZoneId other = CastValues.zone(argument.isEmpty() ? "local" : argument);
                yield value -> CastValues.time(value, zone).withZoneSameInstant(other);
            }
            case "timediff" -> timeUntil(argument);
            case "replace" -> replace(CastValues.endOfQuote(typed, 0) == typed.length() ? argument : typed);
            default -> provided(name, argument);
        };
    }

    private static UnaryOperator<Object> bare(String argument, UnaryOperator<Object> cast) {
        if (!argument.isEmpty()) {
            throw new CastFailure("it takes no argument");
        }
        return cast;
    }

    static int count(String text, int most, String what) {
        if (CastValues.asNumber(text).orElse(-1L) instanceof Long count && count >= 0 && count <= most) {
            return count.intValue();
        }
        throw new CastFailure("it takes " + what + " from 0 to " + most + ", not " + CastValues.quote(text));
    }

    private static UnaryOperator<Object> toFloat(String argument) {
        if (argument.isEmpty()) {
            return value -> CastValues.number(value).doubleValue();
        }
        boolean thousands = argument.startsWith("%");
        int digits = count(argument.substring(thousands ? 1 : 0), MOST_DIGITS, "a number of digits");
        return thousands ? FormatCode.parse(",." + digits + "f")::apply : value -> CastValues.rounded(value, digits);
    }

    /** Widths count characters, since cutting at a byte could split one. */
    private static UnaryOperator<Object> justify(int width, boolean left) {
        return value -> {
            String text = CastValues.text(value);
            int spare = width - text.codePointCount(0, text.length());
            if (spare >= 0) {
                return left ? text + " ".repeat(spare) : " ".repeat(spare) + text;
            }
            return left
                    ? text.substring(0, text.offsetByCodePoints(0, width))
                    : text.substring(text.offsetByCodePoints(0, -spare));
        };
    }

    private UnaryOperator<Object> timeUntil(String argument) {
        boolean untilNow = Set.of("", "now", "now()").contains(argument.toLowerCase(Locale.ROOT));
        Instant end = untilNow
                ? Timestamps.instant(now)
                : CastValues.time(argument, zone).toInstant();
        return value -> {
            Duration gap = Duration.between(CastValues.time(value, zone).toInstant(), end);
            String fraction = String.format(Locale.ROOT, ".%05d", gap.abs().toNanosPart() / 10_000);
            return (gap.isNegative() ? "-" : "") + Quantities.clock(gap.abs()) + fraction;
        };
    }

    private static UnaryOperator<Object> replace(String argument) {
        Matcher by = BY.matcher(argument);
        if (!by.find(Math.max(0, CastValues.endOfQuote(argument, 0)))) {
            throw new CastFailure("write replace(old by new)");
        }
        String old = CastValues.unquote(argument.substring(0, by.start()).strip());
        String replacement = CastValues.unquote(argument.substring(by.end()).strip());
        return value -> {
            String text = CastValues.text(value);
            int at = text.indexOf(old);
            return at < 0 ? text : text.substring(0, at) + replacement + text.substring(at + old.length());
        };
    }

    private UnaryOperator<Object> provided(String name, String argument) {
        List<String> known = new ArrayList<>(NAMES);
        for (CastProvider provider : providers) {
            if (provider.name().equalsIgnoreCase(name)) {
                return value -> checked(provider.apply(value, argument));
            }
            known.add(provider.name());
        }
        throw new CastFailure("there is no such cast." + Suggestions.hint(name, known) + " The casts are "
                + String.join(", ", known));
    }

    private static Object checked(Object value) {
        if (value instanceof Double number && !Double.isFinite(number)) {
            throw new CastFailure("its provider returned " + number + ", which JSON cannot hold");
        }
        return value;
    }
}
