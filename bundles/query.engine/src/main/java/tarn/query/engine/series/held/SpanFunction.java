package tarn.query.engine.series.held;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tarn.api.data.ColumnType;
import tarn.api.function.Accumulator;
import tarn.api.function.AggregateFunction;
import tarn.api.function.FunctionHelp;
import tarn.api.function.Overload;
import tarn.api.function.Signature;
import tarn.api.function.Signature.ParameterType;
import tarn.api.function.StateMemory;
import tarn.api.query.Aggregate;
import tarn.api.query.Expr;

/**
 * The aggregate by which sites sum up readings as {@linkplain SpanColumns spans}, any number of them for each group. It
 * is in no library, so SQL cannot call it.
 *
 * <p>Its inputs are the time, the two columns of arrival, and the options as a constant. A condition may follow, which
 * limits the ranges that are kept apart to some series. Then comes each signal's value, with its failed polls if it has
 * any.
 */
public final class SpanFunction implements AggregateFunction {
    public static final Overload OVERLOAD = new Overload(
            new SpanFunction(),
            Signature.of("held_spans", ColumnType.INT, ParameterType.ANY.named("input"))
                    .repeatingLast());

    static final int OPTIONS_INPUT = 3;

    private SpanFunction() {}

    /**
     * The constants of a call.
     *
     * @param zones spans end where one of these clocks changes, since it may then return to an earlier bucket
     * @param apart the ranges of time in which each row is a span of its own
     */
    record SpanOptions(List<Boolean> counters, List<Long> maxHolds, List<ZoneId> zones, TimeRanges apart) {
        /** Lists are parted by semicolons, and their items by spaces. */
        String toText() {
            return Stream.of(
                            counters,
                            maxHolds,
                            zones,
                            LongStream.of(apart.toArray()).boxed().toList())
                    .map(list -> list.stream().map(String::valueOf).collect(Collectors.joining(" ")))
                    .collect(Collectors.joining(";"));
        }

        static SpanOptions parse(String text) {
            String[] lists = text.split(";", -1);
            return new SpanOptions(
                    items(lists[0]).map(Boolean::valueOf).toList(),
                    items(lists[1]).map(Long::valueOf).toList(),
                    items(lists[2]).map(ZoneId::of).toList(),
                    TimeRanges.of(items(lists[3]).mapToLong(Long::parseLong).toArray()));
        }

        private static Stream<String> items(String list) {
            return list.isEmpty() ? Stream.of() : Stream.of(list.split(" ", -1));
        }
    }

    /** A call that keeps apart the rows where an earlier call's spans overlapped. */
    static Aggregate call(HeldValuesLayout layout, SpanOverlaps overlaps) {
        List<HeldSignal> signals = layout.signals();
        SpanOptions options = new SpanOptions(
                signals.stream().map(HeldSignal::counter).toList(),
                signals.stream().map(HeldSignal::maxHold).toList(),
                layout.buckets().stream().map(Expr.Bucket::zone).distinct().toList(),
                overlaps.times());
        List<Expr> inputs = new ArrayList<>(layout.readingOrder());
        inputs.addAll(Collections.nCopies(OPTIONS_INPUT - inputs.size(), new Expr.Literal(ColumnType.INT, 0L)));
        inputs.add(new Expr.Literal(ColumnType.TEXT, options.toText()));
        if (!overlaps.isEmpty()) {
            inputs.add(overlaps.seriesCondition());
        }
        for (HeldSignal signal : signals) {
            inputs.add(signal.input());
            if (signal.failedPoll() != null) {
                inputs.add(signal.failedPoll());
            }
        }
        return new Aggregate(Aggregate.Kind.FUNCTION, inputs, OVERLOAD);
    }

    @Override
    public List<Signature> signatures() {
        return List.of(OVERLOAD.signature());
    }

    @Override
    public FunctionHelp help() {
        return new FunctionHelp("Held values", "The partial results of held values.", "time_avg(flow)", "");
    }

    @Override
    public List<ColumnType> stateTypes(List<ColumnType> argumentTypes) {
        return Collections.nCopies(SpanColumns.width(valueInputs(argumentTypes).length), ColumnType.INT);
    }

    @Override
    public Accumulator newAccumulator(
            Signature signature, List<ColumnType> argumentTypes, List<@Nullable Object> constants, StateMemory memory) {
        return new SpanAccumulator(
                SpanOptions.parse(String.valueOf(constants.get(OPTIONS_INPUT))), valueInputs(argumentTypes), memory);
    }

    private static int[] valueInputs(List<ColumnType> types) {
        return IntStream.range(OPTIONS_INPUT + 1, types.size())
                .filter(i -> types.get(i) != ColumnType.BOOL)
                .toArray();
    }
}
