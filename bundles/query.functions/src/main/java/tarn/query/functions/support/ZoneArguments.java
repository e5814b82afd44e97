package tarn.query.functions.support;

import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import tarn.api.query.Expr;
import tarn.columns.time.TimeZoneNames;

/** The zones that functions are given, and the times that {@code AT TIME ZONE} has moved to another clock. */
public final class ZoneArguments {
    /** The function {@code (time, zone, query zone)} that {@code AT TIME ZONE} expands to. */
    public static final String TO_WALL_CLOCK = "to_wall_clock";

    private ZoneArguments() {}

    /** Takes the names that the {@code timezone} option takes, and the id of the query's zone. */
    public static ZoneId resolve(String name) {
        if (name.equals(ZoneOffset.UTC.getId())) {
            return ZoneOffset.UTC;
        }
        return name.equals(ZoneId.systemDefault().getId()) ? ZoneId.systemDefault() : TimeZoneNames.resolve(name);
    }

    /** Replaces a constant name with its zone's id, so that {@code local} means the same at every site. */
    public static Expr checked(Expr zone) {
        return zone instanceof Expr.Literal literal && literal.value() instanceof String name
                ? MacroArguments.text(resolve(name).getId())
                : zone;
    }

    /** The operands of {@link #TO_WALL_CLOCK}, if that is what a time is. */
    public static Optional<List<Expr>> wallClockOperands(Expr time) {
        return time instanceof Expr.FunctionCall call
                        && call.overload().signature().name().equals(TO_WALL_CLOCK)
                ? Optional.of(call.operands())
                : Optional.empty();
    }

    /**
     * The arguments {@code (time, format, zone)} of a function that prints a time. {@code AT TIME ZONE} is undone and
     * its zone used, which is right even for an hour that the query's clock skips.
     */
    public static List<Expr> forPrinting(Expr time, Expr format, Expr queryZone) {
        List<Expr> zoned = wallClockOperands(time).orElse(List.of(time, queryZone));
        return List.of(zoned.get(0), format, zoned.get(1));
    }
}
