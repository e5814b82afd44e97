package tarn.columns.codec;

import static tarn.columns.codec.IntegerCodec.FRAME;

import java.util.Arrays;

/** Bit-packed frames, read where they lie. The reverse of {@link ByteWriter#pack}. */
final class Frames extends StoredIntegers {
    private static final int FOUR_TO_A_READ = ByteWriter.WIDEST_PACKED / 4;

    private final byte[] source;
    private final int size;
    private final long[] bases;
    private final int[] widths;
    private final int[] starts;

    Frames(ByteReader in, int count) {
        source = in.bytes().length < Long.BYTES ? Arrays.copyOf(in.bytes(), Long.BYTES) : in.bytes();
        size = count;
        bases = new long[(count - 1) / FRAME + 1];
        widths = new int[bases.length];
        starts = new int[bases.length];
        long base = 0;
        for (int frame = 0; frame < bases.length; frame++) {
            base += in.readSigned();
            bases[frame] = base;
            widths[frame] = in.readByte();
            starts[frame] = in.advance((length(frame) * widths[frame] + 7) / 8);
        }
    }

    @Override
    long[] all() {
        long[] values = new long[size];
        for (int frame = 0; frame < bases.length; frame++) {
            unpack(frame, values, frame * FRAME);
        }
        return values;
    }

    @Override
    long[] take(int[] places, int count) {
        long[] taken = new long[count];
        int next = 0;
        while (next < count) {
            next = takeFromFrame(places, next, count, taken);
        }
        return taken;
    }

    @Override
    void addBetween(long low, long high, long[] bitmap) {
        long[] values = new long[FRAME];
        for (int frame = 0; frame < bases.length; frame++) {
            long base = bases[frame];
            long top = base + mask(widths[frame]);
            if (widths[frame] == 0 || widths[frame] > FOUR_TO_A_READ || top < base) {
                unpack(frame, values, 0);
                mark(values, length(frame), low, high, bitmap, frame * (FRAME / Long.SIZE));
            } else if (low <= top && high >= base) {
                markNarrow(frame, Math.max(low, base) - base, Math.min(high, top) - base, bitmap);
            }
        }
    }

    @Override
    long bytes() {
        return 16L * bases.length;
    }

    /**
     * Compares four excesses at a time where they lie. Every other one is masked out, which leaves a spare bit above
     * each of the rest for a sum to carry into.
     */
    private void markNarrow(int frame, long low, long high, long[] bitmap) {
        byte[] bytes = source;
        int width = widths[frame];
        int start = starts[frame];
        long ones = 1 | 1L << (2 * width);
        long lanes = mask(width) * ones;
        long carries = ones << width;
        long toReachLow = carries - low * ones;
        long toPassHigh = carries - (high + 1) * ones;
        for (int first = 0; first < length(frame); first += Long.SIZE) {
            int count = Math.min(Long.SIZE, length(frame) - first);
            long word = 0;
            for (int i = 0; i < count; i += 4) {
                long packed = bitsFrom(bytes, start, (first + i) * width);
                long even = packed & lanes;
                long odd = packed >>> width & lanes;
                long found = ((even + toReachLow) & ~(even + toPassHigh) & carries) >>> width
                        | ((odd + toReachLow) & ~(odd + toPassHigh) & carries) >>> (width - 1);
                word |= ((found | found >>> (2 * width - 2)) & 0xF) << i;
            }
            bitmap[(frame * FRAME + first) / Long.SIZE] |= word & -1L >>> (Long.SIZE - count);
        }
    }

    /** Stops at the first place that lies in a later frame, and returns its index. */
    private int takeFromFrame(int[] places, int from, int to, long[] taken) {
        int frame = places[from] / FRAME;
        byte[] bytes = source;
        long base = bases[frame];
        int width = widths[frame];
        int start = starts[frame];
        long mask = mask(width);
        for (int i = from; i < to; i++) {
            int place = places[i] - frame * FRAME;
            if (place >= FRAME) {
                return i;
            }
            taken[i] = base + (bitsFrom(bytes, start, place * width) & mask);
        }
        return to;
    }

    private void unpack(int frame, long[] values, int from) {
        byte[] bytes = source;
        long base = bases[frame];
        int width = widths[frame];
        int start = starts[frame];
        long mask = mask(width);
        int to = from + length(frame);
        // Narrow values come four to a read.
        int at = from;
        for (; width <= FOUR_TO_A_READ && at + 3 < to; at += 4) {
            long word = bitsFrom(bytes, start, (at - from) * width);
            values[at] = base + (word & mask);
            values[at + 1] = base + (word >>> width & mask);
            values[at + 2] = base + (word >>> (2 * width) & mask);
            values[at + 3] = base + (word >>> (3 * width) & mask);
        }
        for (; at < to; at++) {
            values[at] = base + (bitsFrom(bytes, start, (at - from) * width) & mask);
        }
    }

    /** Whole words are read, so one that would pass the end of the array begins earlier. */
    private static long bitsFrom(byte[] bytes, int start, int bit) {
        int at = Math.min(start + (bit >>> 3), bytes.length - Long.BYTES);
        return (long) ByteWriter.WORDS.get(bytes, at) >>> (bit - (at - start) * Byte.SIZE);
    }

    private static long mask(int width) {
        return ~(-1L << width) | -(width / Long.SIZE);
    }

    private int length(int frame) {
        return Math.min(FRAME, size - frame * FRAME);
    }
}
