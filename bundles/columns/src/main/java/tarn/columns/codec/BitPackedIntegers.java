package tarn.columns.codec;

import static tarn.columns.codec.IntegerCodec.FRAME_SIZE;

import java.util.Arrays;

/**
 * Reads bit-packed frames in place, as {@link ByteWriter#writeBitPacked} wrote them. A frame stores each value as an
 * offset from the frame's base.
 */
final class BitPackedIntegers extends EncodedIntegers {
    private static final int MAX_WIDTH_FOR_FOUR_PER_WORD = ByteWriter.MAX_PACKED_WIDTH / 4;

    private final byte[] source;
    private final int size;
    private final long[] bases;
    private final int[] widths;
    private final int[] starts;

    BitPackedIntegers(ByteReader in, int count) {
        source = in.bytes().length < Long.BYTES ? Arrays.copyOf(in.bytes(), Long.BYTES) : in.bytes();
        size = count;
        bases = new long[(count - 1) / FRAME_SIZE + 1];
        widths = new int[bases.length];
        starts = new int[bases.length];
        long base = 0;
        for (int frame = 0; frame < bases.length; frame++) {
            base += in.readSigned();
            bases[frame] = base;
            widths[frame] = in.readByte();
            starts[frame] = in.skip((frameLength(frame) * widths[frame] + 7) / 8);
        }
    }

    @Override
    long[] decodeAll() {
        long[] values = new long[size];
        for (int frame = 0; frame < bases.length; frame++) {
            unpack(frame, values, frame * FRAME_SIZE);
        }
        return values;
    }

    @Override
    long[] decodeAt(int[] positions, int count) {
        long[] taken = new long[count];
        int next = 0;
        while (next < count) {
            next = takeFromFrame(positions, next, count, taken);
        }
        return taken;
    }

    @Override
    void setRowsInRange(long low, long high, long[] bitmap) {
        long[] values = new long[FRAME_SIZE];
        for (int frame = 0; frame < bases.length; frame++) {
            long base = bases[frame];
            long max = base + mask(widths[frame]);
            if (widths[frame] == 0 || widths[frame] > MAX_WIDTH_FOR_FOUR_PER_WORD || max < base) {
                unpack(frame, values, 0);
                setBitsInRange(values, frameLength(frame), low, high, bitmap, frame * (FRAME_SIZE / Long.SIZE));
            } else if (low <= max && high >= base) {
                setNarrowRowsInRange(frame, Math.max(low, base) - base, Math.min(high, max) - base, bitmap);
            }
        }
    }

    @Override
    long heapBytes() {
        return 16L * bases.length;
    }

    /**
     * Compares four packed offsets at a time without unpacking them. Even and odd offsets are tested separately, which
     * leaves a spare bit above each one to catch the carry of an addition.
     */
    private void setNarrowRowsInRange(int frame, long low, long high, long[] bitmap) {
        byte[] bytes = source;
        int width = widths[frame];
        int start = starts[frame];
        long ones = 1 | 1L << (2 * width);
        long lanes = mask(width) * ones;
        long carries = ones << width;
        long toReachLow = carries - low * ones;
        long toPassHigh = carries - (high + 1) * ones;
        for (int first = 0; first < frameLength(frame); first += Long.SIZE) {
            int count = Math.min(Long.SIZE, frameLength(frame) - first);
            long word = 0;
            for (int i = 0; i < count; i += 4) {
                long packed = readBits(bytes, start, (first + i) * width);
                long even = packed & lanes;
                long odd = packed >>> width & lanes;
                long found = ((even + toReachLow) & ~(even + toPassHigh) & carries) >>> width
                        | ((odd + toReachLow) & ~(odd + toPassHigh) & carries) >>> (width - 1);
                word |= ((found | found >>> (2 * width - 2)) & 0xF) << i;
            }
            bitmap[(frame * FRAME_SIZE + first) / Long.SIZE] |= word & -1L >>> (Long.SIZE - count);
        }
    }

    /**
     * Decodes the positions that share a frame with {@code positions[from]}. Returns the index of the next position.
     */
    private int takeFromFrame(int[] positions, int from, int to, long[] taken) {
        int frame = positions[from] / FRAME_SIZE;
        byte[] bytes = source;
        long base = bases[frame];
        int width = widths[frame];
        int start = starts[frame];
        long mask = mask(width);
        for (int i = from; i < to; i++) {
            int position = positions[i] - frame * FRAME_SIZE;
            if (position >= FRAME_SIZE) {
                return i;
            }
            taken[i] = base + (readBits(bytes, start, position * width) & mask);
        }
        return to;
    }

    private void unpack(int frame, long[] values, int from) {
        byte[] bytes = source;
        long base = bases[frame];
        int width = widths[frame];
        int start = starts[frame];
        long mask = mask(width);
        int to = from + frameLength(frame);
        // One read yields four narrow values.
        int at = from;
        for (; width <= MAX_WIDTH_FOR_FOUR_PER_WORD && at + 3 < to; at += 4) {
            long word = readBits(bytes, start, (at - from) * width);
            values[at] = base + (word & mask);
            values[at + 1] = base + (word >>> width & mask);
            values[at + 2] = base + (word >>> (2 * width) & mask);
            values[at + 3] = base + (word >>> (3 * width) & mask);
        }
        for (; at < to; at++) {
            values[at] = base + (readBits(bytes, start, (at - from) * width) & mask);
        }
    }

    /** Reads a whole long. Near the end of the array, the read starts earlier to stay within bounds. */
    private static long readBits(byte[] bytes, int start, int bit) {
        int at = Math.min(start + (bit >>> 3), bytes.length - Long.BYTES);
        return (long) ByteWriter.LONG_VIEW.get(bytes, at) >>> (bit - (at - start) * Byte.SIZE);
    }

    private static long mask(int width) {
        return ~(-1L << width) | -(width / Long.SIZE);
    }

    private int frameLength(int frame) {
        return Math.min(FRAME_SIZE, size - frame * FRAME_SIZE);
    }
}
