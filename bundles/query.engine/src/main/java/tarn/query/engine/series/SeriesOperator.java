package tarn.query.engine.series;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.List;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;
import tarn.api.data.BlockSink;
import tarn.api.data.ColumnType;
import tarn.api.error.ErrorCode;
import tarn.api.error.TarnException;
import tarn.api.plan.SeriesNode;
import tarn.api.query.Expr;
import tarn.api.query.Interval;
import tarn.api.query.Op;
import tarn.columns.expression.ConstantFolder;
import tarn.columns.time.IntervalParser;
import tarn.columns.time.Timestamps;
import tarn.columns.time.ZoneClock;
import tarn.columns.vector.BlockOps;
import tarn.columns.vector.VectorBuilder;
import tarn.query.engine.operator.Operator;
import tarn.query.engine.operator.OperatorContext;

/** Streams the values of {@code generate_series}. If an argument is null there are none. */
public record SeriesOperator(SeriesNode node, OperatorContext context) implements Operator {
    private static final long DAYS_PER_MONTH = 30;

    /** Adds the series' next value to a vector, or returns false at its end. */
    private interface ValueGenerator {
        boolean addNext(VectorBuilder values);
    }

    @Override
    public void run(BlockSink sink) {
        ColumnType type = node.column().type();
        Object start = valueAs(type, node.start());
        Object stop = valueAs(type, node.stop());
        Object step = valueAs(type == ColumnType.TIMESTAMP ? ColumnType.TEXT : type, node.step());
        if (start == null || stop == null || step == null) {
            return;
        }
        ValueGenerator generator = switch (type) {
            case FLOAT -> floats((Double) start, (Double) stop, (Double) step);
            case TIMESTAMP -> times((Long) start, (Long) stop, IntervalParser.parse((String) step));
            default -> integers((Long) start, (Long) stop, (Long) step);
        };
        for (boolean more = true; more; ) {
            VectorBuilder values = new VectorBuilder(type);
            while (more && values.size() < BlockOps.MAX_ROWS) {
                more = generator.addNext(values);
            }
            more &= sink.accept(BlockOps.of(values.size(), List.of(values.build())));
        }
    }

    private static @Nullable Object valueAs(ColumnType type, Expr constant) {
        return ConstantFolder.valueOf(new Expr.Call(Op.CONVERT, type, List.of(constant)));
    }

    private static ValueGenerator integers(long start, long stop, long step) {
        return iterate(start, stop, Long.signum(step), value -> value + step);
    }

    /**
     * As in PostgreSQL, each step is added to the last value, so monthly steps from January 31 go on from February 28. Whole days follow the zone's clock, as buckets do.
     */
    private ValueGenerator times(long start, long stop, Interval step) {
        long wholeDays = step.micros() % Timestamps.DAY == 0 ? step.micros() / Timestamps.DAY : 0;
        if (step.months() == 0 && wholeDays == 0) {
            return integers(start, stop, step.micros());
        }
        long rest = step.micros() - wholeDays * Timestamps.DAY;
        ZoneClock clock = new ZoneClock(node.zone());
        double days = (double) step.months() * DAYS_PER_MONTH + (double) step.micros() / Timestamps.DAY;
        return iterate(start, stop, (int) Math.signum(days), time -> {
            long wall = time + clock.offsetAt(time);
            try {
                LocalDate date = LocalDate.ofEpochDay(Math.floorDiv(wall, Timestamps.DAY))
                        .plusMonths(step.months())
                        .plusDays(wholeDays);
                long midnight = Math.multiplyExact(date.toEpochDay(), Timestamps.DAY);
                return Math.addExact(clock.toUtc(midnight + Math.floorMod(wall, Timestamps.DAY)), rest);
            } catch (ArithmeticException | DateTimeException pastAnyStop) {
                return time;
            }
        });
    }

    /** The series ends at a step that does not advance, as one that overflows does not. */
    private static ValueGenerator iterate(long start, long stop, int direction, LongUnaryOperator step) {
        requireStep(direction);
        return new ValueGenerator() {
            private long value = start;
            private boolean advanced = true;

            @Override
            public boolean addNext(VectorBuilder values) {
                if (!advanced || Long.compare(value, stop) == direction) {
                    return false;
                }
                values.addLong(value);
                long next = step.applyAsLong(value);
                advanced = Long.compare(next, value) == direction;
                value = next;
                return true;
            }
        };
    }

    /** Counts in decimals, so that steps of 0.1 reach 0.3 exactly. */
    private static ValueGenerator floats(double start, double stop, double step) {
        BigDecimal first = BigDecimal.valueOf(start);
        BigDecimal last = BigDecimal.valueOf(stop);
        BigDecimal increment = BigDecimal.valueOf(step);
        requireStep(increment.signum());
        return new ValueGenerator() {
            private BigDecimal value = first;

            @Override
            public boolean addNext(VectorBuilder values) {
                if (value.compareTo(last) == increment.signum()) {
                    return false;
                }
                values.addDouble(value.doubleValue());
                value = value.add(increment);
                return true;
            }
        };
    }

    private static void requireStep(int direction) {
        if (direction == 0) {
            throw new TarnException(
                    ErrorCode.SQL_FAILURE,
                    "The step of generate_series is zero. Give a positive step to count up, or a negative one to count down.");
        }
    }
}
