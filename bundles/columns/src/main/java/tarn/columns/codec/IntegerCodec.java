package tarn.columns.codec;

import java.util.Arrays;

/**
 * Sequences of 64-bit integers, to which every other type is reduced. Steps that shrink the numbers (runs, a common
 * factor, differences) nest, and end in bit-packed frames. All arithmetic wraps, so every value survives.
 */
final class IntegerCodec {
    private static final int CONSTANT = 0;
    private static final int FRAMES = 1;
    private static final int RUNS = 2;
    private static final int FACTOR = 3;
    private static final int DIFFERENCES = 4;

    /** Each frame has its own base and width, so an outlier widens only its neighbours. */
    private static final int FRAME = 512;

    /** Runs pay for their lengths from about this mean length. */
    private static final int SHORTEST_RUN = 12;

    private static final int SAMPLE = 128;

    private IntegerCodec() {}

    static void write(ByteWriter out, long[] values, int count) {
        write(out, values, count, true);
    }

    static long[] read(ByteReader in, int count) {
        long[] values = new long[count];
        if (count > 0) {
            read(in, values, count);
        }
        return values;
    }

    private static void write(ByteWriter out, long[] values, int count, boolean mayDiffer) {
        if (count == 0) {
            return;
        }
        int runs = countRuns(values, count);
        if (runs == 1) {
            out.writeByte(CONSTANT);
            out.writeSigned(values[0]);
        } else if (runs <= count / SHORTEST_RUN) {
            writeRuns(out, values, count, runs);
        } else if (mayDiffer && differencesAreSmaller(values, count)) {
            writeDifferences(out, values, count);
        } else {
            writeFactored(out, values, count);
        }
    }

    private static void read(ByteReader in, long[] values, int count) {
        switch (in.readByte()) {
            case CONSTANT -> Arrays.fill(values, 0, count, in.readSigned());
            case FRAMES -> readFrames(in, values, count);
            case RUNS -> readRuns(in, values);
            case FACTOR -> readFactored(in, values, count);
            case DIFFERENCES -> readDifferences(in, values, count);
            default -> throw ByteReader.damaged("an integer encoding is unknown");
        }
    }

    private static int countRuns(long[] values, int count) {
        int runs = 1;
        int enough = count / SHORTEST_RUN + 1;
        for (int i = 1; i < count && runs <= enough; i++) {
            runs += values[i] == values[i - 1] ? 0 : 1;
        }
        return runs;
    }

    private static void writeRuns(ByteWriter out, long[] values, int count, int runs) {
        long[] heads = new long[runs];
        long[] lengths = new long[runs];
        int start = 0;
        for (int run = 0; run < runs; run++) {
            long head = values[start];
            int end = start + 1;
            while (end < count && values[end] == head) {
                end++;
            }
            heads[run] = head;
            lengths[run] = (long) end - start;
            start = end;
        }
        out.writeByte(RUNS);
        out.writeUnsigned(runs);
        write(out, heads, runs);
        write(out, lengths, runs);
    }

    private static void readRuns(ByteReader in, long[] values) {
        int runs = in.readCount();
        long[] heads = read(in, runs);
        long[] lengths = read(in, runs);
        int start = 0;
        for (int run = 0; run < runs; run++) {
            int end = start + (int) lengths[run];
            Arrays.fill(values, start, end, heads[run]);
            start = end;
        }
    }

    /** Judges by a stretch from the middle: are its differences narrower than its values, or mostly the same? */
    private static boolean differencesAreSmaller(long[] values, int count) {
        int from = Math.max(1, (count - SAMPLE) / 2);
        int to = Math.min(count, from + SAMPLE);
        long least = Long.MAX_VALUE;
        long greatest = Long.MIN_VALUE;
        long leastStep = Long.MAX_VALUE;
        long greatestStep = Long.MIN_VALUE;
        long previousStep = 0;
        int changes = 0;
        for (int i = from; i < to; i++) {
            long step = values[i] - values[i - 1];
            least = Math.min(least, values[i]);
            greatest = Math.max(greatest, values[i]);
            leastStep = Math.min(leastStep, step);
            greatestStep = Math.max(greatestStep, step);
            changes += step == previousStep ? 0 : 1;
            previousStep = step;
        }
        return changes < (to - from) / (2 * SHORTEST_RUN) || width(greatestStep - leastStep) < width(greatest - least);
    }

    private static void writeDifferences(ByteWriter out, long[] values, int count) {
        long[] steps = new long[count];
        for (int i = 1; i < count; i++) {
            steps[i] = values[i] - values[i - 1];
        }
        // The first value has no step. Lending it the second's keeps a regular series constant.
        steps[0] = steps[1];
        out.writeByte(DIFFERENCES);
        out.writeSigned(values[0] - steps[0]);
        write(out, steps, count, false);
    }

    private static void readDifferences(ByteReader in, long[] values, int count) {
        long value = in.readSigned();
        read(in, values, count);
        for (int i = 0; i < count; i++) {
            value += values[i];
            values[i] = value;
        }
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

    private static void readFactored(ByteReader in, long[] values, int count) {
        long origin = in.readSigned();
        long factor = in.readUnsigned();
        read(in, values, count);
        for (int i = 0; i < count; i++) {
            values[i] = origin + values[i] * factor;
        }
    }

    /** The greatest divisor of all distances from the first value: a million for times in whole seconds. */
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
        for (int from = 0; from < count; from += FRAME) {
            int to = Math.min(count, from + FRAME);
            long least = values[from];
            long greatest = least;
            for (int i = from + 1; i < to; i++) {
                least = Math.min(least, values[i]);
                greatest = Math.max(greatest, values[i]);
            }
            int width = width(greatest - least);
            out.writeSigned(least - previousBase);
            out.writeByte(width);
            if (width > 0) {
                out.pack(values, from, to, least, width);
            }
            previousBase = least;
        }
    }

    private static void readFrames(ByteReader in, long[] values, int count) {
        long base = 0;
        for (int from = 0; from < count; from += FRAME) {
            int to = Math.min(count, from + FRAME);
            base += in.readSigned();
            int width = in.readByte();
            if (width == 0) {
                Arrays.fill(values, from, to, base);
            } else {
                in.unpack(values, from, to, base, width);
            }
        }
    }

    private static int width(long range) {
        int bits = Long.SIZE - Long.numberOfLeadingZeros(range);
        return bits > ByteWriter.WIDEST_PACKED ? Long.SIZE : bits;
    }
}
