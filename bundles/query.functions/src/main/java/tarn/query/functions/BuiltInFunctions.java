package tarn.query.functions;

import java.util.List;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Component;
import tarn.api.function.FunctionLibrary;
import tarn.api.function.SqlFunction;
import tarn.query.functions.cast.BooleanCastFunction;
import tarn.query.functions.cast.FloatCastFunction;
import tarn.query.functions.cast.IntegerCastFunction;
import tarn.query.functions.cast.TextCastFunction;
import tarn.query.functions.cast.TimestampCastFunction;
import tarn.query.functions.conditional.CoalesceFunction;
import tarn.query.functions.conditional.NullIfFunction;
import tarn.query.functions.math.AbsFunction;
import tarn.query.functions.math.RoundFunction;
import tarn.query.functions.summary.RangeFunction;
import tarn.query.functions.summary.SummaryAggregateMacro;
import tarn.query.functions.text.LowerFunction;
import tarn.query.functions.text.UpperFunction;
import tarn.query.functions.time.AddIntervalFunction;
import tarn.query.functions.time.AtTimeZoneFunction;
import tarn.query.functions.time.DateBinFunction;
import tarn.query.functions.time.DatePartFunction;
import tarn.query.functions.time.DateTruncFunction;
import tarn.query.functions.time.EpochFunction;
import tarn.query.functions.time.ExtractFunction;
import tarn.query.functions.time.FromEpochFunction;
import tarn.query.functions.time.MakeTimestampFunction;
import tarn.query.functions.time.TimeBucketFunction;
import tarn.query.functions.time.WallClockFunction;

/** The bundle's component, where each built-in function is registered. */
@Component(immediate = true, service = FunctionLibrary.class)
public final class BuiltInFunctions implements FunctionLibrary {
    @Override
    public List<SqlFunction> functions() {
        return Registered.ALL;
    }

    /** Loaded on first use, so that a node's start does not wait for these classes. */
    private static final class Registered {
        static final List<SqlFunction> ALL = Stream.of(casts(), conditions(), math(), text(), time(), summaries())
                .flatMap(List::stream)
                .toList();

        private static List<SqlFunction> casts() {
            return List.of(
                    new BooleanCastFunction(),
                    new IntegerCastFunction(),
                    new FloatCastFunction(),
                    new TextCastFunction(),
                    new TimestampCastFunction());
        }

        private static List<SqlFunction> time() {
            DatePartFunction datePart = new DatePartFunction();
            WallClockFunction wallClock = new WallClockFunction();
            return List.of(
                    new TimeBucketFunction(),
                    new DateTruncFunction(),
                    new DateBinFunction(),
                    new ExtractFunction(datePart),
                    datePart,
                    new EpochFunction(),
                    new AtTimeZoneFunction(wallClock),
                    wallClock,
                    new AddIntervalFunction(),
                    new MakeTimestampFunction(),
                    new FromEpochFunction());
        }

        private static List<SqlFunction> conditions() {
            return List.of(new CoalesceFunction(), new NullIfFunction());
        }

        private static List<SqlFunction> math() {
            return List.of(new AbsFunction(), new RoundFunction());
        }

        private static List<SqlFunction> text() {
            return List.of(new LowerFunction(), new UpperFunction());
        }

        private static List<SqlFunction> summaries() {
            return Stream.concat(SummaryAggregateMacro.all().stream(), Stream.of(new RangeFunction()))
                    .toList();
        }
    }
}
