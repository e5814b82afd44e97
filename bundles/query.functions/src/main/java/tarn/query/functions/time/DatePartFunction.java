package tarn.query.functions.time;

import static tarn.api.function.Signature.ParameterType.TEXT;
import static tarn.api.function.Signature.ParameterType.TIMESTAMP;
import static tarn.columns.time.Timestamps.DAY;
import static tarn.columns.time.Timestamps.HOUR;
import static tarn.columns.time.Timestamps.MINUTE;
import static tarn.columns.time.Timestamps.SECOND;

import java.time.LocalDate;
import java.time.temporal.IsoFields;
import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.function.ToLongFunction;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.NumberKernels;
import tarn.columns.time.ZoneClock;
import tarn.query.functions.support.FunctionErrors;
import tarn.query.functions.support.ZoneArguments;

/** The parts of a time that are whole numbers. {@link ExtractFunction} expands to it. */
public final class DatePartFunction extends DeclaredFunction implements ScalarFunction {
    public DatePartFunction() {
        super(
                FunctionHelp.INTERNAL,
                Signature.of(
                        "date_part",
                        ColumnType.INT,
                        TEXT.constant("field"),
                        TIMESTAMP.named("time"),
                        TEXT.named("zone")));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        String field = String.valueOf(arguments.get(0).get(0));
        return NumberKernels.mapLongs(
                ColumnType.INT,
                arguments.get(1),
                arguments.get(2),
                rows,
                zone -> reader(field, new ZoneClock(ZoneArguments.resolve(zone))));
    }

    /** Fails for a name that is no field. */
    static LongUnaryOperator reader(String field, ZoneClock clock) {
        return switch (field) {
            case "microseconds" -> time -> Math.floorMod(time + clock.offsetAt(time), MINUTE);
            case "minute" -> time -> Math.floorMod(time + clock.offsetAt(time), HOUR) / MINUTE;
            case "hour" -> time -> Math.floorMod(time + clock.offsetAt(time), DAY) / HOUR;
            case "timezone" -> time -> clock.offsetAt(time) / SECOND;
            case "timezone_hour" -> time -> clock.offsetAt(time) / HOUR;
            case "timezone_minute" -> time -> clock.offsetAt(time) % HOUR / MINUTE;
            default -> new DateReader(clock, dateField(field));
        };
    }

    private static ToLongFunction<LocalDate> dateField(String field) {
        return switch (field) {
            case "day" -> LocalDate::getDayOfMonth;
            case "dow" -> date -> date.getDayOfWeek().getValue() % 7;
            case "isodow" -> date -> date.getDayOfWeek().getValue();
            case "doy" -> LocalDate::getDayOfYear;
            case "week" -> date -> date.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR);
            case "month" -> LocalDate::getMonthValue;
            case "quarter" -> date -> date.get(IsoFields.QUARTER_OF_YEAR);
            case "year" -> LocalDate::getYear;
            case "isoyear" -> date -> date.get(IsoFields.WEEK_BASED_YEAR);
            case "decade" -> date -> date.getYear() / 10;
            case "century" -> date -> (date.getYear() + 99) / 100;
            case "millennium" -> date -> (date.getYear() + 999) / 1_000;
            default ->
                throw FunctionErrors.invalid(
                        FunctionErrors.quote(field)
                                + " is not a field of a time. Use one such as year, month, day, dow, hour, minute, second or epoch.");
        };
    }

    /** Keeps the last day's value, because neighbouring rows are mostly of one day. */
    private static final class DateReader implements LongUnaryOperator {
        private final ZoneClock clock;
        private final ToLongFunction<LocalDate> field;
        private long cachedDay = Long.MIN_VALUE;
        private long cachedValue;

        DateReader(ZoneClock clock, ToLongFunction<LocalDate> field) {
            this.clock = clock;
            this.field = field;
        }

        @Override
        public long applyAsLong(long time) {
            long day = Math.floorDiv(time + clock.offsetAt(time), DAY);
            if (day != cachedDay) {
                cachedDay = day;
                cachedValue = field.applyAsLong(LocalDate.ofEpochDay(day));
            }
            return cachedValue;
        }
    }
}
