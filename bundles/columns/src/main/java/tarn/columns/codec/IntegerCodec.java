package tarn.columns.codec;

/**
 * Encodes sequences of 64-bit integers, to which every other type is reduced. Run-length, common-factor and difference
 * encodings may nest, and end in bit-packed frames. All arithmetic wraps around, so every value decodes exactly.
 */
final class IntegerCodec {
    static final int CONSTANT = 0;
    static final int FRAMES = 1;
    static final int RUNS = 2;
    static final int FACTOR = 3;
    static final int DIFFERENCES = 4;

    /** Each frame has its own base and width, so an outlier widens only its neighbours. */
    static final int FRAME_SIZE = 512;

    /** Run-length encoding saves space from about this mean run length. */
    private static final int MIN_MEAN_RUN_LENGTH = 12;

    private static final int SAMPLE_SIZE = 128;

    private IntegerCodec() {}

    static void write(ByteWriter out, long[] values, int count) {
        write(out, values, count, true);
    }

    private static void write(ByteWriter out, long[] values, int count, boolean mayUseDifferences) {
        if (count == 0) {
            return;
        }
        int runs = countRuns(values, count);
        if (runs == 1) {
            out.writeByte(CONSTANT);
            out.writeSigned(values[0]);
        } else if (runs <= count / MIN_MEAN_RUN_LENGTH) {
            writeRuns(out, values, count, runs);
        } else if (mayUseDifferences && differencesAreSmaller(values, count)) {
            writeDifferences(out, values, count);
        } else {
            writeFactored(out, values, count);
        }
    }

    private static int countRuns(long[] values, int count) {
        int runs = 1;
        int maxUsefulRuns = count / MIN_MEAN_RUN_LENGTH + 1;
        for (int i = 1; i < count && runs <= maxUsefulRuns; i++) {
            runs += values[i] == values[i - 1] ? 0 : 1;
        }
        return runs;
    }

    private static void writeRuns(ByteWriter out, long[] values, int count, int runs) {
        long[] runValues = new long[runs];
        long[] lengths = new long[runs];
        int start = 0;
        for (int run = 0; run < runs; run++) {
            long runValue = values[start];
            int end = start + 1;
            while (end < count && values[end] == runValue) {
                end++;
            }
            runValues[run] = runValue;
            lengths[run] = (long) end - start;
            start = end;
        }
        out.writeByte(RUNS);
        out.writeUnsigned(runs);
        write(out, runValues, runs);
        write(out, lengths, runs);
    }

    /** Whether, in a sample from the middle, the differences need fewer bits than the values or are mostly equal. */
    private static boolean differencesAreSmaller(long[] values, int count) {
        int from = Math.max(1, (count - SAMPLE_SIZE) / 2);
        int to = Math.min(count, from + SAMPLE_SIZE);
        long min = Long.MAX_VALUE;
        long max = Long.MIN_VALUE;
        long minStep = Long.MAX_VALUE;
        long maxStep = Long.MIN_VALUE;
        long previousStep = 0;
        int changes = 0;
        for (int i = from; i < to; i++) {
            long step = values[i] - values[i - 1];
            min = Math.min(min, values[i]);
            max = Math.max(max, values[i]);
            minStep = Math.min(minStep, step);
            maxStep = Math.max(maxStep, step);
            changes += step == previousStep ? 0 : 1;
            previousStep = step;
        }
        return changes < (to - from) / (2 * MIN_MEAN_RUN_LENGTH) || bitWidth(maxStep - minStep) < bitWidth(max - min);
    }

    private static void writeDifferences(ByteWriter out, long[] values, int count) {
        long[] steps = new long[count];
        for (int i = 1; i < count; i++) {
            steps[i] = values[i] - values[i - 1];
        }
        // The first value has no step. Copying the second step keeps the steps of a regular series constant.
        steps[0] = steps[1];
        out.writeByte(DIFFERENCES);
        out.writeSigned(values[0] - steps[0]);
        write(out, steps, count, false);
    }

    private static void writeFactored(ByteWriter out, long[] values, int count) {
        long factor = commonFactor(values, count);
        if (factor <= 1) {
            writeFrames(out, values, count);
            return;
        }
        long[] multiples = new long[count];
        for (int i = 0; i < count; i++) {
            multiples[i] = (values[i] - values[0]) / factor;
        }
        out.writeByte(FACTOR);
        out.writeSigned(values[0]);
        out.writeUnsigned(factor);
        writeFrames(out, multiples, count);
    }

    /** The greatest common divisor of the distances from the first value: a million for times in whole seconds. */
    private static long commonFactor(long[] values, int count) {
        long factor = 0;
        for (int i = 1; i < count && factor != 1; i++) {
            long other = values[i] - values[0];
            while (factor != 0 && other % factor != 0) {
                long remainder = other % factor;
                other = factor;
                factor = remainder;
            }
            factor = Math.abs(factor == 0 ? other : factor);
        }
        return factor;
    }

    private static void writeFrames(ByteWriter out, long[] values, int count) {
        out.writeByte(FRAMES);
        long previousBase = 0;
        for (int from = 0; from < count; from += FRAME_SIZE) {
            int to = Math.min(count, from + FRAME_SIZE);
            long min = values[from];
            long max = min;
            for (int i = from + 1; i < to; i++) {
                min = Math.min(min, values[i]);
                max = Math.max(max, values[i]);
            }
            int width = bitWidth(max - min);
            out.writeSigned(min - previousBase);
            out.writeByte(width);
            if (from == 0) {
                // The other frames usually have the same width, so the array grows only once.
                out.ensureCapacity((count / Byte.SIZE + 1) * width + count / Long.SIZE);
            }
            if (width > 0) {
                out.writeBitPacked(values, from, to, min, width);
            }
            previousBase = min;
        }
    }

    private static int bitWidth(long range) {
        int bits = Long.SIZE - Long.numberOfLeadingZeros(range);
        return bits > ByteWriter.MAX_PACKED_WIDTH ? Long.SIZE : bits;
    }
}
