package tarn.query.functions.time;

import static tarn.api.function.Signature.ParameterType.QUERY_ZONE;
import static tarn.api.function.Signature.ParameterType.TEXT;
import static tarn.api.function.Signature.ParameterType.TIMESTAMP;

import java.time.ZoneId;
import java.util.List;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.api.query.Expr;
import tarn.api.query.FunctionMacro;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.NumberKernels;
import tarn.columns.time.ZoneClock;
import tarn.columns.vector.VectorOps;
import tarn.query.functions.support.ZoneArguments;

/**
 * Moves a time between clocks. A timestamp has no zone of its own, so another zone's wall time is held as the instant
 * at which the query's clock shows the same.
 */
public final class WallClockFunction extends DeclaredFunction implements FunctionMacro, ScalarFunction {
    static final String FROM_WALL_CLOCK = "from_wall_clock";

    public WallClockFunction() {
        super(
                FunctionHelp.INTERNAL,
                Signature.of(
                        ZoneArguments.TO_WALL_CLOCK,
                        ColumnType.TIMESTAMP,
                        TIMESTAMP.named("time"),
                        TEXT.named("zone"),
                        QUERY_ZONE.named("query_zone")),
                Signature.of(
                        FROM_WALL_CLOCK,
                        ColumnType.TIMESTAMP,
                        TIMESTAMP.named("time"),
                        TEXT.named("zone"),
                        QUERY_ZONE.named("query_zone")));
    }

    @Override
    public Expr expand(Signature signature, List<Expr> arguments, MacroContext context) {
        return callWith(
                signature, List.of(arguments.get(0), ZoneArguments.checked(arguments.get(1)), arguments.get(2)));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        ZoneClock queryClock = new ZoneClock(ZoneId.of(VectorOps.text(arguments.get(2), 0)));
        boolean back = signature.name().equals(FROM_WALL_CLOCK);
        return NumberKernels.mapLongs(ColumnType.TIMESTAMP, arguments.get(0), arguments.get(1), rows, zone -> {
            ZoneClock clock = new ZoneClock(ZoneArguments.resolve(zone));
            ZoneClock from = back ? queryClock : clock;
            ZoneClock to = back ? clock : queryClock;
            return time -> to.toUtc(time + from.offsetAt(time));
        });
    }
}
