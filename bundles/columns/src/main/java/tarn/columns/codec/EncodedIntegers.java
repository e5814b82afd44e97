package tarn.columns.codec;

import java.util.Arrays;
import tarn.columns.vector.VectorGatherer;

/** Integers as {@link IntegerCodec} wrote them, decoded only as far as random access requires. */
abstract class EncodedIntegers {
    static EncodedIntegers open(ByteReader in, int count) {
        if (count == 0) {
            return new DecodedIntegers(new long[0]);
        }
        return switch (in.readByte()) {
            case IntegerCodec.CONSTANT -> new RunLengthIntegers(new long[] {in.readSigned()}, new long[] {count});
            case IntegerCodec.FRAMES -> new BitPackedIntegers(in, count);
            case IntegerCodec.RUNS -> {
                int runs = in.readCount();
                yield new RunLengthIntegers(read(in, runs), read(in, runs));
            }
            case IntegerCodec.FACTOR -> new FactoredIntegers(in.readSigned(), in.readUnsigned(), open(in, count));
            case IntegerCodec.DIFFERENCES -> {
                long start = in.readSigned();
                EncodedIntegers steps = open(in, count);
                yield steps instanceof RunLengthIntegers runs
                        ? new DeltaRunIntegers(start, runs.runValues, runs.ends)
                        : new DecodedIntegers(toPrefixSums(start, steps.decodeAll()));
            }
            default -> throw ByteReader.damaged("an integer encoding is unknown");
        };
    }

    static long[] read(ByteReader in, int count) {
        return open(in, count).decodeAll();
    }

    abstract long[] decodeAll();

    /** Decodes the values at the first {@code count} positions, which must ascend. */
    abstract long[] decodeAt(int[] positions, int count);

    /** Sets the bit of each value in {@code [low, high]}. Requires {@code low <= high}. */
    void setRowsInRange(long low, long high, long[] bitmap) {
        long[] values = decodeAll();
        setBitsInRange(values, values.length, low, high, bitmap, 0);
    }

    static void setBitsInRange(long[] values, int count, long low, long high, long[] bitmap, int firstWord) {
        // Shifting the lower bound to Long.MIN_VALUE leaves one comparison, which is computed without a branch.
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

    /** The heap used in addition to the encoded bytes. */
    abstract long heapBytes();

    private static long[] toPrefixSums(long start, long[] steps) {
        long value = start;
        for (int i = 0; i < steps.length; i++) {
            value += steps[i];
            steps[i] = value;
        }
        return steps;
    }

    private static final class DecodedIntegers extends EncodedIntegers {
        private final long[] values;

        DecodedIntegers(long[] values) {
            this.values = values;
        }

        @Override
        long[] decodeAll() {
            return values;
        }

        @Override
        long[] decodeAt(int[] positions, int count) {
            return VectorGatherer.gather(values, positions, count, new long[count]);
        }

        @Override
        long heapBytes() {
            return 8L * values.length;
        }
    }

    private static final class RunLengthIntegers extends EncodedIntegers {
        private final long[] runValues;
        private final long[] ends;

        RunLengthIntegers(long[] runValues, long[] lengths) {
            this.runValues = runValues;
            this.ends = toPrefixSums(0, lengths);
        }

        @Override
        long[] decodeAll() {
            long[] values = new long[(int) ends[ends.length - 1]];
            for (int run = 0; run < runValues.length; run++) {
                Arrays.fill(values, run == 0 ? 0 : (int) ends[run - 1], (int) ends[run], runValues[run]);
            }
            return values;
        }

        @Override
        long[] decodeAt(int[] positions, int count) {
            long[] taken = new long[count];
            int run = 0;
            for (int i = 0; i < count; i++) {
                while (ends[run] <= positions[i]) {
                    run++;
                }
                taken[i] = runValues[run];
            }
            return taken;
        }

        @Override
        long heapBytes() {
            return 16L * runValues.length;
        }
    }

    private static final class FactoredIntegers extends EncodedIntegers {
        private final long origin;
        private final long factor;
        private final EncodedIntegers multiples;

        FactoredIntegers(long origin, long factor, EncodedIntegers multiples) {
            this.origin = origin;
            this.factor = factor;
            this.multiples = multiples;
        }

        @Override
        long[] decodeAll() {
            return multiply(multiples.decodeAll());
        }

        @Override
        long[] decodeAt(int[] positions, int count) {
            return multiply(multiples.decodeAt(positions, count));
        }

        @Override
        long heapBytes() {
            return multiples.heapBytes();
        }

        private long[] multiply(long[] values) {
            for (int i = 0; i < values.length; i++) {
                values[i] = origin + values[i] * factor;
            }
            return values;
        }
    }
}
