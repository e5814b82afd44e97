package tarn.query.functions.format;

import static tarn.api.function.Signature.ParameterType.QUERY_ZONE;
import static tarn.api.function.Signature.ParameterType.TEXT;

import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.Function;
import tarn.api.data.ColumnType;
import tarn.api.data.Vector;
import tarn.api.function.FunctionHelp;
import tarn.api.function.ScalarFunction;
import tarn.api.function.Signature;
import tarn.columns.function.DeclaredFunction;
import tarn.columns.function.RowKernels;
import tarn.columns.time.TimeBuckets;
import tarn.columns.time.ZoneClock;
import tarn.columns.vector.VectorOps;

/** {@code to_timestamp} and {@code to_date} of text. */
public final class ParseTimestampFunction extends DeclaredFunction implements ScalarFunction {

    public ParseTimestampFunction() {
        super(
                new FunctionHelp(
                        "Formats",
                        "Reads text by a pattern of to_char, in the query's zone; null if it does not fit. to_date drops the time of day.",
                        "to_timestamp('01.03.2026 14:05', 'DD.MM.YYYY HH24:MI')",
                        "2026-03-01T14:05:00.000000Z"),
                Signature.of(
                        "to_timestamp",
                        ColumnType.TIMESTAMP,
                        TEXT.named("text"),
                        TEXT.named("pattern"),
                        QUERY_ZONE.named("zone")),
                Signature.of(
                        "to_date",
                        ColumnType.TIMESTAMP,
                        TEXT.named("text"),
                        TEXT.named("pattern"),
                        QUERY_ZONE.named("zone")));
    }

    @Override
    public Vector evaluate(Signature signature, List<Vector> arguments, int rows) {
        ZoneId zone = ZoneId.of(VectorOps.text(arguments.get(2), 0));
        ZoneClock clock = new ZoneClock(zone);
        TimeBuckets days = new TimeBuckets(ChronoUnit.DAYS, 1, zone);
        Function<String, List<TimePatternPart>> patterns = RowKernels.cachingLast(TimePatternPart::parse);
        return RowKernels.map(ColumnType.TIMESTAMP, arguments, rows, row -> {
            Long time = TimePatternReader.read(row.text(0), patterns.apply(row.text(1)), clock);
            return time == null || signature.name().equals("to_timestamp") ? time : (Long) days.start(time);
        });
    }
}
