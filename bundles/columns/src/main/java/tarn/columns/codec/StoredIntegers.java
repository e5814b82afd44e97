package tarn.columns.codec;

import java.util.Arrays;

/** A sequence that {@link IntegerCodec} wrote, unpacked only as far as it takes to find any one value. */
abstract class StoredIntegers {
    static StoredIntegers open(ByteReader in, int count) {
        if (count == 0) {
            return new Plain(new long[0]);
        }
        return switch (in.readByte()) {
            case IntegerCodec.CONSTANT -> new Runs(new long[] {in.readSigned()}, new long[] {count});
            case IntegerCodec.FRAMES -> new Frames(in, count);
            case IntegerCodec.RUNS -> {
                int runs = in.readCount();
                yield new Runs(read(in, runs), read(in, runs));
            }
            case IntegerCodec.FACTOR -> new Factored(in.readSigned(), in.readUnsigned(), open(in, count));
            case IntegerCodec.DIFFERENCES -> {
                long start = in.readSigned();
                StoredIntegers steps = open(in, count);
                yield steps instanceof Runs runs
                        ? new Ramps(start, runs.heads, runs.ends)
                        : new Plain(accumulate(start, steps.all()));
            }
            default -> throw ByteReader.damaged("an integer encoding is unknown");
        };
    }

    static long[] read(ByteReader in, int count) {
        return open(in, count).all();
    }

    abstract long[] all();

    /** The values at the first {@code count} places, which ascend. */
    abstract long[] take(int[] places, int count);

    /** Sets the bit of each value that lies from one bound to another, which is not below it. */
    void addBetween(long low, long high, long[] bitmap) {
        long[] values = all();
        mark(values, values.length, low, high, bitmap, 0);
    }

    static void mark(long[] values, int count, long low, long high, long[] bitmap, int firstWord) {
        // Moving the lower bound to the least long leaves one comparison, which needs no branch.
        long shift = Long.MIN_VALUE - low;
        long limit = high + shift;
        for (int from = 0; from < count; from += Long.SIZE) {
            long word = 0;
            for (int i = Math.min(count, from + Long.SIZE) - 1; i >= from; i--) {
                long value = values[i] + shift;
                long excess = limit - value;
                long above = (excess ^ ((limit ^ value) & (limit ^ excess))) >>> (Long.SIZE - 1);
                word += word + (above ^ 1);
            }
            bitmap[firstWord + from / Long.SIZE] |= word;
        }
    }

    /** The heap that this holds besides the encoded bytes. */
    abstract long bytes();

    private static long[] accumulate(long start, long[] steps) {
        long value = start;
        for (int i = 0; i < steps.length; i++) {
            value += steps[i];
            steps[i] = value;
        }
        return steps;
    }

    private static final class Plain extends StoredIntegers {
        private final long[] values;

        Plain(long[] values) {
            this.values = values;
        }

        @Override
        long[] all() {
            return values;
        }

        @Override
        long[] take(int[] places, int count) {
            long[] taken = new long[count];
            for (int i = 0; i < count; i++) {
                taken[i] = values[places[i]];
            }
            return taken;
        }

        @Override
        long bytes() {
            return 8L * values.length;
        }
    }

    private static final class Runs extends StoredIntegers {
        private final long[] heads;
        private final long[] ends;

        Runs(long[] heads, long[] lengths) {
            this.heads = heads;
            this.ends = accumulate(0, lengths);
        }

        @Override
        long[] all() {
            long[] values = new long[(int) ends[ends.length - 1]];
            for (int run = 0; run < heads.length; run++) {
                Arrays.fill(values, run == 0 ? 0 : (int) ends[run - 1], (int) ends[run], heads[run]);
            }
            return values;
        }

        @Override
        long[] take(int[] places, int count) {
            long[] taken = new long[count];
            int run = 0;
            for (int i = 0; i < count; i++) {
                while (ends[run] <= places[i]) {
                    run++;
                }
                taken[i] = heads[run];
            }
            return taken;
        }

        @Override
        long bytes() {
            return 16L * heads.length;
        }
    }

    private static final class Factored extends StoredIntegers {
        private final long origin;
        private final long factor;
        private final StoredIntegers multiples;

        Factored(long origin, long factor, StoredIntegers multiples) {
            this.origin = origin;
            this.factor = factor;
            this.multiples = multiples;
        }

        @Override
        long[] all() {
            return multiply(multiples.all());
        }

        @Override
        long[] take(int[] places, int count) {
            return multiply(multiples.take(places, count));
        }

        @Override
        long bytes() {
            return multiples.bytes();
        }

        private long[] multiply(long[] values) {
            for (int i = 0; i < values.length; i++) {
                values[i] = origin + values[i] * factor;
            }
            return values;
        }
    }
}
