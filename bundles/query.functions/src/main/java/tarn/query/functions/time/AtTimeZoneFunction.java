package tarn.query.functions.time;

import static tarn.api.function.Signature.ParameterType.ANY;
import static tarn.api.function.Signature.ParameterType.QUERY_ZONE;
import static tarn.api.function.Signature.ParameterType.TEXT;

import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import tarn.api.data.ColumnType;
import tarn.api.function.FunctionHelp;
import tarn.api.function.Signature;
import tarn.api.query.Expr;
import tarn.api.query.FunctionMacro;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.time.Timestamps;
import tarn.query.functions.support.MacroArguments;
import tarn.query.functions.support.ZoneArguments;

/** {@code AT TIME ZONE}. As in PostgreSQL, it turns an instant into a wall time, and a wall time into an instant. */
public final class AtTimeZoneFunction extends DeclaredFunction implements FunctionMacro {
    private static final Expr UTC = MacroArguments.text(ZoneOffset.UTC.getId());

    private final WallClockFunction wallClock;

    public AtTimeZoneFunction(WallClockFunction wallClock) {
        super(
                new FunctionHelp(
                        "Time",
                        "Also written `time AT TIME ZONE zone`. The time as that zone's clock shows it. A time in quotes without an offset, one cast to `timestamp`, or one that AT TIME ZONE has made, goes the other way: it is read on that zone's clock.",
                        "timestamp '2026-07-01 10:00Z' at time zone 'Europe/Berlin'",
                        "2026-07-01T12:00:00.000000Z"),
                Signature.of(
                        "timezone",
                        ColumnType.TIMESTAMP,
                        TEXT.named("zone"),
                        ANY.named("time"),
                        QUERY_ZONE.named("query_zone")));
        this.wallClock = wallClock;
    }

    @Override
    public Expr expand(Signature signature, List<Expr> arguments, MacroContext context) {
        Expr zone = ZoneArguments.checked(arguments.get(0));
        Expr time = arguments.get(1);
        if (time instanceof Expr.Literal literal && literal.value() instanceof String text && hasNoOffset(text)) {
            // It is read in UTC first, because the query's clock may skip that hour.
            Expr wall = new Expr.Literal(ColumnType.TIMESTAMP, new Timestamps(ZoneOffset.UTC).parseOrEpoch(text));
            return move(WallClockFunction.FROM_WALL_CLOCK, wall, zone, UTC);
        }
        Optional<List<Expr>> moved = ZoneArguments.wallClockOperands(time);
        if (moved.isPresent() && moved.get().get(1).equals(zone)) {
            return moved.get().get(0);
        }
        if (moved.isPresent() && moved.get().get(1).equals(UTC)) {
            // This is how PostgreSQL's users show a column of UTC times in a zone.
            return move(ZoneArguments.TO_WALL_CLOCK, moved.get().get(0), zone, arguments.get(2));
        }
        return move(
                moved.isPresent() ? WallClockFunction.FROM_WALL_CLOCK : ZoneArguments.TO_WALL_CLOCK,
                MacroArguments.time(time, "timezone", context),
                zone,
                arguments.get(2));
    }

    private Expr move(String function, Expr time, Expr zone, Expr queryZone) {
        return wallClock.callWith(
                wallClock.signatures().get(function.equals(ZoneArguments.TO_WALL_CLOCK) ? 0 : 1),
                List.of(time, zone, queryZone));
    }

    private static boolean hasNoOffset(String text) {
        return new Timestamps(ZoneOffset.UTC).parseOrEpoch(text) != new Timestamps(ZoneOffset.MAX).parseOrEpoch(text);
    }
}
